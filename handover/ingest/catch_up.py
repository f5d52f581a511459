"""Catching up: from hook deliveries and transcripts to the ledger, and from there to the notes."""

import contextlib
import math
import os
import time
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct

from handover import agents
from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import files, folders, git, journal, log
from handover.ingest import notices, quota, topics
from handover.ingest import transcript as ingest_transcript
from handover.ingest.transcript import Batch, changed_files
from handover.ingest.turns import TurnWriter
from handover.project import BRANCH_NOTES, location
from handover.project.quota import account_of_session
from handover.store import database
from handover.store.journal import read_sessions, session_ids, size_in, time_in, write_session
from handover.store.profile import content_mark
from handover.store.rows import Job, Session
from handover.store.store import Store
from handover.store.unread import signature
from handover.text import plural

# In bytes: what may not be read in one go, a session that is read in no time, and what a client writes as it exits.
_LONG_BACKLOG, _SMALL, _LAST_RECORDS = 8_000_000, 1_000_000, 2000
_LONGEST_TURN = 6 * 3600

_LAG_SECONDS = 0.3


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


def _catch_up(store: Store, cause: str, deadline: float, here: bool, only: str | None) -> Behind:
    project, rebuilding = store.project, store.rebuilding
    store.take_spooled()
    _finish_erasure(store)
    with contextlib.suppress(OSError):
        location.keep_current(project.worktree)
    reported = store.jobs.unread()
    _enroll_registered(store)
    _enroll_reported(store, reported)
    _follow_transcripts(store, reported)
    _find_transcripts(store)
    for branch in {project.worktree.branch(), *(job.branch for job in reported)}:
        _follow_renames(store, branch)
        topics.part_from_namesake(store, branch)
    behind = _read(store, _changed(store, reported, None if rebuilding else only), deadline)
    for job in {job.session: job for job in reported}.values():
        if job.event == "SessionEnd" and size_in(signature(job.transcript)) <= job.size + _LAST_RECORDS:
            store.topics.session_is_gone(job.session)
    roots = {job.root for job in reported if only in (None, job.session)}
    if here:
        roots.add(project.worktree.root)
    if roots:
        topics.look_for_merges(store)
    if rebuilding:
        _finish_rebuild(store, cause, behind)
    if only is None:  # Or an agent's edit, in a session that was not read, would pass for the user's.
        _take_in_elsewhere(store)
    write_outdated(store, cause, roots)
    return behind


def _finish_erasure(store: Store) -> None:
    if (store.project.state / folders.ERASING).exists() and store.project.writable:
        from handover.ingest import forget

        forget.finish(store)


def _take_in_elsewhere(store: Store) -> None:
    worktree = store.project.worktree
    if folders.other_roots(worktree) or set(folders.notes_in_state(worktree)) - {
        folders.note_in_state(worktree)
    }:
        from handover.ingest import note_file

        with note_file.lock(store.project):
            note_file.take_in_elsewhere(store)


def may_be_edited(store: Store) -> bool:
    project = store.project
    if (project.root / BRANCH_NOTES).is_dir():
        return True
    if project.note_path != project.note_in_tree and (
        project.wants_note_in_tree or project.note_in_tree.exists()
    ):
        return True  # What keeps it out of the tree may be gone, or a copy may have come back.
    try:
        data = files.read_bytes(project.note_path, files.TEXT_LIMIT)
    except (OSError, HandoverError):
        return True
    return store.worktrees.file(project.note_path).seen != content_mark(data)


def is_written(store: Store, text: str, problem: str) -> bool:
    """Whether this worktree's note was last written with just this text, and with no other problem."""
    project = store.project
    has_text = store.worktrees.file(project.note_path).seen == content_mark(text.encode())
    return has_text and store.worktrees.get(project.worktree.root).error == problem


