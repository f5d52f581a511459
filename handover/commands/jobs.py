"""`jobs`: what is in the queue."""

from msgspec import Struct

from handover.commands import access
from handover.errors import HandoverError
from handover.model.job import Job
from handover.project import Project
from handover.store.rows import ModelCall
from handover.store.store import Store


class JobDetail(Struct, frozen=True):
    job: Job
    run: ModelCall | None


def jobs(project: Project, limit: int) -> list[Job]:
    with access.as_it_is(project) as store:
        return store.jobs.newest(limit)


def job_detail(project: Project, id: int) -> JobDetail:
    with access.as_it_is(project) as store:
        job = require_job(store, id)
        return JobDetail(job, store.calls.get(job.run))


def require_job(store: Store, id: int) -> Job:
    job = store.jobs.get(id)
    if job is None:
        raise HandoverError(f"There is no job {id}. `handover jobs` lists them.")
    return job
