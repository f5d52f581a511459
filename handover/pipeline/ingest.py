"""Reading a registered session's new bytes into the ledger. Any process may do it at any time."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

from handover import events
from handover.agents import transcript
from handover.agents.base import Agent
from handover.agents.transcript import Cursor
from handover.compaction import audit
from handover.facts import requests
from handover.facts.extract import Extractor, Progress
from handover.host import git, places
from handover.items import Ledger
from handover.project import Project
from handover.store import ledger as stored
from handover.store import registry
from handover.store.database import REBUILDING
from handover.store.models import Audit, Job, NoteFile, Session, Turn, Worktree, db
from handover.summarize import digest
from handover.text import clip_middle

# One transaction reads about this much, so that hooks never wait long for the database.
_BATCH_BYTES = 2 * 1024 * 1024
_PROMPT_LIMIT = 8000
_MOST_FILES = 2000
_WORK = (events.Request, events.Command, events.FileChange, events.Todos)


@dataclass(frozen=True, slots=True)
class Stretch:
    """A run of transcript bytes, and where HEAD stood when they had been written."""

    until: int | None
    branch: str
    commit: str


def read(project: Project, name: str, deadline: float = float("inf")) -> None:
    """Read a session to the end of its transcript, or until the monotonic `deadline`."""
    session = Session.get_by_id(name)
    seen = registry.signature(session.transcript)
    agent = transcript.identify(Path(session.transcript)) if seen else None
    if agent is None:  # Another client's format, or a file that has only begun.
        Session.update(seen=seen).where(Session.id == name).execute()
        return
    worktree = project.sibling(session.root) or project
    # git is asked before the transaction begins: it can be slow in a large repository.
    dirty, head = git.dirty_files(worktree.place), git.head(worktree.place)
    more = True
    while more and time.monotonic() < deadline:
        with db.atomic():
            batch = _Batch(worktree, Session.get_by_id(name), agent)
            more = batch.read(head)
            if not more:
                batch.finish(dirty or frozenset(), seen)
            batch.save()


class _Batch:
    """Reading bytes, storing their items and moving the offset: one transaction."""

    def __init__(self, project: Project, session: Session, agent: Agent) -> None:
        self.project, self.session, self.agent = project, session, agent
        self.path = Path(session.transcript)
        self.cursor = Cursor(**json.loads(session.cursor))
        self.entry = registry.read(project, session.id)
        if not transcript.continues(self.path, self.cursor):
            # Truncated or replaced. Turns that are already known are passed over by their keys.
            self.cursor = Cursor()
            session.turn = session.settled = 0
        self.cleaner, self.pauses = project.cleaner, project.pauses()
        self.ledger = Ledger(stored.open_items(session.branch))
        progress = Progress(**json.loads(session.progress))
        self.extractor = Extractor(self.ledger, progress, agent.name, session.id, self.cleaner)
        self.extractor.branch, self.extractor.root = session.branch, session.root
        self.extractor.is_note = project.is_note
        self.turn: Turn | None = Turn.get_or_none(Turn.id == session.turn)
        self.rebuilding = (project.state / REBUILDING).exists()
        self.digesting = project.settings.flag("summarizer.enabled") and not self.rebuilding
        self.ran_commands = False
        self._learn_alias()

    def _learn_alias(self) -> None:
        cwd = Path(self.cursor.state.get("cwd") or self.session.root)
        same = (folder for folder in (cwd, *cwd.parents) if os.path.realpath(folder) == self.session.root)
        self.extractor.alias = str(next(same, "" if cwd.is_dir() else cwd))

    def read(self, head: str) -> bool:
        """Read one batch, and tell whether there is more."""
        limit = self.cursor.offset + _BATCH_BYTES
        for stretch in self._stretches(head):
            until = min(stretch.until or limit, limit)
            self._take(transcript.read(self.path, self.agent, self.cursor, until), stretch)
            if self.cursor.offset >= limit:
                return True
        self._take(transcript.read_helpers(self.path, self.agent, self.cursor), None)
        return False

    def _stretches(self, head: str) -> Iterator[Stretch]:
        """A turn belongs to the branch that the hook saw when the turn ended."""
        session, branch = self.session, self.session.branch
        for offset, later in self.entry.moves if self.entry else ():  # Only a rebuild gets behind these.
            if offset > self.cursor.offset:
                yield Stretch(offset, branch, "")
            branch = later
        reported = Job.select(Job.size, Job.branch, Job.commit).where(Job.session == session.id)
        for job in list(reported.where(Job.size > self.cursor.offset).order_by(Job.id)):
            branch = job.branch
            yield Stretch(job.size, branch, job.commit or head)
        # No hook has reported the rest. HEAD speaks for it, unless HEAD moved after it was written.
        place = self.project.place
        moved = place.git and os.path.getmtime(os.path.join(place.git, "HEAD")) > self.path.stat().st_mtime
        yield Stretch(None, branch, session.commit or head) if moved else Stretch(None, place.branch(), head)

    def _take(self, found: Iterable[events.Event], stretch: Stretch | None) -> None:
        before = self.cursor.offset
        for event in found:
            starts = isinstance(event, events.Request) and bool(event.key)
            off = any(
                name == self.session.agent and start <= event.at < end for name, start, end in self.pauses
            )
            if starts:
                self._end_turn()
            if isinstance(event, events.Request) and starts and not off and self._is_ours(event):
                self._follow(stretch, before, new_turn=True)
                self.turn = self._begin_turn(event)
            elif starts:
                self.extractor.skip_turn()
            if self.turn is not None and not off:
                if isinstance(event, _WORK):
                    self._follow(stretch, before, new_turn=False)
                self._apply(event, self.turn)
            before = self.cursor.offset

    def _is_ours(self, request: events.Request) -> bool:
        """A fork repeats turns that are known, and a resumed session may bring another repository's."""
        cwd = self.cursor.state.get("cwd")
        if cwd and os.path.isdir(cwd) and (place := places.locate(cwd)).git:
            if place.state != self.project.place.state:
                return False
        return not Turn.select().where(Turn.key == request.key).exists()

    def _begin_turn(self, request: events.Request) -> Turn:
        session = self.session
        self._learn_alias()
        Worktree.update(level=0).where(Worktree.root == session.root).execute()
        number = self.extractor.progress.turn + 1
        turn: Turn = Turn.create(
            key=request.key,
            agent=self.agent.name,
            session=session.id,
            number=number,
            branch=session.branch,
            at=request.at,
        )
        return turn

    def _end_turn(self) -> None:
        if self.turn is not None:
            if self.extractor.progress.idle:
                self.turn.digest = self.turn.commit = ""
            self.turn.save()
        self.turn = None

    def _follow(self, stretch: Stretch | None, offset: int, new_turn: bool) -> None:
        session = self.session
        if stretch is None:
            return
        if stretch.branch != session.branch:
            fresh = not stored.knows_branch(stretch.branch)
            own = (
                stretch.branch not in git.trunk_names(self.project.place)
                and places.DETACHED not in stretch.branch
            )
            self.extractor.flush()
            stored.save(self.ledger)
            self.ledger = self.extractor.ledger = Ledger(stored.open_items(session.branch, stretch.branch))
            # Open work follows a session onto a new branch, and stays behind when it visits an old one.
            carry = (fresh and own) or session.branch == places.NO_GIT
            self.extractor.move(stretch.branch, carry, turn_too=not new_turn)
            if carry:
                Turn.update(branch=stretch.branch).where(
                    Turn.session == session.id, Turn.branch == session.branch
                ).execute()
            session.branch = stretch.branch
            if self.entry and all(offset > known for known, _ in self.entry.moves):
                self.entry.moves.append((offset, stretch.branch))
                registry.write(self.project, self.entry)
        session.commit = stretch.commit or session.commit
        if self.turn is not None:
            self.turn.branch, self.turn.commit = session.branch, session.commit

    def _apply(self, event: events.Event, turn: Turn) -> None:
        extractor = self.extractor
        clean = extractor.clean = self.cleaner.since(event.at) if self.cleaner.forgotten else self.cleaner
        match event:
            case events.Request() | events.Answer():
                words = requests.without_our_note(clean(event.text, 60_000))
                turn.prompt = clip_middle(f"{turn.prompt}\n\n{words}".strip(), _PROMPT_LIMIT)
            case events.Compaction():
                boundary = json.dumps(asdict(audit.before(event, extractor)), ensure_ascii=False)
                Audit.create(session=self.session.id, at=event.at, boundary=boundary)
                self.session.warned = self.session.checkpoint_tokens = 0
            case events.Rewind():
                abandoned = extractor.progress.live_turns[-event.turns :] if event.turns > 0 else []
                Turn.update(digest="", job=None).where(
                    Turn.session == self.session.id, Turn.number.in_(abandoned)
                ).execute()
                turn.digest, turn.job = "", None
            case events.Command():
                self.ran_commands = True
        extractor.apply(event)
        if self.digesting:
            turn.digest = digest.extend(turn.digest, event, clean)

    def finish(self, dirty: frozenset[str], seen: str) -> None:
        """Add the files that commands changed in ways that their text does not show."""
        started = self.extractor.progress.turn_started
        ended = self.path.stat().st_mtime
        if self.ran_commands and self.turn is not None and not self.rebuilding:
            for name in sorted(dirty)[:_MOST_FILES]:
                path = self.project.root / name
                if (
                    path.is_file()
                    and started <= path.stat().st_mtime <= ended
                    and not self.project.is_note(name)
                ):
                    self.extractor.unless_known(name)
        self.session.seen = seen

    def save(self) -> None:
        session, extractor = self.session, self.extractor
        extractor.flush()
        for name in extractor.note_edits:
            path = str(self.project.root / name)
            NoteFile.insert(path=path).on_conflict_ignore().execute()
            NoteFile.update(agent_edit=self.path.stat().st_mtime).where(NoteFile.path == path).execute()
        session.turn = self.turn.id if self.turn is not None else 0
        self._end_turn()
        if self.ledger.changes:
            stored.mark_stale(session.root)
        stored.save(self.ledger)
        # A reader's state holds the commands that still await their result.
        session.cursor = json.dumps(self.cleaner.deep(asdict(self.cursor)))
        session.progress = json.dumps(asdict(extractor.progress))
        session.active = time.time()
        session.save()
