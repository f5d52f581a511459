"""Catching up: every step from new jobs to written notes, in order. Any process may do it at any time.

The code that reads transcripts and writes notes is loaded only when it is needed: it would slow a search by a fifth.
"""

import contextlib
import math
import os
import time
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from handover import agents
from handover.agents.transcript import identify
from handover.errors import HandoverError
from handover.host import files, folders, git, journal, log
from handover.ingest import topic_closing
from handover.model.job import Job
from handover.project import BRANCH_NOTES, location
from handover.store import database, salvage
from handover.store.edited import fingerprint
from handover.store.journal import replay, session_entry, session_ids, write_session_entry
from handover.store.rows import Session
from handover.store.store import Store
from handover.store.unread import signature, size_in, time_in
from handover.text import plural

# In bytes: what may not be read in one go, a session that is read in no time, and what a client writes as it exits.
_LONG_BACKLOG = 8_000_000
_SMALL = 1_000_000
_LAST_RECORDS = 2000
# In seconds.
_LONGEST_TURN = 6 * 3600


class Behind(Struct, frozen=True):
    """The sessions that were not read to their end: with the error of each that failed, or for lack of time."""

    errors: dict[str, str] = {}
    unfinished: set[str] = set()


def catch_up(
    store: Store, cause: str, seconds: float = math.inf, here: bool = True, only: str | None = None
) -> Behind:
    """Read what is new in every registered session, or `only` in one, and write the notes that this outdates.

    With `here`, this worktree's note is checked for edits and written in any case.
    """
    try:
        return _catch_up(store, cause, time.monotonic() + seconds, here, only)
    except database.ERRORS as error:
        if not store.can_rebuild(error):
            raise
        store.begin_anew()
        return _catch_up(store, cause, time.monotonic() + seconds, here, only)


def may_be_edited(store: Store) -> bool:
    project = store.project
    if (project.root / BRANCH_NOTES).is_dir():
        return True
    is_in_state = project.note_path != project.note_in_tree
    if is_in_state and (project.wants_note_in_tree or project.note_in_tree.exists()):
        return True  # What keeps it out of the tree may be gone, or a copy may have come back.
    try:
        data = files.read_bytes(project.note_path, files.TEXT_LIMIT)
    except (OSError, HandoverError):
        return True
    return store.note_files.get(project.note_path).seen != fingerprint(data)


def is_written(store: Store, text: str, problem: str) -> bool:
    """Whether this worktree's note was last written with just this text, and with no other problem."""
    project = store.project
    has_text = store.note_files.get(project.note_path).seen == fingerprint(text.encode())
    return has_text and store.worktrees.get(project.worktree.root).error == problem


def write_outdated(store: Store, cause: str, also: Iterable[str] = ()) -> None:
    """Write the notes that lag behind the ledger, and those of some more worktrees."""
    for root in sorted({*store.worktrees.outdated(), *also}):
        from handover.ingest import note_file

        if worktree := store.worktree(root):
            note_file.publish(worktree, cause)
        else:
            store.worktrees.remove(root)


def follow_all_renames(store: Store) -> None:
    """Also for branches that are not checked out, which costs a question to git."""
    for branch in git.branches(store.project.root)[0]:
        _follow_renames(store, branch)


def read_session(store: Store, name: str, deadline: float = math.inf) -> bool:
    """Catch up with one session until the monotonic `deadline`, and tell whether its end was reached."""
    from handover.ingest import batches

    project = store.project
    while time.monotonic() <= deadline:
        session = store.sessions.get(name)
        if session is None:
            return True
        seen = signature(session.transcript)
        if not session.cursor.offset and project.writable and store.sessions.damaged(name):
            log.trace(project.worktree.state, "error", f"the stored state of session {name} was damaged")
        agent = identify(Path(session.transcript)) if seen else None
        if agent is None:  # Another client's format, or a file that has only begun.
            store.sessions.change(name, seen=seen)
            return True
        if batches.store_batch(store.worktree(session.root) or store, session, agent, seen):
            return True
    return False


