"""`import`: the sessions from before a project was enabled, read as history."""

import contextlib
import functools
import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from handover.agents import transcript
from handover.commands import everywhere
from handover.errors import HandoverError
from handover.host import files, folders
from handover.ingest import read_ahead
from handover.model.events import UNFINISHED
from handover.model.job import Job
from handover.note.header import Mention
from handover.project import Project, repositories, unrecorded
from handover.project.sessions import SessionFile, find, peek
from handover.store import imported, journal, topic_ranking, unread
from handover.store.rows import PAST, Session
from handover.store.store import Store
from handover.tasks import worker
from handover.tasks.import_ import LOCK, finish, read, wants_vectors

UNKNOWN_BRANCH = "(unknown)"
# Told how many sessions have been read, and of how many.
ImportProgress = Callable[[int, int], None]
# Told of each topic that was cut and that nothing followed, with its project's root, as soon as it is stored.
OnUnfinished = Callable[[Path, Mention], None]
_INDEXED_AT_ONCE = 25
# Each session changes the same pages of the indexes, which are thus read and written less often.
_CHECKPOINT_PAGES, _CACHE_KILOBYTES = 8000, 8000
# How many of a project's latest cut topics count, as on its board.
_MOST_UNFINISHED = 5


class PastSession(NamedTuple):
    """A session, with the worktree that it worked in."""

    found: SessionFile
    worktree: folders.Worktree


class Imported(NamedTuple):
    root: Path
    read: int
    # The sessions that were there already.
    known: int
    problems: list[str]


def import_(
    project: Project,
    paths: Sequence[Path],
    showing_progress: Callable[[], contextlib.AbstractContextManager[ImportProgress]],
    on_unfinished: OnUnfinished,
) -> Imported:
    """Read these transcripts, or else all of the project's past sessions."""
    project = _require_on(project)
    sessions = _in_files(project, paths) if paths else of_project(project)
    with showing_progress() as progress:
        return take_in([(project, sessions)], progress, on_unfinished)[0]


def on_this_machine(below: Path | None = None) -> Iterator[PastSession]:
    """The sessions of every agent, newest first.

    One that was started in no project is read through to see where it worked; with `below`, only if it lies above that.
    """
    locate = functools.cache(folders.locate)
    for found in find(None):
        if not found.cwd:
            continue
        worktree = locate(found.cwd)
        worktrees = [worktree]
        if _may_lie_above(worktree, below):
            worktrees = _worked_in(found) or worktrees
        yield from (PastSession(found, each) for each in worktrees)


def of_project(project: Project) -> list[PastSession]:
    """Also those of a folder or worktree inside it that has been deleted."""
    here = (
        session
        for session in on_this_machine(project.root)
        if session.worktree.state == project.worktree.state
    )
    return [session for session in here if unrecorded.may_be_taken(project, session.found)]


def newest_first(project: Project) -> Iterator[SessionFile]:
    """The sessions that a note may start from."""
    return (found for found in find(project) if unrecorded.may_be_taken(project, found))


def count_unread(project: Project | None) -> int:
    """About how many sessions an import would read, for one project or for all. No transcript is read through."""
    if project is None:
        counts = Counter(found.cwd for found in find(None) if found.cwd)
        return sum(count for folder, count in counts.items() if everywhere.covers(Project.at(folder)))
    with Store.open(project) as store:
        known = set(store.sessions.ids())
    return sum(found.id not in known for found in newest_first(project))


def take_in(
    work: list[tuple[Project, list[PastSession]]],
    progress: ImportProgress,
    on_unfinished: OnUnfinished = lambda root, mention: None,
) -> list[Imported]:
    """Queue every session first, so that an interrupted import is finished by the next one, or by a worker."""
    work = [(project, _unless_off(project, sessions)) for project, sessions in work]
    with contextlib.ExitStack() as held:
        queued, unread_sessions = [], []
        for project, sessions in work:
            project.require_writable()
            held.enter_context(_hold(project))
            with Store.open(project) as store:
                stored = ((job, store.sessions.get(job.session)) for job in _queue(store, sessions))
                waiting = [(job, session) for job, session in stored if session]
            queued.append([job for job, _ in waiting])
            unread_sessions += [(project.worktree, session) for _, session in waiting]
        ahead = held.enter_context(read_ahead.reading(unread_sessions))
        done, results = 0, []
        for (project, sessions), jobs in zip(work, queued, strict=True):
            problems: list[str] = []
            for problem in _read(project, jobs, ahead, on_unfinished):
                if problem:
                    problems.append(problem)
                done += 1
                progress(done, len(unread_sessions))
            known = max(len(sessions) - len(jobs), 0)
            results.append(Imported(project.root, len(jobs) - len(problems), known, problems))
        return results


