"""Reading the transcript: a session's new bytes as redacted events, each with the branch that it happened on.

This runs outside any transaction, so a read that hangs holds up nobody.
"""

import copy
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.agents.readers import text_of
from handover.agents.transcript import Cursor
from handover.extract import pasted, requests
from handover.extract.paths import Paths
from handover.extract.sifting import only_shown, sifted
from handover.host import folders, git, reflog
from handover.install import ignore
from handover.model import events
from handover.model.job import Job
from handover.privacy import Cleaner, cleaned
from handover.privacy.redact import strip_private
from handover.project import Project, personal_rules, repositories, sessions, unrecorded
from handover.store import journal
from handover.store.journal import SessionEntry
from handover.store.rows import PAST, Session

# One batch is about this much, so that hooks never wait long for the database.
_BATCH_BYTES = 2 * 1024 * 1024
_MOST_FILES = 2000
_CLOCK_SLACK = 120


class Stretch(Struct, frozen=True):
    """A run of transcript bytes, and where HEAD stood when they had been written."""

    until: int | None
    branch: str
    commit: str
    # When a hook reported them, or else by when they were known to be there.
    reported: float


class Passage(Struct, frozen=True):
    """An event and where it stood. A subagent's has no stretch."""

    event: events.Event
    stretch: Stretch | None
    offset: int
    # The session's folder at that point, and whether that is in another repository: it can be resumed or moved there.
    folder: str = ""
    foreign: bool = False


class Batch(Struct, frozen=True):
    passages: list[Passage]
    cursor: Cursor
    # The transcript was truncated or replaced, and is read from its start.
    restarted: bool
    # Nothing more was there to read.
    last: bool
    # When the transcript was last written.
    written: float
    paths: Paths
    # The keys of the turns in which a session from a folder above worked in other repositories.
    elsewhere: frozenset[str] = frozenset()
    # The time in which the session worked in an earlier repository at this path.
    earlier_repository: tuple[tuple[float, float], ...] = ()


def read_batch(
    project: Project,
    session: Session,
    agent: Agent,
    entry: SessionEntry | None,
    jobs: list[Job],
    interrupted: float = 0,
    as_history: bool = False,
) -> Batch:
    """Read on from the session's cursor. `jobs` point past it, and a hook last told of an interrupt at that time."""
    path = Path(session.transcript)
    restarted = not transcript.continues(path, session.cursor)
    start = Cursor() if restarted else session.cursor
    limit = start.offset + _BATCH_BYTES
    stretches = list(_stretches(project, session, start.offset, entry, jobs))
    passages, cursor = _read(path, agent, start, stretches, limit)
    is_last = cursor.offset < limit
    # The folder above the repository in which the session was started, if it was.
    above = entry.above if entry else ""
    if is_last and above and (until := _before_undecided_turn(passages, cursor, above)) is not None:
        passages, cursor = _read(path, agent, start, stretches, until)

    # A record cannot be younger than its file. If it says so, its clock was wrong.
    written = path.stat().st_mtime
    for index, passage in enumerate(passages):
        if passage.event.at > written + _CLOCK_SLACK:
            passages[index] = replace(passage, event=replace(passage.event, at=written))
    if is_last and not cursor.partial:
        passages += _as_passages(transcript.take_back(cursor, interrupted), stretches[-1], cursor)

    cwd = cursor.state.get("cwd") or session.root
    has_moved = bool(cursor.state.get("moved"))
    if not above:
        visited = {cwd, *(passage.folder for passage in passages)}
        foreign = {folder for folder in visited if _is_foreign(folder or session.root, project, has_moved)}
        for index, passage in enumerate(passages):
            if passage.folder in foreign:
                passages[index] = replace(passage, foreign=True)
        if cwd in foreign:
            cursor.state.update(runs=[], calls=[], background=[], running=[], tasks={})

    journal.bring_back(project, _typed(project, session, passages))
    clean = project.cleaner
    batch = Batch(
        passages=_redacted(passages, session, above, clean, as_history),
        # A reader's state holds the commands that still await their result.
        cursor=Cursor(**clean.deep(to_builtins(cursor))),
        restarted=restarted,
        last=is_last,
        written=path.stat().st_mtime,
        paths=Paths(session.root, _alias(cwd, session)),
    )
    if not above:
        return replace(
            batch, earlier_repository=tuple(_in_earlier_repository(project, session, agent, passages))
        )
    was_here = bool(session.turn) if session.progress.turn else None
    found = (passage.event for passage in passages)
    return replace(batch, elsewhere=repositories.turns_elsewhere(found, above, session.root, was_here))


def changed_files(project: Project) -> dict[str, float]:
    """The files that git shows as changed, each with the time at which it was written."""
    names = sorted(git.dirty_files(project.worktree) or ())[:_MOST_FILES]
    work = (
        name for name in names if not (project.is_note(name) or ignore.has_only_our_changes(project, name))
    )
    paths = {name: project.root / name for name in work}
    return {name: path.stat().st_mtime for name, path in paths.items() if path.is_file()}


def _in_earlier_repository(
    project: Project, session: Session, agent: Agent, passages: list[Passage]
) -> unrecorded.Times:
    """An import has left such sessions out already, unless the user named their files."""
    made = git.made_at(project.worktree)
    asked = (passage.event for passage in passages if isinstance(passage.event, events.Request))
    if session.active == PAST or all(request.at >= made for request in asked):
        return []
    found = sessions.peek(agent, Path(session.transcript), 0)
    if found is None:
        return []
    return unrecorded.in_another_repository(project, found)


