"""`retry`: queue failed jobs again."""

from handover.commands.jobs import require_job
from handover.errors import HandoverError
from handover.model.job import JobState
from handover.project import Project
from handover.store.store import Store
from handover.tasks import worker


def retry(project: Project, id: int | None) -> list[int]:
    """Queue one job again, or all that failed or wait to be retried. That also lifts the wait for a usage limit."""
    project.require_writable()
    with Store.open(project) as store:
        with store.transaction():
            if id is None:
                chosen = store.jobs.in_state(JobState.FAILED, JobState.RETRYING)
            else:
                chosen = [require_job(store, id)]
            for job in chosen:
                if job.state in (JobState.DONE, JobState.RUNNING):
                    raise HandoverError(f"Job {id} is {job.state}, so there is nothing to retry.")
                store.jobs.change(job.id, state=JobState.PENDING, attempts=0, not_before=0, urgent=True)
                store.calls.lift_holds()
        worker.wake_if_due(store)
        return [job.id for job in chosen]
