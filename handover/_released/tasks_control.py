"""`handover.tasks.control`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from handover._released import _current, tasks_schedule
from handover._released.store_models import Job
from handover.pipeline import sync
from handover.project import Project
from handover.tasks import worker
from handover.tasks.foreground import Flush


@dataclass(frozen=True, slots=True)
class Flushed:
    done: int
    failed: list[Any]
    waiting: list[Any]
    due: tasks_schedule.Due | None


def consumer_pid(project: Project) -> int | None:
    return worker.pid(project)


def wake_if_due(project: Project) -> None:
    worker.wake_if_due(_current.store_of(project))


def refresh(project: Project, cause: str, seconds: float = math.inf) -> None:
    store = _current.connect(project)
    sync.catch_up(store, cause, seconds)
    worker.wake_if_due(store)


def flush(project: Project, progress: Callable[[dict[str, int]], None], seconds: float = math.inf) -> Flushed:
    store = _current.connect(project)
    sync.catch_up(store, "flush")
    drained = Flush(store, progress, seconds).run()
    failed, waiting = ([Job.get_by_id(job.id) for job in jobs] for jobs in (drained.failed, drained.waiting))
    return Flushed(drained.done, failed, waiting, tasks_schedule.as_due(drained.call))
