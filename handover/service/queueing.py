"""Looking at the queue, and steering it."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from handover.errors import HandoverError
from handover.project import Project
from handover.service import access, notes
from handover.store.handle import Store
from handover.store.rows import Job, JobState, Run
from handover.tasks import worker
from handover.tasks.agenda import Call

if TYPE_CHECKING:
    from handover.tasks.foreground import Progress


class Flushed(Struct, frozen=True):
    done: int
    failed: list[Job]
    waiting: list[Job]
    next_call: Call | None
    # A consumer in the background has taken over what is waiting.
    goes_on: bool
    written: list[Path]
    problems: list[str]

    @property
    def ok(self) -> bool:
        return not (self.failed or self.waiting or self.problems)


class Detail(Struct, frozen=True):
    job: Job
    run: Run | None


def flush(
    project: Project, progress: "Progress", seconds: float = math.inf, makes_calls: bool = True
) -> Flushed:
    """Do all queued work in this process, and then write the notes, tracked ones too."""
    from handover.tasks.foreground import Flush

    project.require_writable()
    with Store.open(project) as store:
        drained = Flush(store, progress, seconds, makes_calls).run()
        written = notes.write(store)
        goes_on = worker.pid(project) is not None
        return Flushed(
            drained.done,
            drained.failed,
            drained.waiting,
            drained.call,
            goes_on,
            written,
            access.problems(store),
        )


def work(project: Project) -> bool:
    """Be the consumer until it is idle. Returns False if there is one already."""
    from handover.tasks import consumer

    project.require_writable()
    return consumer.run(project)


def jobs(project: Project, limit: int) -> list[Job]:
    with access.as_it_is(project) as store:
        return store.jobs.newest(limit)


def detail(project: Project, id: int) -> Detail:
    with access.as_it_is(project) as store:
        job = _job(store, id)
        return Detail(job, store.runs.get(job.run))


def retry(project: Project, id: int | None) -> list[int]:
    """Queue one job again, or all that failed or wait to be retried. That also lifts the wait for a usage limit."""
    project.require_writable()
    with Store.open(project) as store:
        ids = queue_again(store, id)
        worker.wake_if_due(store)
        return ids


def queue_again(store: Store, id: int | None) -> list[int]:
    with store.transaction():
        chosen = store.jobs.in_state(JobState.FAILED, JobState.RETRYING) if id is None else [_job(store, id)]
        for job in chosen:
            if job.state in (JobState.DONE, JobState.RUNNING):
                raise HandoverError(f"Job {id} is {job.state}, so there is nothing to retry.")
            store.jobs.change(job.id, state=JobState.PENDING, attempts=0, not_before=0, urgent=True)
            store.runs.lift_holds()
    return [job.id for job in chosen]


def _job(store: Store, id: int) -> Job:
    job = store.jobs.get(id)
    if job is None:
        raise HandoverError(f"There is no job {id}. `handover jobs` lists them.")
    return job
