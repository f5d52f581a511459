"""`handover.tasks.schedule`."""

from dataclasses import dataclass
from typing import Any

from handover._released._current import store_of
from handover._released.store_models import Run
from handover.project import Project
from handover.summarize.timing import PART_BYTES as PART_BYTES
from handover.tasks import agenda, retry
from handover.tasks.agenda import midnight as midnight


@dataclass(frozen=True, slots=True)
class Due:
    at: float
    summarizer: str
    jobs: tuple[int, ...]
    reason: str


def as_due(call: agenda.Call | None) -> Due | None:
    return Due(call.at, call.summarizer, call.jobs, call.reason) if call else None


def backoff(project: Project, attempts: int) -> float:
    return retry.RetryPolicy.of(project.settings).wait(attempts)


def retry_time(job: Any, now: float) -> float:
    return retry.due_at(job, now)


def runs_today(now: float) -> list[Any]:
    return list(Run.select().where(Run.started.between(midnight(now), midnight(now, 1))))


def next_call(project: Project, now: float) -> Due | None:
    return as_due(agenda.next_call(store_of(project), now))


def next_read(project: Project, now: float) -> float | None:
    return min((want.at for want in agenda.reads(store_of(project), now)), default=None)


def next_work(project: Project) -> float | None:
    return agenda.next_work(store_of(project))