def _finish_rebuild(store: Store, cause: str, behind: Behind) -> None:
    """Once the transcripts are read: the rows that could be saved, the user's choices, and every worktree's note."""
    from handover.store import salvage
    from handover.store.journal import replay

    project = store.project
    is_last = project.writable and not behind.unfinished
    if is_last and database.damaged_file(project).exists():
        salvage.fill_in(store.db, database.damaged_file(project))
    replay(store)
    follow_all_renames(store)
    write_outdated(store, cause, git.worktree_roots(project.worktree))
    if is_last:
        with files.locked(project.state / "repair.lock"):
            if (unreadable := store.flags.get(database.REBUILDING)) is not None:
                database.end_rebuild(store.flags, project, unreadable, _outcome(store))


def _outcome(store: Store) -> str:
    sessions = filter(None, map(store.sessions.get, session_ids(store.project)))
    gone = [session for session in sessions if not signature(session.transcript)]
    lost = sum(store.topics.of_session(session.id) is None for session in gone)
    words = "The transcripts were read again, and your rules, edits and other choices were kept."
    if lost:
        words += f" The turns of {plural(lost, 'session')} with no transcript left are lost."
    return words


def _changed(store: Store, reported: list[Job], only: str | None) -> list[str]:
    """The sessions whose transcripts have moved, in the order in which they did: a later one may carry an earlier on.

    Of a backlog that may not be read in one go, the small ones come first, and then the newest.
    """
    watched = store.sessions.watched([job.session for job in reported])
    found = [(signature(path), seen, name) for name, path, seen in watched if only in (None, name)]
    changed = sorted(
        (entry for entry in found if entry[0] not in (entry[1], "")),
        key=lambda entry: time_in(entry[0]),
    )
    unread = {name: size_in(now) - size_in(seen) for now, seen, name in changed}
    if sum(unread.values()) <= _LONG_BACKLOG or store.rebuilding:
        return list(unread)
    large = [name for name, size in unread.items() if size > _SMALL]
    return [*(name for name in unread if name not in large), *reversed(large)]


def _read(store: Store, sessions: list[str], deadline: float) -> Behind:
    behind = Behind()
    for name in sessions:
        # Most session starts have nothing to read, and are spared this.

        try:
            if not read_session(store, name, deadline):
                behind.unfinished.add(name)
        except database.ERRORS:
            raise
        except Exception as error:  # One bad session must not cost the others.
            behind.errors[name] = _reported(store, name, error)
    return behind


def _reported(store: Store, session: str, error: Exception) -> str:
    cause = str(error) if isinstance(error, HandoverError | OSError) else f"{type(error).__name__}: {error}"
    cause = store.project.cleaner(cause, 300)
    with contextlib.suppress(OSError):
        log.trace(store.project.worktree.state, "error", f"session {session} cannot be read: {cause}")
    return cause


def write_outdated(store: Store, cause: str, also: Iterable[str] = ()) -> None:
    """Write the notes that lag behind the ledger, and those of some more worktrees."""
    for root in sorted({*store.worktrees.outdated(), *also}):
        from handover.ingest import note_file  # A search often finds none, and is spared this.

        if worktree := store.worktree(root):
            note_file.publish(worktree, cause)
        else:
            store.worktrees.remove(root)


def _enroll_registered(store: Store) -> None:
    for name in session_ids(store.project) - set(store.sessions.ids()):
        if entry := read_sessions(store.project, name):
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
            if (found := finder and finder.transcript_of(session.id)) and str(found) != session.transcript:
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
        if job.event == "Interrupt":  # It may have taken back a prompt, and left the transcript as it was.
            store.sessions.change(job.session, seen="")


def _follow_transcripts(store: Store, reported: list[Job]) -> None:
    """A client can move or replace a session's file, and fire no hook."""
    active = {job.session for job in reported}
    for name, path, _ in store.sessions.watched(list(active)):
        session = store.sessions.get(name) if name in active or not os.path.exists(path) else None
        if session and (successor := _successor(session.agent, name, path)) != path:
            _repoint(store, name, successor, session.root)


