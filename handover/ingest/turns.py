"""The last step of a turn's way: a batch of redacted events becomes turns, topics and items in the store."""

import os
import time
from pathlib import Path

from msgspec.structs import asdict, replace

from handover.agents.capabilities import Agent
from handover.compaction import audit
from handover.extract import memory, pasted, requests, rule_changes
from handover.extract.context import SessionContext
from handover.extract.session import Extractor
from handover.ingest import news, notices, topic_choice
from handover.ingest.transcript import Batch, Passage
from handover.model import events
from handover.model.events import Ending
from handover.model.items import FileItem, Reason, RuleItem, RuleStatus
from handover.model.ledger import Ledger
from handover.model.topic import Topic
from handover.privacy import REQUEST_LIMIT
from handover.project import unrecorded
from handover.store import journal, memories
from handover.store.rows import Session, Turn
from handover.store.store import Store
from handover.summarize import digest, summarizer
from handover.text import clip_middle

_MOST_FILES = 100
_PROMPT_LIMIT = 2 * REQUEST_LIMIT
_USERS_WORDS = (events.Request, events.Answer)
_WORK = (events.Command, events.FileChange, events.Todos)
# These tell nothing of the work, so they do not make its topic the latest.
_BOOKKEEPING = (events.Mode, events.Usage, events.Quota, events.Label, events.Compaction, events.Background)


