"""`flush`: work off the queue now."""

import math
from pathlib import Path

from msgspec import Struct

from handover.commands import access, save
from handover.model.job import Job
from handover.project import Project
from handover.store.store import Store
from handover.tasks import worker
from handover.tasks.flush import Flush, Progress
from handover.tasks.when_to_call_model import DueCall


class Flushed(Struct, frozen=True):
    done: int
    failed: list[Job]
    waiting: list[Job]
    next_call: DueCall | None
    # A worker in the background has taken over what is waiting.
    goes_on: bool
    written: list[Path]
    problems: list[str]

    @property
    def ok(self) -> bool:
        return not (self.failed or self.waiting or self.problems)


def flush(
    project: Project, progress: Progress, seconds: float = math.inf, makes_calls: bool = True
) -> Flushed:
    """Do all queued work in this process, and then write the notes, tracked ones too."""
    project.require_writable()
    with Store.open(project) as store:
        drained = Flush(store, progress, seconds, makes_calls).run()
        written = save.write(store)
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
