"""The reading lane's work: read what the hooks reported, write the note, and hand the jobs on to the model."""

import time

from handover.compaction import context
from handover.ingest import catch_up
from handover.model.events import Ending
from handover.store import unread
from handover.store.rows import Job, JobState, Session
from handover.store.store import Store
from handover.tasks import log, schedule

# The transcript lags the hook. These say how long to keep looking for a turn's end, and for the
# end of a line that is half written.
_LAG_SECONDS, _LINE_SECONDS = 4.0, 15.0
# The pauses between those looks grow from the first to the second.
_LOOK_AGAIN, _LONGEST_PAUSE = 0.1, 0.5
# A long transcript is read in slices, so that other sessions and the deadline are not held up.
_SLICE_SECONDS = 2.0
_MID_TURN = ("PostToolUse", "PostCompact")
_TURN_ENDS = ("Stop", "StopFailure", "Interrupt")


def read(store: Store, id: int | None) -> None:
    # Jobs that arrive from here on may point past what is about to be read.
    reported = _unread_with(store, id)
    if id is not None and not reported:
        return
    behind = _read_slice(store, None if id is None else reported[0].session)
    for job in reported:
        if job.session in behind.errors:
            fail(store, job, behind.errors[job.session])
        elif job.session not in behind.unfinished:
            _settle(store, job)
    _judge_compactions(store)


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
    session = store.sessions.get(name) if name else None
    return session.cursor.offset if session else 0


def unreported(store: Store) -> list[str]:
    """The sessions with unread bytes and no job. They are only named, so that one that hangs holds up no other."""
    # A rebuild must have read the transcripts when it takes the notes back in.
    behind = (
        _read_slice(store, None) if store.rebuilding else catch_up.catch_up(store, "turn", -1, here=False)
    )
    return sorted(behind.unfinished - {job.session for job in store.jobs.unread()})


def follow(store: Store, session: str) -> bool:
    """Read a slice of a session, and tell whether more is left."""
    return session in _read_slice(store, session).unfinished


def tidy(store: Store) -> None:
    store.take_spooled()
    catch_up.write_outdated(store, "turn")
    _judge_compactions(store)


def charge(store: Store, id: int | None, error: str) -> bool:
    """Count a failed attempt against the jobs that a reading task was for, and tell whether there were any."""
    with store.transaction():
        jobs = _unread_with(store, id)
        for job in jobs:
            fail(store, job, error)
    return bool(jobs)


def charge_session(store: Store, name: str, error: str) -> bool:
    """A session that no hook has reported is given a job, which can say what went wrong."""
    with store.transaction():
        session = store.sessions.get(name)
        if session is None:
            return False
        store.jobs.add(session, "flush")
        return charge(store, store.jobs.newest(1)[0].id, error)


def _unread_with(store: Store, id: int | None) -> list[Job]:
    """The due, unread jobs of this job's session, or of every session."""
    now = time.time()
    due = [job for job in store.jobs.unread() if schedule.due_at(job, now) <= now + _LOOK_AGAIN]
    sessions = {job.session for job in due if id in (None, job.id)}
    return [job for job in due if job.session in sessions]


def _settle(store: Store, job: Job) -> None:
    session = store.sessions.get(job.session)
    if session is None or _has_arrived(store, job, session):
        _hand_on(store, job, session)
    else:
        pause = min(max((time.time() - job.created) / 4, _LOOK_AGAIN), _LONGEST_PAUSE)
        store.jobs.change(job.id, not_before=time.time() + pause)


def _has_arrived(store: Store, job: Job, session: Session) -> bool:
    age = abs(time.time() - job.created)
    if session.cursor.partial:
        return age > _LINE_SECONDS
    if age > _LAG_SECONDS:
        return True
    if job.event == "PostCompact":
        return store.audits.any_since(session.id, job.created - 2 * _LAG_SECONDS)
    return job.event not in _TURN_ENDS or _is_foreign(job, session) or _has_ended(job, session)


def _is_foreign(job: Job, session: Session) -> bool:
    """The transcript was looked at, and is in no format that we read."""
    return bool(session.seen) and not session.cursor.offset and job.size > 0


def _has_ended(job: Job, session: Session) -> bool:
    ending = session.progress.ending
    expected = ending != Ending.WORKING and (job.event == "Stop" or ending != Ending.ANSWERED)
    # An ending that an earlier job has accounted for is the previous turn's.
    return expected and (session.cursor.offset > session.settled or job.size < session.settled)


def _hand_on(store: Store, job: Job, session: Session | None) -> None:
    if session:
        _keep_records(store, job, session)
    gone = "" if unread.signature(job.transcript) else "the transcript is empty or gone"
    with store.transaction():
        if _was_read_meanwhile(store, job):
            return
        state = _end_turn(store, job, session)
        store.jobs.change(job.id, read=True, state=state, attempts=0, not_before=0, error=gone)
        if job.event == "SessionEnd":
            store.jobs.hurry_session(job.session)
    log.record(store.project.state, "job_read", job=job.id, agent=job.agent, hook=job.event, state=state)


def _was_read_meanwhile(store: Store, job: Job) -> bool:
    """A read that was given up as hung can still come back, after its retry."""
    current = store.jobs.get(job.id)
    return current is None or bool(current.read)


def _end_turn(store: Store, job: Job, session: Session | None) -> JobState:
    """Give the job its turns, and return the state that it is then in."""
    if job.event in _MID_TURN:
        return JobState.DONE
    if session:
        store.sessions.change(session.id, settled=session.cursor.offset)
    return JobState.PENDING if store.turns.claim(job) else JobState.DONE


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
    again = schedule.RetryPolicy.of(store.project.settings).after_failure(job.attempts + 1, time.time())
    message = store.project.cleaner(error, 500)
    store.jobs.change(
        job.id, state=again.state, attempts=again.attempts, not_before=again.not_before, error=message
    )
    log.record(store.project.state, "job_unreadable", job=job.id, state=again.state, error=message)