class TurnWriter:
    """Stores one batch of a session. Use it inside one transaction."""

    def __init__(
        self, store: Store, session: Session, agent: Agent, entry: journal.SessionEntry | None
    ) -> None:
        self.store, self.session, self.entry = store, session, entry
        self.topic = store.topics.get(session.topic)
        self.context = SessionContext(Ledger(), session.progress, agent.name, session.id)
        self.extractor = Extractor(self.context)
        self.extractor.is_note = store.project.is_note
        if session.cursor.offset:
            self.extractor.rules.withdrawn = store.items.withdrawn(rule_changes.withdrawal_in(session.id))
        self.turn = store.turns.get(session.turn)
        self._pauses = unrecorded.while_off(store.project, session.agent, session.id)
        self._summarized = self._is_summarized()
        self._unattended = store.project.settings.sessions.unattended
        self._ran_commands = self._rewound = False
        self._probe = agent.probe(session.id, Path(session.transcript))
        # When the current passage was written at the latest, and when it was reported.
        self._received = self._reported = 0.0
        # When the topic was last worked on in this batch.
        self._worked_at = 0.0
        # The turn's requests that `_asks_to_remember` has yet to look at, each with the reply before it.
        self._unjudged: list[tuple[events.Request, str]] = []
        self._open_topic(self.topic)

    def _is_summarized(self) -> bool:
        if self.store.rebuilding:
            return False
        return summarizer.is_used(self.session.agent, self.store.project.settings)

    def record(self, batch: Batch, changed: dict[str, float], seen: str) -> None:
        """`changed` has the files that git shows as changed, and `seen` is the transcript's signature."""
        if batch.restarted:  # Turns that are already known are passed over by their keys.
            self.turn, self.session = None, replace(self.session, settled=0)
        self.context.paths = batch.paths
        self._pauses += batch.earlier_repository
        for passage in batch.passages:
            self._take(passage, batch)
        self._asks_to_remember()  # The next batch may go on with the turn.
        self._add_scripted_changes(changed, batch.written)
        if not batch.last:
            seen = self.session.seen
        self._save(batch, seen)

    def _take(self, passage: Passage, batch: Batch) -> None:
        event = passage.event
        if isinstance(event, events.Request) and self.context.progress.ending in (Ending.LIMIT, Ending.ERROR):
            self._store_topic()  # The topic must say that it was cut, since this turn may leave it at that.
        if passage.stretch:
            self._reported = passage.stretch.reported
        self._received = min(self._reported or batch.written, batch.written)
        if isinstance(event, events.Request) and self.entry and self.entry.launched:
            event = replace(event, attended=True)
        is_off = bool(self._pauses) and any(start <= event.at < end for start, end in self._pauses)
        if isinstance(event, events.Request) and event.key:
            self._next_turn(event, passage, skip=is_off or passage.foreign or event.key in batch.elsewhere)
        elif isinstance(event, events.Label) and event.name == "parent":
            self.extractor.apply(event)
        elif isinstance(event, events.Rewind):
            self._rewind(event)
            return
        if self.turn is not None and not is_off:
            if isinstance(event, _WORK):
                self._follow_branch(passage)
            self._apply(event, self.turn)

    def _next_turn(self, request: events.Request, passage: Passage, skip: bool) -> None:
        self._end_turn()
        known = self.store.turns.with_key(request.key)
        if known and known.session != self.session.id:  # A fork repeats its parent's turns.
            self.context.progress.parent = known.session
        is_ignored = self._unattended == "ignore" and not request.attended and self.topic is None
        if skip or known or is_ignored:
            self.extractor.skip_turn()
            # A rebuild has a pulled topic's earlier turns from the journal, and the session is still in that topic.
            if known and known.session == self.session.id and known.topic not in ("", self.session.topic):
                if self.store.rebuilding:
                    self._store_topic()
                    self._open_topic(self.store.topics.get(known.topic))
            return
        self.extractor.flush()
        self._follow_head(passage)
        session = self.session
        turn = Turn(
            0,
            request.key,
            self.context.agent,
            session.id,
            self.context.progress.turn + 1,
            session.branch,
            "",
            request.at,
        )
        self.turn = replace(turn, id=self.store.turns.add(turn))
        self._reset_level()

    def _reset_level(self) -> None:
        self.store.worktrees.change(self.session.root, level=0)

    def _end_turn(self) -> None:
        if self.turn is None:
            return
        turn = replace(
            self.turn,
            branch=self.context.branch,
            commit=self.session.commit,
            topic=self.session.topic,
            ending=self.context.progress.ending,
        )
        if self.context.progress.idle:
            turn = replace(turn, digest="", commit="")
        self.store.turns.change(**asdict(turn))
        self.turn = None

    def _follow_head(self, passage: Passage) -> None:
        """Follow HEAD. Each change of branch is also kept beside the database, for a rebuild."""
        stretch, entry = passage.stretch, self.entry
        if stretch is None:
            return
        has_moved = stretch.branch != self.session.branch
        if has_moved and entry and all(passage.offset > at for at, _ in entry.moves):
            entry.moves.append((passage.offset, stretch.branch))
            journal.write_session_entry(self.store.project, entry)
        self.session = replace(
            self.session, branch=stretch.branch, commit=stretch.commit or self.session.commit
        )

    def _follow_branch(self, passage: Passage) -> None:
        """In the middle of a turn, work can only follow onto a new branch."""
        before = self.session.branch
        self._follow_head(passage)
        if self.topic and self.session.branch != before:
            self._store_topic()
            self._open_topic(topic_choice.follow(self.store, self.topic, self.session.branch) or self.topic)

    def _choose_topic(self, request: events.Request) -> None:
        """Have the right topic open for a request."""
        if self.topic is None or (request.key and self._may_leave(self.topic, request)):
            self._store_topic()
            session = self.session
            if self.topic is None and self.entry:  # Only the journal knows this in a rebuild.
                session = replace(session, next_topic=session.next_topic or self.entry.topic)
            new = Topic(
                "", session.branch, request.at, request.at, attended=request.attended, root=session.root
            )
            new = new.replace(received=self._received, reported=self._reported)
            self._open_topic(topic_choice.topic_for(self.store, session, request, new))
        self.session = replace(self.session, next_topic="")
        if self.topic and request.attended:
            self._attend(self.topic)

    def _may_leave(self, topic: Topic, request: events.Request) -> bool:
        if topic.branch != self.session.branch or topic.closed or self.session.next_topic:
            return True
        if topic_choice.is_beside_a_fork(self.store, self.session, topic, request):
            return True
        return bool(requests.topic_named(request.text)) or requests.continues(request.text.strip())

    def _attend(self, topic: Topic) -> None:
        """Once a person types here, the rules that only scripts gave are none."""
        for rule in self.context.of(RuleItem):
            if rule.status is RuleStatus.UNATTENDED:
                self.context.ledger.close(rule, Reason.WITHDRAWN)
        if not topic.attended:
            self.store.topics.change(topic.id, attended=True)
            self.topic, self.extractor.rules.makes_rules = topic.replace(attended=True), True

    def _open_topic(self, topic: Topic | None) -> None:
        if topic and self.topic and topic.id != self.topic.id:
            progress = self.context.progress
            progress.todos, progress.taken, progress.held, progress.reply = [], [], [], ""
        self.topic = topic
        if topic:
            self.extractor.topic_ids = (topic.id,)
            self.context.branch = topic.branch
            self.session = replace(self.session, topic=topic.id)
        else:
            self.extractor.topic_ids = ()
            self.context.branch = self.session.branch
            self.session = replace(self.session, topic="")
        self.context.ledger = self.store.items.ledger(self.context.branch, self.session.topic)
        self.extractor.rules.makes_rules = not topic or bool(topic.attended) or self.store.counts_unattended()

    def _store_topic(self) -> None:
        """Store what was written of the open topic."""
        self.extractor.flush()
        if self.topic and not self.topic.attended and self._unattended == "auto":
            for rule in self.extractor.rules.made:
                self.context.ledger.put(replace(rule, status=RuleStatus.UNATTENDED))
        if self.context.ledger.changes or self._worked_at:
            self.store.worktrees.outdate(self.session.root)
        self.store.items.save(self.context.ledger)
        if self.topic and self._worked_at and self._received >= self.topic.received:
            self._store_last_turn(self.topic)
        self._worked_at = 0.0

    def _store_last_turn(self, topic: Topic) -> None:
        """Say how the topic's last turn stands. A turn beside a cut one counts once it is cut too."""
        progress, topics = self.context.progress, self.store.topics
        if progress.held and progress.ending == Ending.WORKING:
            topics.take(topic.id, self.context.agent, self.session.id, self._probe)
            return
        if progress.held and progress.ending in (Ending.ANSWERED, Ending.INTERRUPTED):
            topics.change(topic.id, taker="")
            return
        ending, resets = Ending.ANSWERED, 0.0
        if request := next(iter(self.extractor.dialogue.current()), None):
            ending, resets = request.ending or Ending.ANSWERED, request.resets
        closed = topic.closed if self._worked_at <= topic.closed_at else ""
        topics.change(
            topic.id,
            closed=closed,
            agent=self.context.agent,
            session=self.session.id,
            root=self.session.root,
            commit=self.session.commit,
            updated=self._worked_at,
            asked=progress.turn_started,
            received=self._received,
            reported=max(self._reported, topic.reported),
            ending=ending,
            resets=resets,
            was_cut=topic.was_cut or ending in (Ending.LIMIT, Ending.ERROR),
            mode=self._inherited_mode(topic) or progress.mode,
            taker="",
            probe=self._probe,
        )

    def _inherited_mode(self, topic: Topic) -> str:
        """Going on with a cut turn asks for no more than that turn did, whatever mode the client is in."""
        progress, before = self.context.progress, self.store.topics.get(topic.id) or topic
        if progress.taken and before.has_unanswered_turn and not progress.left_mode:
            return before.mode
        return ""

    def _apply(self, event: events.Event, turn: Turn) -> None:
        if isinstance(event, _USERS_WORDS):
            turn = self._add_to_prompt(event, turn)
        elif isinstance(event, events.Compaction):
            self._audit(event)
        elif isinstance(event, events.Retracted):
            words = pasted.unmarked(requests.without_our_note(event.text))
            turn = replace(turn, prompt="".join(turn.prompt.rsplit(f"\n\n{words}", 1)))
        self._remember(event, turn)
        self._ran_commands |= isinstance(event, events.Command)
        self.extractor.apply(event)
        file = isinstance(event, events.FileChange) and self.context.get(FileItem, event.path)
        if file and file.text not in (names := turn.files.splitlines()):
            turn = replace(turn, files="\n".join([*names, file.text][-_MOST_FILES:]))
        if not (self.context.progress.idle or isinstance(event, _BOOKKEEPING)):
            self._worked_at = self.context.progress.at
        if self._summarized and self.extractor.rules.makes_rules:
            turn = replace(turn, digest=digest.extended(turn.digest, event, self.context.paths))
        self.turn = turn

    def _remember(self, event: events.Event, turn: Turn) -> None:
        progress = self.context.progress
        if isinstance(event, events.Request):
            if not memory.carries_on(event):
                self._unjudged.clear()
            self._unjudged.append((event, progress.reply))
        elif isinstance(event, events.FileChange) and event.added and self._asks_to_remember():
            file = event.path
            if file.startswith("../"):  # Another worktree has other neighbors.
                file = os.path.normpath(os.path.join(self.session.root, file))
            for text in memory.passages(event, turn.prompt):
                memories.add(
                    self.store.db.connection(), memories.Memory(file, text, self.context.agent, event.at)
                )

    def _asks_to_remember(self) -> bool:
        """Few turns write to a memory file, so their requests are judged only when that matters."""
        progress = self.context.progress
        for request, reply in self._unjudged:
            progress.remembers = memory.is_asked(request, reply, progress.remembers)
        self._unjudged.clear()
        return progress.remembers

    def _audit(self, event: events.Compaction) -> None:
        self.extractor.flush()
        self.store.audits.add(self.session.id, event.at, audit.boundary_at(event, self.context).stored())
        self.session = replace(self.session, warned=0, checkpoint_tokens=0)

    def _add_to_prompt(self, event: events.Request | events.Answer, turn: Turn) -> Turn:
        words = requests.without_our_note(event.text)
        if isinstance(event, events.Request) and self.extractor.is_work(words):
            self._choose_topic(event)
        prompt = f"{turn.prompt}\n\n{pasted.unmarked(words)}".strip()
        return replace(turn, prompt=clip_middle(prompt, _PROMPT_LIMIT))

    def _rewind(self, event: events.Rewind) -> None:
        live, count = self.context.progress.live_turns, event.turns
        if not count:
            if first := self.store.turns.first_among(self.session.id, live, event.since, event.at):
                count = sum(number >= first.number for number in live)
                # A file that was cut off has been read again, which left no turn open for a compaction to follow.
                self.turn = self.turn or first
        if count <= 0:
            return
        self.store.turns.withhold(self.session.id, live[-count:])
        if self.turn:
            self.turn = replace(self.turn, prompt="", digest="", files="", job=None)
        self.extractor.apply(replace(event, turns=count))
        self._rewound = True
        self._worked_at = self.context.progress.at

    def _add_scripted_changes(self, changed: dict[str, float], until: float) -> None:
        """Add the files that commands changed in ways that their text does not show."""
        if self._ran_commands and self.turn is not None and self.topic:
            for name, written in changed.items():
                if self.context.progress.turn_started <= written <= until:
                    self.extractor.add_changed_file(name)

    def _save(self, batch: Batch, seen: str) -> None:
        store = self.store
        open_turn = self.turn.id if self.turn else 0
        self._store_topic()
        self._end_turn()
        for name in self.extractor.note_edits:
            store.note_files.agent_edited(store.project.note_named(name), batch.written)
        store.sessions.save(
            replace(self.session, cursor=batch.cursor, turn=open_turn, seen=seen, active=time.time())
        )
        if self._rewound and self.topic:
            store.topics.drop_if_empty(self.topic.id)
        if not store.rebuilding:
            notices.about_rules(store, self.session.id, self.extractor.rules)
            news.remember_typed(store, self.session, self.extractor.rules.made)
        if batch.last:
            topic = store.topics.get(self.session.topic)
            if topic and topic.attended and store.topics.sessions_of(topic.id) == [self.session.id]:
                topic_choice.join_if_same_work(store, topic)
