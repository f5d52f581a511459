"""The task `read`: read what the hooks reported, write the note, and hand the jobs on to the model."""

import time

from handover.compaction import context
from handover.ingest import catch_up
from handover.model.events import Ending
from handover.model.job import Job, JobState
from handover.store import unread
from handover.store.rows import Session
from handover.store.store import Store
from handover.tasks import log, resume_at_reset, retry

# The transcript lags the hook. These say how long to keep looking for a turn's end, and for the
# end of a line that is half written.
_LAG_SECONDS, _LINE_SECONDS = 4.0, 15.0
# The pauses between those looks grow from the first to the second.
_LOOK_AGAIN, _LONGEST_PAUSE = 0.1, 0.5
# A long transcript is read in slices, so that other sessions and the deadline are not held up.
_SLICE_SECONDS = 2.0
_MID_TURN = ("PostToolUse", "PostCompact")
_TURN_ENDS = ("Stop", "StopFailure", "Interrupt")


def run(store: Store, target: int | str | None = None, find_unreported: bool = False) -> list[str]:
    """Read a slice of a session, named by a job's id or by its own. Returns the sessions that need a task next.

    With no target, take in spooled jobs and write outdated notes; or find the sessions that have changed though no
    hook has said so. Those are only named, so that one that hangs holds up no other.
    """
    if isinstance(target, str):
        return list(_read_slice(store, target).unfinished & {target})
    if find_unreported:
        if store.rebuilding:  # It must have read the transcripts when it takes the notes back in.
            behind = _read_slice(store, None)
        else:
            behind = catch_up.catch_up(store, "turn", -1, here=False)
        return sorted(behind.unfinished - {job.session for job in store.jobs.unread()})

    if target is None:
        store.take_spooled()
        catch_up.write_outdated(store, "turn")
    # Jobs that arrive from here on may point past what is about to be read.
    elif reported := _unread_with(store, target):
        behind = _read_slice(store, reported[0].session)
        for job in reported:
            if job.session in behind.errors:
                fail(store, job, behind.errors[job.session])
            elif job.session not in behind.unfinished:
                _settle(store, job)
    else:
        return []
    _judge_compactions(store)
    return []


def _read_slice(store: Store, session: str | None) -> catch_up.Behind:
    """A slice that is over before any reading has begun is made longer, or it would repeat for ever."""
    seconds = min(_SLICE_SECONDS, store.project.settings.reading.timeout / 4)
    start = _offset(store, session)
    while True:
        behind = catch_up.catch_up(store, "turn", seconds, here=False, only=session)
        if session not in behind.unfinished or _offset(store, session) != start:
            return behind
        seconds *= 2


def _offset(store: Store, name: str | None) -> int:
    session = name and store.sessions.get(name)
    return session.cursor.offset if session else 0


def charge(store: Store, error: str, target: int | str | None = None) -> bool:
    """Count a failed attempt against the jobs that a task was for, and tell whether there were any."""
    if target is None:
        return False
    with store.transaction():
        if isinstance(target, str):  # It is given a job, which can say what went wrong.
            session = store.sessions.get(target)
            if session is None:
                return False
            store.jobs.add(session, "flush")
            target = store.jobs.newest(1)[0].id
        jobs = _unread_with(store, target)
        for job in jobs:
            fail(store, job, error)
    return bool(jobs)


def _unread_with(store: Store, id: int) -> list[Job]:
    """The due, unread jobs of this job's session."""
    now = time.time()
    due = [job for job in store.jobs.unread() if retry.due_at(job, now) <= now + _LOOK_AGAIN]
    sessions = {job.session for job in due if job.id == id}
    return [job for job in due if job.session in sessions]


def _settle(store: Store, job: Job) -> None:
    """Hand a job that was read on to the model, or have it looked at again."""
    session = store.sessions.get(job.session)
    if session and not _has_arrived(store, job, session):
        pause = min(max((time.time() - job.created) / 4, _LOOK_AGAIN), _LONGEST_PAUSE)
        store.jobs.change(job.id, not_before=time.time() + pause)
        return
    if session:
        _keep_records(store, job, session)
        resume_at_reset.start_waiting(store, session)
    gone = "" if unread.signature(job.transcript) else "the transcript is empty or gone"
    with store.transaction():
        if _was_read_meanwhile(store, job):
            return
        state = JobState.DONE
        if job.event not in _MID_TURN:
            if session:
                store.sessions.change(session.id, settled=session.cursor.offset)
            if store.turns.claim(job):
                state = JobState.PENDING
        store.jobs.change(job.id, read=True, state=state, attempts=0, not_before=0, error=gone)
        if job.event == "SessionEnd":
            store.jobs.make_session_urgent(job.session)
    log.record(store.project.state, "job_read", job=job.id, agent=job.agent, hook=job.event, state=state)


def _has_arrived(store: Store, job: Job, session: Session) -> bool:
    age = abs(time.time() - job.created)
    if session.cursor.partial:
        return age > _LINE_SECONDS
    if age > _LAG_SECONDS:
        return True
    if job.event == "PostCompact":
        return store.audits.any_since(session.id, job.created - 2 * _LAG_SECONDS)
    is_in_unknown_format = session.seen and not session.cursor.offset and job.size > 0
    if job.event not in _TURN_ENDS or is_in_unknown_format:
        return True
    ending = session.progress.ending
    expected = ending != Ending.WORKING and (job.event == "Stop" or ending != Ending.ANSWERED)
    # An ending that an earlier job has accounted for is the previous turn's.
    return expected and (session.cursor.offset > session.settled or job.size < session.settled)


def _was_read_meanwhile(store: Store, job: Job) -> bool:
    """A read that was given up as hung can still come back, after its retry."""
    current = store.jobs.get(job.id)
    return current is None or bool(current.read)


def _keep_records(store: Store, job: Job, session: Session) -> None:
    worktree = store.worktree(session.root)
    if worktree is None:
        return
    try:
        if job.event == "SessionEnd":
            from handover.compaction import records

            records.of_stored_session(worktree, session, "sessionend")
        else:
            context.watch(worktree, session, mid_turn=job.event == "PostToolUse")
    except OSError as error:  # A record or a checkpoint is not worth holding up the turn.
        log.record(store.project.state, "record_failed", job=job.id, error=str(error))


def _judge_compactions(store: Store) -> None:
    for row in store.audits.unjudged():
        from handover.compaction import audit

        boundary = audit.judged(audit.Boundary.restored(row.boundary))
        store.audits.judge(row.id, boundary.stored())
        log.record(store.project.state, "compaction_audited", session=row.session, lost=len(boundary.lost))


def fail(store: Store, job: Job, error: str) -> None:
    if _was_read_meanwhile(store, job):
        return
    again = retry.RetryPolicy.of(store.project.settings).after_failure(job.attempts + 1, time.time())
    message = store.project.cleaner(error, 500)
    store.jobs.change(
        job.id, state=again.state, attempts=again.attempts, not_before=again.not_before, error=message
    )
    log.record(store.project.state, "job_unreadable", job=job.id, state=again.state, error=message)
