"""`handover.tasks.facts`."""

from typing import Any

from handover._released._current import job_value, store_of
from handover.pipeline import sync
from handover.project import Project
from handover.tasks import reading


def run(project: Project) -> None:
    store = store_of(project)
    sync.catch_up(store, "turn", here=False)  # To the end, where a task reads one slice.
    reading.read(store, None)


def fail(project: Project, job: Any, error: str) -> None:
    reading.fail(store_of(project), job_value(job), error)
