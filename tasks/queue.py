"""The Huey instance and its tasks. Huey deletes a task when it starts it, so the job table stays the truth."""

import contextlib
import json
import logging
import threading
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from typing import Any

from huey import SqliteHuey
from huey.api import Task
from huey.exceptions import HueyException
from huey.registry import Message
from huey.serializer import Serializer

from handover.project import Project
from handover.store import database, inbox
from handover.store.handle import Store
from handover.tasks import agenda, log, reading

_UNDECODABLE = (HueyException, ValueError, KeyError, TypeError, OverflowError)
# Without a handler, what Huey logs of an undecodable row would land on the terminal of `flush`.
logging.getLogger("huey").addHandler(logging.NullHandler())


class JsonSerializer(Serializer):  # type: ignore[misc]
    """Huey's default is pickle, with which merely reading a planted row runs its code."""

    def _serialize(self, data: Any) -> bytes:
        fields = {"id": data.id, "name": data.name, "args": list(data.args), "kwargs": {}}
        return json.dumps({**fields, "eta": data.eta and data.eta.timestamp()}).encode()

    def _deserialize(self, data: bytes) -> Any:
        fields = json.loads(bytes(data))
        eta = datetime.fromtimestamp(fields["eta"]) if fields.get("eta") else None
        return Message(
            id=str(fields["id"]), name=fields["name"], eta=eta, args=tuple(fields["args"]), kwargs={}
        )


class Queue:
    """Each task opens the store for itself, so that it runs in any thread and sees the settings as they are."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # With `utc`, Huey stores times that are off by the time zone's offset.
        options = {"serializer": JsonSerializer(), "results": False, "timeout": 10, "utc": False}
        self.huey = SqliteHuey(inbox.QUEUE, filename=str(project.database), **options)
        # Errors in a row that no job could be charged with, such as a full disk.
        self.faults = 0
        self.broken = False
        # Set to end the model call that is under way.
        self.interrupt = threading.Event()

        def read(job: int | None = None) -> None:
            """Read a job's session, or with no job every session that has changed."""
            self._run(
                lambda store: reading.read(store, job), lambda store, why: reading.charge(store, job, why)
            )

        def tidy() -> None:
            """Take in spooled jobs, write outdated notes and judge compactions."""
            self._run(reading.tidy, lambda store, why: None)

        def summarize(summarizer: str = "", subject: str = "") -> None:
            from handover.tasks import calling

            self._run(lambda store: calling.call(store, summarizer, subject, self.interrupt), calling.recover)

        self.read, self.tidy, self.summarize = (self.huey.task()(task) for task in (read, tidy, summarize))

    def _run(self, task: Callable[[Store], None], mend: Callable[[Store, str], None]) -> None:
        project = Project(self.project.place)
        with Store(project, database.handle_for(project)) as store:
            try:
                task(store)
                self.faults = 0
            except Exception as error:
                self.faults += 1
                self.broken = database.is_corruption(error)
                message = f"{type(error).__name__}: {error}"
                log.record(project.state, "task_crashed", error=message)
                if not isinstance(error, database.ERRORS):
                    mend(store, project.cleaner(message, 500))

    def due(self) -> Iterator[Task]:
        """Take the queued tasks, and the scheduled ones whose time has come."""
        while self.huey.pending_count():
            with contextlib.suppress(*_UNDECODABLE):  # Its job is given a new task.
                if task := self.huey.dequeue():
                    yield task
        if self.huey.scheduled_count():
            yield from self.huey.read_schedule()

    def restore(self, wanted: list[agenda.Wanted], in_hand: Collection[Task]) -> None:
        """Queue or schedule whatever has no task in time: a delay, a retry, or what a kill left behind."""
        known = [*in_hand, *self.huey.pending(), *self.huey.scheduled()]
        for want in wanted:
            if not any(_serves(task, want) for task in known):
                self._add(want)

    def _add(self, want: agenda.Wanted) -> None:
        task = getattr(self, want.task).s(*want.args)
        if want.at <= datetime.now().timestamp():
            self.huey.enqueue(task)
        else:
            task.eta = datetime.fromtimestamp(want.at)
            self.huey.add_schedule(task)


def _serves(task: Task, want: agenda.Wanted) -> bool:
    in_time = task.eta is None or task.eta.timestamp() <= want.at + 0.001
    return bool(task.name == want.task and task.args == want.args and in_time)
