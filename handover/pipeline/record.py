"""One batch of a session's events becomes turns and items in the store."""

import time
from dataclasses import asdict, replace

from handover import events
from handover.agents.capabilities import Agent
from handover.agents.transcript import Cursor
from handover.compaction import audit
from handover.facts import requests
from handover.facts.extract import Extractor
from handover.host import git, places
from handover.items import Ledger
from handover.pipeline.gather import Batch, Passage
from handover.store import registry
from handover.store.handle import Store
from handover.store.rows import Session, Turn
from handover.summarize import digest
from handover.text import clip_middle

_PROMPT_LIMIT = 8000
_WORK = (events.Request, events.Command, events.FileChange, events.Todos)


class Recorder:
    def __init__(self, store: Store, session: Session, agent: Agent, entry: registry.Entry | None) -> None:
        self.store, self.session, self.agent, self.entry = store, session, agent, entry
        project = store.project
        self.cleaner, self.pauses = project.cleaner, project.pauses()
        ledger = Ledger(store.items.open_on(session.branch))
        self.extractor = Extractor(ledger, session.progress, agent.name, session.id, self.cleaner)
        self.extractor.branch, self.extractor.root = session.branch, session.root
        self.extractor.is_note = project.is_note
        self.turn = store.turns.get(session.turn)
        self.digesting = project.settings.flag("summarizer.enabled") and not store.rebuilding
        self.ran_commands = False

    def record(self, batch: Batch, changed: dict[str, float], seen: str) -> None:
        if batch.restarted:  # Turns that are already known are passed over by their keys.
            self.turn, self.session = None, replace(self.session, settled=0)
        self.extractor.alias = batch.alias
        for passage in batch.passages:
            self._take(passage, batch.foreign)
        if self.ran_commands and self.turn is not None:
            for name, written in changed.items():
                if self.extractor.progress.turn_started <= written <= batch.written:
                    self.extractor.unless_known(name)
        self._save(batch, seen if batch.last else self.session.seen)

    def _take(self, passage: Passage, foreign: bool) -> None:
        event = passage.event
        off = any(name == self.session.agent and start <= event.at < end for name, start, end in self.pauses)
        if isinstance(event, events.Request) and event.key:
            self._end_turn()
            if off or foreign or self.store.turns.with_key(event.key):
                self.extractor.skip_turn()
            else:
                self._follow(passage, new_turn=True)
                self.turn = self._begin_turn(event)
        if self.turn is not None and not off:
            if isinstance(event, _WORK):
                self._follow(passage, new_turn=False)
            self._apply(event, self.turn)

    def _begin_turn(self, request: events.Request) -> Turn:
        session = self.session
        self.store.worktrees.change(session.root, level=0)
        number = self.extractor.progress.turn + 1
        turn = Turn(0, request.key, self.agent.name, session.id, number, session.branch, "", request.at)
        return replace(turn, id=self.store.turns.add(turn))

    def _end_turn(self) -> None:
        if self.turn is not None:
            turn = replace(self.turn, digest="", commit="") if self.extractor.progress.idle else self.turn
            self.store.turns.change(**asdict(turn))
        self.turn = None

    def _follow(self, passage: Passage, new_turn: bool) -> None:
        stretch, store = passage.stretch, self.store
        if stretch is None:
            return
        if stretch.branch != self.session.branch:
            old = self.session.branch
            fresh = not store.knows_branch(stretch.branch)
            own = (
                stretch.branch not in git.trunk_names(store.project.place)
                and places.DETACHED not in stretch.branch
            )
            self.extractor.flush()
            store.items.save(self.extractor.ledger)
            self.extractor.ledger = Ledger(store.items.open_on(old, stretch.branch))
            carry = (fresh and own) or old == places.NO_GIT
            self.extractor.move(stretch.branch, carry, turn_too=not new_turn)
            if carry:
                store.turns.move(self.session.id, old, stretch.branch)
            if self.entry and all(passage.offset > known for known, _ in self.entry.moves):
                self.entry.moves.append((passage.offset, stretch.branch))
                registry.write(store.project, self.entry)
        self.session = replace(
            self.session, branch=stretch.branch, commit=stretch.commit or self.session.commit
        )
        if self.turn is not None:
            self.turn = replace(self.turn, branch=self.session.branch, commit=self.session.commit)

    def _apply(self, event: events.Event, turn: Turn) -> None:
        extractor = self.extractor
        clean = extractor.clean = self.cleaner.since(event.at) if self.cleaner.forgotten else self.cleaner
        match event:
            case events.Request() | events.Answer():
                words = requests.without_our_note(clean(event.text, 60_000))
                turn = replace(turn, prompt=clip_middle(f"{turn.prompt}\n\n{words}".strip(), _PROMPT_LIMIT))
            case events.Compaction():
                self.store.audits.add(self.session.id, event.at, audit.before(event, extractor).stored())
                self.session = replace(self.session, warned=0, checkpoint_tokens=0)
            case events.Rewind():
                abandoned = extractor.progress.live_turns[-event.turns :] if event.turns > 0 else []
                self.store.turns.withhold(self.session.id, abandoned)
                turn = replace(turn, digest="", job=None)
            case events.Command():
                self.ran_commands = True
        extractor.apply(event)
        self.turn = replace(turn, digest=digest.extend(turn.digest, event, clean)) if self.digesting else turn

    def _save(self, batch: Batch, seen: str) -> None:
        store, extractor = self.store, self.extractor
        extractor.flush()
        for name in extractor.note_edits:
            store.worktrees.agent_edited(store.project.root / name, batch.written)
        in_hand = self.turn.id if self.turn is not None else 0
        self._end_turn()
        if extractor.ledger.changes:
            store.worktrees.outdate(self.session.root)
        store.items.save(extractor.ledger)
        # A reader's state holds the commands that still await their result.
        cursor = Cursor(**self.cleaner.deep(asdict(batch.cursor)))
        store.sessions.save(replace(self.session, cursor=cursor, turn=in_hand, seen=seen, active=time.time()))