def revive(project: Project, session: str) -> None:
    """Open the topic of an imported session, so that the note can start from it."""
    with Store.open(project) as store, store.transaction():
        known = store.sessions.get(session)
        if known and known.active == PAST:
            store.sessions.change(session, active=time.time())
            store.topics.move(known.topic, project.worktree.branch())
            store.topics.change(known.topic, closed="")


def _may_lie_above(worktree: folders.Worktree, below: Path | None) -> bool:
    if not os.path.isdir(worktree.root) or (below and not below.is_relative_to(worktree.root)):
        return False
    is_home = worktree.root == os.path.realpath(Path.home())  # It may be a repository of dotfiles.
    return not worktree.switched_on() and (is_home or not worktree.git)


def _worked_in(found: SessionFile) -> list[folders.Worktree]:
    with contextlib.suppress(OSError, HandoverError):
        return list(map(folders.locate, repositories.since(found.path, found.agent, found.cwd, 0)[0]))
    return []


def _require_on(project: Project) -> Project:
    project = everywhere.settled(project, take=True)
    if project.known and not project.agents:
        raise HandoverError(
            f"handover is off in {project.root}, so nothing is read. Run `handover on` first."
        )
    project.require_writable()
    return project


def _in_files(project: Project, paths: Iterable[Path]) -> list[PastSession]:
    """Named files are taken into this project, wherever they were written."""
    sessions = []
    for path in paths:
        found = peek(transcript.require_agent(path), path.absolute(), path.stat().st_mtime)
        if found is None:
            raise HandoverError(
                f"{path} has no request in it, or is a subagent's. Name a session's own file."
            )
        sessions.append(PastSession(found, project.worktree))
    return sorted(sessions, key=lambda session: -session.found.changed)


def _hold(project: Project) -> contextlib.ExitStack:
    held = contextlib.ExitStack()
    try:
        held.enter_context(files.locked(project.state / LOCK, timeout=2))
    except HandoverError:
        raise HandoverError(f"Another import is reading {project.root}. Let that one finish.") from None
    return held


def _queue(store: Store, sessions: list[PastSession]) -> list[Job]:
    live, past = journal.session_ids(store.project), {}
    for found, worktree in sessions:
        if found.id not in past and found.id not in live:
            branch = UNKNOWN_BRANCH if worktree.git else folders.NO_GIT
            past[found.id] = Session(
                found.id, found.agent.name, str(found.path), worktree.root, branch, active=PAST
            )
    with store.transaction():
        queued = {job.session for job in store.jobs.imports()}
        for session in past.values():
            if session.id in queued:
                continue
            known = store.sessions.get(session.id) or session
            if known.active == PAST and known.seen != unread.signature(session.transcript):
                imported.queue(store, session)
        imported.remember(store.project, list(past.values()))
        return store.jobs.imports()


def _unless_off(project: Project, sessions: list[PastSession]) -> list[PastSession]:
    """An agent that was switched off here is not read. One that was never switched on is."""
    off = {name for name, _, until in project.pauses() if until > time.time()}
    return [session for session in sessions if session.found.agent.name not in off]


def _read(
    project: Project,
    jobs: list[Job],
    ahead: Iterator[read_ahead.ReadSession | None],
    on_unfinished: OnUnfinished,
) -> Iterator[str]:
    """For each job, why it failed, or nothing. `ahead` has a value for each."""
    with Store.open(project) as store:
        # With a write-ahead log, a power cut then loses at most the last sessions, and their jobs stay pending.
        if store.db.pragma("journal_mode") == "wal":
            store.db.pragma("synchronous", "normal")
            store.db.pragma("wal_autocheckpoint", _CHECKPOINT_PAGES)
        store.db.pragma("cache_size", -_CACHE_KILOBYTES)
        for number, job in enumerate(jobs, 1):
            error, session = "", next(ahead)
            with store.transaction():
                if is_stored := session and read_ahead.store_if_current(store, session):
                    finish(store, job)
            if not is_stored:
                error = read(store, job)
            for mention in _left_unfinished(store, job.session):
                on_unfinished(project.root, mention)
            if number % _INDEXED_AT_ONCE == 0:  # While the children read on.
                store.index.catch_up_in_little_memory()
            yield error and f"{job.transcript} was not imported: {error}"
        store.index.catch_up()
        if wants_vectors(store):
            worker.wake_if_due(store)


def _left_unfinished(store: Store, name: str) -> list[Mention]:
    session = store.sessions.get(name)
    if session is None or session.progress.ending not in UNFINISHED:
        return []
    left = store.topics.left_cut(_MOST_UNFINISHED, store.counts_unattended())
    return [
        topic_ranking.mention(store.db.connection(), topic) for topic in left if topic.id == session.topic
    ]
