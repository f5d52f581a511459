"""The job table, which is the truth about the queue."""

import json
import time
from typing import Any

from peewee import SQL, fn

from handover.errors import HandoverError
from handover.project import Project
from handover.store import inbox
from handover.store.models import UNFINISHED, WAITING, Hold, Job, JobState, Session, Turn, db

UNSENT = SQL("digest != ''")


def take_spooled(project: Project) -> None:
    """Move the jobs that hooks could not store into the table. Their keys make a repeat harmless."""
    for path in sorted((project.state / inbox.SPOOL).glob("*.json")):
        try:
            fields = json.loads(path.read_bytes())
            Job.insert(**fields).on_conflict_ignore().execute()
        except FileNotFoundError:
            continue
        except (ValueError, TypeError, AttributeError):
            if project.writable:
                inbox.trace(project.place.state, "error", f"the spooled job {path.name} is damaged")
        if project.writable:
            path.unlink(missing_ok=True)


def has_spooled(project: Project) -> bool:
    return any((project.state / inbox.SPOOL).glob("*.json"))


def counts() -> dict[str, int]:
    found = dict(db.execute(Job.select(Job.state, fn.count(Job.id)).group_by(Job.state)))
    return {state.value: found.get(state, 0) for state in JobState}


def where(*conditions: Any) -> list[Job]:
    return list(Job.select().where(*conditions).order_by(Job.id))


def unread() -> list[Job]:
    return where(Job.state.in_(WAITING), ~Job.read)


def get(id: int) -> Job:
    job: Job | None = Job.get_or_none(Job.id == id) if 0 < id < 1 << 62 else None
    if job is None:
        raise HandoverError(f"There is no job {id}. `handover jobs` lists them.")
    return job


def add(session: Session, event: str) -> None:
    """A job that no hook delivered, for what a command or a session start has read."""
    pointers = {name: getattr(session, name) for name in ("agent", "transcript", "root", "branch", "commit")}
    key = f"{session.id}:{event}:{time.time_ns()}"
    Job.create(key=key, session=session.id, event=event, size=0, window=0, created=time.time(), **pointers)


def claim(job: Job) -> bool:
    """Give a job its session's unsent turns that no other job has, and tell whether it has any."""
    Turn.update(job=job.id).where(Turn.session == job.session, UNSENT, Turn.job.is_null()).execute()
    return bool(Turn.select().where(Turn.job == job.id).exists())


def hurry() -> None:
    """Make all waiting work due now, along with turns that no hook has reported. Usage limits still hold."""
    with db.atomic():
        unclaimed = Turn.select(Turn.session).where(UNSENT, Turn.job.is_null())
        waiting = Job.select(Job.session).where(Job.state.in_(WAITING), ~Job.read)
        for session in list(Session.select().where(Session.id.in_(unclaimed), Session.id.not_in(waiting))):
            add(session, "flush")
        Job.update(urgent=True, not_before=0).where(Job.state.in_(UNFINISHED)).execute()


def retry(id: int | None) -> list[int]:
    """Queue one job again, or all that failed or wait to be retried."""
    with db.atomic():
        chosen = where(Job.state.in_([JobState.FAILED, JobState.RETRYING])) if id is None else [get(id)]
        if chosen and chosen[0].state in (JobState.DONE, JobState.RUNNING):
            raise HandoverError(f"Job {id} is {chosen[0].state}, so there is nothing to retry.")
        ids = [job.id for job in chosen]
        for job in chosen:
            fresh = Job.update(state=JobState.PENDING, attempts=0, not_before=0, urgent=True)
            fresh.where(Job.id == job.id).execute()
        if ids:
            Hold.delete().execute()
    return ids
