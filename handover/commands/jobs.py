"""`jobs`: what is in the queue."""

from msgspec import Struct

from handover.commands import access, flush
from handover.project import Project
from handover.store.rows import Job, Run


class Detail(Struct, frozen=True):
    job: Job
    run: Run | None


def jobs(project: Project, limit: int) -> list[Job]:
    with access.as_it_is(project) as store:
        return store.jobs.newest(limit)


def detail(project: Project, id: int) -> Detail:
    with access.as_it_is(project) as store:
        job = flush.require_job(store, id)
        return Detail(job, store.runs.get(job.run))