def _successor(agent: str, session: str, transcript: str) -> str:
    found = agents.get(agent).successor(session, Path(transcript)) if agent in agents.NAMES else None
    return str(found or transcript)


def _repoint(store: Store, session: str, transcript: str, root: str) -> None:
    store.sessions.change(session, transcript=transcript, root=root)
    entry = read_sessions(store.project, session)
    if entry and (entry.transcript, entry.root) != (transcript, root):
        entry.transcript, entry.root = transcript, root
        write_session(store.project, entry)


def follow_all_renames(store: Store) -> None:
    """Also for branches that are not checked out, which costs a question to git."""
    for branch in git.branches(store.project.root)[0]:
        _follow_renames(store, branch)


def _follow_renames(store: Store, branch: str) -> None:
    """Relabel what was noted under a name that this branch no longer has."""
    project = store.project
    former = git.former_names(project.worktree, branch) if project.worktree.git else []
    if branch == project.worktree.branch() != folders.NO_GIT:
        former.append(folders.NO_GIT)  # The folder was enabled before `git init`.
    for old in former:
        if _is_in_use(store, old) and old not in git.branches(project.root)[0]:
            store.rename_branch(old, branch)


def _is_in_use(store: Store, branch: str) -> bool:
    return store.knows_branch(branch) or any(job.branch == branch for job in store.jobs.unread())


# MERGED: Reading a registered session's new bytes into the ledger. Any process may do it at any time.


def read_session(store: Store, name: str, deadline: float = math.inf) -> bool:
    """Read a session until the monotonic `deadline`, and tell whether its end was reached."""
    while time.monotonic() <= deadline:
        if (session := store.sessions.get(name)) is None:
            return True
        seen = signature(session.transcript)
        _report_damage(store, session)
        agent = transcript.identify(Path(session.transcript)) if seen else None
        if agent is None:  # Another client's format, or a file that has only begun.
            store.sessions.change(name, seen=seen)
            return True
        if _read_batch(store.worktree(session.root) or store, session, agent, seen):
            return True
    return False


def _read_batch(store: Store, session: Session, agent: Agent, seen: str) -> bool:
    """Storing a batch's items and moving the offset are one transaction. Returns whether it was the last."""
    project = store.project
    entry = read_sessions(project, session.id)
    jobs, interrupted = (
        store.jobs.beyond(session.id, session.cursor.offset),
        store.jobs.interrupted(session.id),
    )
    # What the agent had begun to say may reach the transcript just after the hook.
    time.sleep(min(max(interrupted + _LAG_SECONDS - time.time(), 0), _LAG_SECONDS))
    batch = ingest_transcript.batch(project, session, agent, entry, jobs, interrupted)
    changed = changed_files(project) if batch.last and not store.rebuilding else {}
    with store.transaction():
        current = store.sessions.get(session.id)
        if current is None or current.cursor != session.cursor:  # Another process has read these bytes.
            return False
        TurnWriter(store, current, agent, entry).record(batch, changed, seen)
    if batch.last and batch.passages and (read := store.sessions.get(session.id)):
        topics.part_from_namesake(store, read.branch)
    _follow_quota(store, session, agent, batch)
    return batch.last


def _follow_quota(store: Store, session: Session, agent: Agent, batch: Batch) -> None:
    def warn(warning: str) -> None:
        notices.tell(store, session.id, warning)
        store.jobs.hurry_session(session.id)

    signs = quota.Signs.among(passage.event for passage in batch.passages)
    if signs == quota.Signs():
        return
    if account := account_of_session(agent, session.transcript, session.id, store.account_of(session.id)):
        quota.learn(agent, session.transcript, signs, warn if batch.last else None, account)


def _report_damage(store: Store, session: Session) -> None:
    if not session.cursor.offset and store.project.writable and store.sessions.damaged(session.id):
        log.trace(
            store.project.worktree.state, "error", f"the stored state of session {session.id} was damaged"
        )