def _catch_up(store: Store, cause: str, deadline: float, here: bool, only: str | None) -> Behind:
    project, rebuilding = store.project, store.rebuilding
    store.take_spooled()
    if (project.state / folders.ERASING).exists() and project.writable:
        from handover.ingest import forget

        forget.finish(store)
    with contextlib.suppress(OSError):
        location.keep_current(project.worktree)
    if rebuilding:
        from handover.ingest import pulled_rebuild

        pulled_rebuild.begin(store)

    reported = store.jobs.unread()
    _enroll_registered(store)
    _enroll_reported(store, reported)
    _follow_transcripts(store, reported)
    _find_transcripts(store)
    for branch in {project.worktree.branch(), *(job.branch for job in reported)}:
        _follow_renames(store, branch)
        topic_closing.detach_deleted_branch(store, branch)

    wanted = None if rebuilding else only
    behind = _read_sessions(store, _changed_sessions(store, reported, wanted), deadline)
    for job in {job.session: job for job in reported}.values():
        if job.event == "SessionEnd" and size_in(signature(job.transcript)) <= job.size + _LAST_RECORDS:
            store.topics.session_is_gone(job.session)
            store.flags.pass_notices_on(job.session)

    roots = {job.root for job in reported if only in (None, job.session)}
    if here:
        roots.add(project.worktree.root)
    if roots:
        topic_closing.look_for_merges(store)
    if rebuilding:
        _finish_rebuild(store, cause, behind)
    # With `only`, an agent's edit in a session that was not read would pass for the user's.
    if only is None and _has_notes_elsewhere(project.worktree):
        from handover.ingest import note_file

        with note_file.lock(project):
            note_file.take_in_elsewhere(store)
    write_outdated(store, cause, roots)
    return behind


def _has_notes_elsewhere(worktree: folders.Worktree) -> bool:
    if folders.other_roots(worktree):
        return True
    return bool(set(folders.notes_in_state(worktree)) - {folders.note_in_state(worktree)})


def _finish_rebuild(store: Store, cause: str, behind: Behind) -> None:
    """Once the transcripts are read: the rows that could be saved, the user's choices, and every worktree's note."""
    from handover.ingest import pulled_rebuild

    project = store.project
    is_last = project.writable and not behind.unfinished
    if is_last and database.damaged_file(project).exists():
        salvage.fill_in(store.db, database.damaged_file(project))
    replay(store)
    pulled_rebuild.finish(store)
    follow_all_renames(store)
    write_outdated(store, cause, git.worktree_roots(project.worktree))
    if is_last:
        with files.locked(project.state / "repair.lock"):
            if (unreadable := store.flags.get(database.REBUILDING)) is not None:
                database.end_rebuild(store.flags, project, unreadable, _rebuild_outcome(store))


def _rebuild_outcome(store: Store) -> str:
    sessions = filter(None, map(store.sessions.get, session_ids(store.project)))
    gone = [session for session in sessions if not signature(session.transcript)]
    lost = sum(store.topics.of_session(session.id) is None for session in gone)
    words = "The transcripts were read again, and your rules, edits and other choices were kept."
    if lost:
        words += f" The turns of {plural(lost, 'session')} with no transcript left are lost."
    return words


def _changed_sessions(store: Store, reported: list[Job], only: str | None) -> list[str]:
    """The sessions whose transcripts have moved, in the order in which they did: a later one may carry an earlier on.

    Of a backlog that may not be read in one go, the small ones come first, and then the newest.
    """
    watched = store.sessions.watched([job.session for job in reported])
    changed = []
    for name, path, seen in watched:
        if only in (None, name) and (now := signature(path)) not in (seen, ""):
            changed.append((time_in(now), name, size_in(now) - size_in(seen)))
    changed.sort(key=lambda entry: entry[0])
    unread = {name: size for _, name, size in changed}
    if sum(unread.values()) <= _LONG_BACKLOG or store.rebuilding:
        return list(unread)
    large = [name for name, size in unread.items() if size > _SMALL]
    return [*(name for name in unread if name not in large), *reversed(large)]