def _read(
    path: Path, agent: Agent, start: Cursor, stretches: list[Stretch], limit: int
) -> tuple[list[Passage], Cursor]:
    cursor = copy.deepcopy(start)
    passages: list[Passage] = []
    for stretch in stretches:
        until = min(stretch.until or limit, limit)
        passages += _as_passages(transcript.read(path, agent, cursor, until), stretch, cursor)
        if cursor.offset >= limit:
            return passages, cursor
    return [*passages, *_as_passages(transcript.read_subagents(path, agent, cursor), None, cursor)], cursor


def _typed(project: Project, session: Session, passages: list[Passage]) -> Iterator[tuple[str, float]]:
    """What a person typed, and when: not what they pasted, nor the name in a command to forget it."""
    off = unrecorded.while_off(project, session.agent, session.id)
    for event in (passage.event for passage in passages if passage.stretch and not passage.foreign):
        if not isinstance(event, events.Request) or event.doubtful:
            continue
        was_off = any(start <= event.at < end for start, end in off)
        if event.attended and not was_off and "handover forget" not in event.text:
            yield pasted.own_words(requests.without_our_note(strip_private(event.text))), event.at


def _redacted(
    passages: list[Passage], session: Session, above: str, clean: Cleaner, as_history: bool
) -> list[Passage]:
    without_personal = personal_rules.masker(clean)
    paths = {folder: _paths(folder or session.root, session) for folder in {p.folder for p in passages}}
    found = [
        (p, event)
        for p in passages
        for event in sifted(p.event, paths[p.folder], above or p.folder or session.root)
    ]
    if as_history:
        shown = only_shown([event for _, event in found])
        found = [(found[position][0], event) for position, event in shown.items()]
    return [
        Passage(without_personal(cleaned(event, clean)), p.stretch, p.offset, p.folder, p.foreign)
        for p, event in found
    ]


def _paths(folder: str, session: Session) -> Paths:
    """A session that has moved between worktrees names each file by the one that it was in."""
    own = folders.locate(folder) if folder != session.root and os.path.isdir(folder) else None
    if own and own.git and own.root != session.root and own.state == folders.locate(session.root).state:
        return Paths(own.root)
    return Paths(session.root, _alias(folder, session))


def _before_undecided_turn(passages: list[Passage], cursor: Cursor, above: str) -> int | None:
    """Where to stop, if the last turn may yet turn out to be another repository's."""
    key = repositories.unplaced((passage.event for passage in passages), above)
    offsets = [*(passage.offset for passage in passages), cursor.offset]
    for event, end in zip((passage.event for passage in passages), offsets[1:], strict=True):
        if key and isinstance(event, events.Request) and event.key == key:
            return max(offset for offset in offsets if offset < end)  # One line can give several events.
    return None


def _as_passages(found: Iterable[events.Event], stretch: Stretch | None, cursor: Cursor) -> Iterator[Passage]:
    offset = cursor.offset
    for event in found:
        yield Passage(event, stretch, offset, text_of(cursor.state.get("cwd")))
        offset = cursor.offset


def _stretches(
    project: Project, session: Session, start: int, entry: SessionEntry | None, jobs: list[Job]
) -> Iterator[Stretch]:
    """A turn belongs to the branch that the hook saw when the turn ended."""
    worktree, branch, head = project.worktree, session.branch, git.head(project.worktree)
    moves, reported = [], time.time()
    if entry:
        moves, reported = entry.moves, entry.at
    written = max(os.path.getmtime(session.transcript), reported)
    for offset, later in moves:  # Only a rebuild gets behind these.
        if offset > start:
            yield Stretch(offset, branch, "", written)
        branch = later
    for job in jobs:
        if job.event != "SessionEnd":  # A session may be closed long after its last turn, on any branch.
            branch = job.branch
            yield Stretch(job.size, branch, job.commit or head, job.created)
    # No hook has reported the rest. HEAD speaks for it, unless HEAD moved after it was written.
    head_file = os.path.join(worktree.git or "", "HEAD")
    if worktree.git and os.path.getmtime(head_file) > os.path.getmtime(session.transcript):
        yield Stretch(None, reflog.branch_at(worktree, written, branch), session.commit or head, written)
    else:
        yield Stretch(None, worktree.branch(), head, written)


def _alias(cwd: str, session: Session) -> str:
    """The session's own name for its worktree: through a link, or from before a move."""
    for folder in (Path(cwd), *Path(cwd).parents):
        if os.path.realpath(folder) == session.root:
            return str(folder)
    return "" if os.path.isdir(cwd) else cwd


def _is_foreign(cwd: str, project: Project, has_moved: bool) -> bool:
    """A folder that is gone, or is in no repository, was the project's own unless the session has been in several."""
    if cwd == project.worktree.root:
        return False
    worktree = folders.locate(cwd) if os.path.isdir(cwd) else None
    if worktree and worktree.git:
        return worktree.state != project.worktree.state
    if not has_moved:
        return False
    folder = Path(cwd).resolve()
    return not any(folder.is_relative_to(root) for root in git.worktree_roots(project.worktree))
