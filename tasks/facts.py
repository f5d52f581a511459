"""The first task: read what the hooks reported, write the note, and hand the jobs on to the model."""

import json
import time
from dataclasses import asdict

from handover.compaction import audit, fill, records
from handover.events import Ending
from handover.pipeline import sync
from handover.project import Project
from handover.store import jobs, registry
from handover.store.models import WAITING, Audit, Job, JobState, Session, db
from handover.tasks import log, schedule

# The transcript lags the hook. These say how long to keep looking for a turn's end, and for the
# end of a line that is half written.
_LAG_SECONDS, _LINE_SECONDS = 4.0, 15.0
_LOOK_AGAIN = 0.1
_MID_TURN = ("PostToolUse", "PostCompact")


def run(project: Project) -> None:
    jobs.take_spooled(project)
    reported = jobs.unread()  # Jobs that arrive from here on may point past what is about to be read.
    errors = sync.catch_up(project, "turn", here=False)
    for job in reported:
        session = Session.get_or_none(Session.id == job.session)
        if schedule.retry_time(job, time.time()) > time.time() + _LOOK_AGAIN:
            continue
        if job.session in errors:
            fail(project, job, errors[job.session])
        elif session is None or _has_arrived(job, session):
            _hand_on(project, job, session)
        else:
            Job.update(not_before=time.time() + _LOOK_AGAIN).where(Job.id == job.id).execute()
    for row in Audit.select().where(~Audit.judged):
        boundary = audit.judged(audit.Boundary.from_json(json.loads(row.boundary)))
        Audit.update(boundary=json.dumps(asdict(boundary), ensure_ascii=False), judged=True).where(
            Audit.id == row.id
        ).execute()
        log.record(project.state, "compaction_audited", session=row.session, lost=len(boundary.lost))


def _has_arrived(job: Job, session: Session) -> bool:
    cursor, progress = json.loads(session.cursor), json.loads(session.progress)
    age = abs(time.time() - job.created)
    if cursor.get("partial"):
        return age > _LINE_SECONDS
    if job.event == "PostCompact" and age < _LAG_SECONDS:
        return bool(
            Audit.select()
            .where(Audit.session == session.id, Audit.at > job.created - 2 * _LAG_SECONDS)
            .exists()
        )
    if job.event not in ("Stop", "StopFailure", "Interrupt") or age > _LAG_SECONDS:
        return True
    ending = progress.get("ending", Ending.WORKING)
    expected = ending != Ending.WORKING and (job.event == "Stop" or ending != Ending.ANSWERED)
    foreign = bool(session.seen) and not cursor and job.size > 0
    # An ending that an earlier job has accounted for is the previous turn's.
    return foreign or (expected and (cursor["offset"] > session.settled or job.size < session.settled))


def _hand_on(project: Project, job: Job, session: Session | None) -> None:
    if session and (worktree := project.sibling(session.root)):
        try:
            if job.event == "SessionEnd":
                records.of_session(worktree, session)
            else:
                fill.watch(worktree, session, mid_turn=job.event == "PostToolUse")
        except OSError as error:  # A record or a checkpoint is not worth holding up the turn.
            log.record(project.state, "record_failed", job=job.id, error=str(error))
    gone = "" if registry.signature(job.transcript) else "the transcript is empty or gone"
    with db.atomic():
        waits = job.event not in _MID_TURN and jobs.claim(job)
        state = JobState.PENDING if waits else JobState.DONE
        Job.update(read=True, state=state, attempts=0, not_before=0, error=gone).where(
            Job.id == job.id
        ).execute()
        if session and job.event not in _MID_TURN:
            Session.update(settled=json.loads(session.cursor).get("offset", 0)).where(
                Session.id == session.id
            ).execute()
        if job.event == "SessionEnd":
            Job.update(urgent=True).where(Job.session == job.session, Job.state.in_(WAITING)).execute()
    log.record(project.state, "job_read", job=job.id, agent=job.agent, hook=job.event, state=state)


def fail(project: Project, job: Job, error: str) -> None:
    attempts = job.attempts + 1
    state = (
        JobState.FAILED if attempts >= project.settings.number("summarizer.attempts") else JobState.RETRYING
    )
    later = time.time() + schedule.backoff(project, attempts)
    message = project.cleaner(error, 500)
    Job.update(state=state, attempts=attempts, not_before=later, error=message).where(
        Job.id == job.id
    ).execute()
    log.record(project.state, "job_unreadable", job=job.id, state=state, error=message)
