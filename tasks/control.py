"""Looking at the queue and steering it from a command."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from handover.host import places
from handover.pipeline import sync
from handover.project import Project
from handover.store import database, inbox, jobs
from handover.store.models import UNFINISHED, Job, JobState
from handover.tasks import schedule

_MOST_STARTS = 5


@dataclass(frozen=True, slots=True)
class Flushed:
    done: int
    failed: list[Job]
    waiting: list[Job]
    due: schedule.Due | None


def consumer_pid(project: Project) -> int | None:
    """Read the pid, and never probe the lock: a hook that met the probe would start no consumer."""
    signed = places.read_small(project.place.file(inbox.LOCK))
    if not signed.isdigit():
        return None
    import psutil

    try:
        words = psutil.Process(int(signed)).cmdline()
    except psutil.Error:
        return None
    return int(signed) if "handover.tasks" in words or "worker" in words else None


def wake_if_due(project: Project) -> None:
    if project.writable and (due := schedule.next_work(project)) is not None and due <= time.time():
        inbox.wake(project.place)


def refresh(project: Project, cause: str, seconds: float = float("inf")) -> None:
    """What a command does before it reads the ledger: catch up, and resume work that is due."""
    database.connect(project)
    sync.catch_up(project, cause, seconds)
    wake_if_due(project)


def flush(
    project: Project, progress: Callable[[dict[str, int]], None], seconds: float = float("inf")
) -> Flushed:
    """Make everything due and watch until it is done, has failed or has to wait.

    The work stays with the one consumer, whether it was running or is started here, so leaving
    early loses nothing.
    """
    database.connect(project)
    sync.catch_up(project, "flush")
    jobs.hurry()
    watched = [job.id for job in jobs.where(Job.state.in_(UNFINISHED))]
    deadline, starts, last = time.monotonic() + seconds, 0, None
    while time.monotonic() < deadline and starts <= _MOST_STARTS:
        if (counts := jobs.counts()) != last:
            progress(last := counts)
            starts = 0
        due = schedule.next_work(project)
        if due is None or due > time.time() + 1:
            break
        starts += inbox.start_consumer(project.place)
        time.sleep(0.05)
    if schedule.next_work(project) is None:  # Leave no process behind when nothing is left.
        leaving = time.monotonic() + 5
        while consumer_pid(project) and time.monotonic() < min(leaving, deadline):
            time.sleep(0.02)
    done = Job.select().where(Job.id >= min(watched), Job.state == JobState.DONE) if watched else []
    count = len({job.id for job in done} & set(watched))
    unfinished = jobs.where(Job.state.in_(UNFINISHED))
    return Flushed(
        count, jobs.where(Job.state == JobState.FAILED), unfinished, schedule.next_call(project, time.time())
    )