def _read_sessions(store: Store, sessions: list[str], deadline: float) -> Behind:
    behind = Behind()
    for name in sessions:
        try:
            if not read_session(store, name, deadline):
                behind.unfinished.add(name)
        except database.ERRORS:
            raise
        except Exception as error:  # One bad session must not cost the others.
            cause = str(error)
            if not isinstance(error, HandoverError | OSError):
                cause = f"{type(error).__name__}: {cause}"
            cause = store.project.cleaner(cause, 300)
            behind.errors[name] = cause
            with contextlib.suppress(OSError):
                log.trace(store.project.worktree.state, "error", f"session {name} cannot be read: {cause}")
    return behind


def _enroll_registered(store: Store) -> None:
    for name in session_ids(store.project) - set(store.sessions.ids()):
        if entry := session_entry(store.project, name):
            pointers = (entry.transcript, entry.root, entry.branch)
            store.sessions.enroll(Session(entry.session, entry.agent, *pointers, active=time.time()))


def _find_transcripts(store: Store) -> None:
    """For the sessions whose hooks named none, and those whose transcript grows only when it is asked for."""
    opened = [
        name
        for name, agent in store.flags.open_turns().items()
        if agent in agents.NAMES and agents.get(agent).is_indexed
    ]
    for session in filter(None, map(store.sessions.get, {*opened, *store.sessions.without_transcript()})):
        finder = agents.get(session.agent).finder
        with contextlib.suppress(HandoverError, OSError):
            found = finder.transcript_of(session.id) if finder else None
            if found and str(found) != session.transcript:
                store.sessions.change(session.id, transcript=str(found))
                journal.amend_session(store.project.worktree.state, session.id, transcript=str(found))
        if store.flags.opened_at(session.id) < time.time() - _LONGEST_TURN:
            store.flags.close_turn(session.id)


def _enroll_reported(store: Store, reported: list[Job]) -> None:
    """Have each reported session point where its latest hook pointed."""
    windows = {job.session: job.window for job in reported if job.window}
    for job in {job.session: job for job in reported}.values():
        session = store.sessions.get(job.session)
        if session is None:
            session = Session(job.session, job.agent, job.transcript, job.root, job.branch)
            store.sessions.enroll(session)
        if windows.get(job.session, session.window) != session.window:
            store.sessions.change(job.session, window=windows[job.session])
        if (session.transcript, session.root) != (job.transcript, job.root):
            _repoint(store, job.session, _successor(session.agent, job.session, job.transcript), job.root)
        # The client may have taken back a prompt, or given up, and left the transcript as it was.
        if job.event in ("Interrupt", "StopFailure"):
            store.sessions.change(job.session, seen="")


def _follow_transcripts(store: Store, reported: list[Job]) -> None:
    """A client can move or replace a session's file, and fire no hook."""
    active = {job.session for job in reported}
    for name, path, _ in store.sessions.watched(list(active)):
        if name not in active and os.path.exists(path):
            continue
        session = store.sessions.get(name)
        if session and (successor := _successor(session.agent, name, path)) != path:
            _repoint(store, name, successor, session.root)


def _successor(agent: str, session: str, transcript: str) -> str:
    if agent not in agents.NAMES:
        return transcript
    return str(agents.get(agent).successor(session, Path(transcript)) or transcript)


def _repoint(store: Store, session: str, transcript: str, root: str) -> None:
    store.sessions.change(session, transcript=transcript, root=root)
    entry = session_entry(store.project, session)
    if entry and (entry.transcript, entry.root) != (transcript, root):
        entry.transcript, entry.root = transcript, root
        write_session_entry(store.project, entry)


def _follow_renames(store: Store, branch: str) -> None:
    """Relabel what was noted under a name that this branch no longer has."""
    project = store.project
    former = git.former_names(project.worktree, branch) if project.worktree.git else []
    if branch == project.worktree.branch() != folders.NO_GIT:
        former.append(folders.NO_GIT)  # The folder was enabled before `git init`.
    for old in former:
        is_in_use = store.knows_branch(old) or any(job.branch == old for job in store.jobs.unread())
        if is_in_use and old not in git.branches(project.root)[0]:
            store.rename_branch(old, branch)
