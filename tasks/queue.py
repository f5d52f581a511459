"""The Huey instance and its three tasks: read, summarize and import.

Huey deletes a task when it starts it, so the job table stays the truth.
"""

import contextlib
import json
import logging
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from functools import partial
from types import ModuleType
from typing import Any, TypeVar

from huey import SqliteHuey
from huey.api import Task
from huey.exceptions import HueyException
from huey.registry import Message
from huey.serializer import Serializer

from handover.host.json_decoder import decode_json
from handover.model.job import JobState
from handover.project import Project
from handover.store import database, inbox
from handover.store.store import Store
from handover.tasks import import_, log, read, schedule
from handover.tasks.schedule import IMPORT, READ, SUMMARIZE

_Result = TypeVar("_Result")
_MOST_FAULTS = 3
_UNDECODABLE = (HueyException, ValueError, KeyError, TypeError, OverflowError)
# Without a handler, what Huey logs of an undecodable row would land on the terminal of `flush`.
logging.getLogger("huey").addHandler(logging.NullHandler())


class JsonSerializer(Serializer):  # type: ignore[misc]
    """Huey's default is pickle, with which merely reading a planted row runs its code."""

    def _serialize(self, data: Any) -> bytes:
        fields = {"id": data.id, "name": data.name, "args": list(data.args), "kwargs": {}}
        return json.dumps({**fields, "eta": data.eta and data.eta.timestamp()}).encode()

    def _deserialize(self, data: bytes) -> Any:
        fields = decode_json(bytes(data))
        eta = None
        if fields.get("eta"):
            eta = datetime.fromtimestamp(fields["eta"])
        return Message(
            id=str(fields["id"]), name=fields["name"], eta=eta, args=tuple(fields["args"]), kwargs={}
        )


class Queue:
    """Each task opens the store for itself, so that it runs in any thread and sees the settings as they are."""

    def __init__(self, project: Project) -> None:
        self.project = project
        # With `utc`, Huey stores times that are off by the time zone's offset.
        options = {"serializer": JsonSerializer(), "results": False, "timeout": 10, "utc": False}
        # The store has chosen the journal mode that suits the folder.
        self.huey = SqliteHuey(inbox.QUEUE, filename=str(project.database), journal_mode=None, **options)
        # The error by which a task found the database corrupt.
        self.damage: Exception | None = None
        # Set to end the model call or the slice of vectors that is under way.
        self.interrupt = threading.Event()
        # How often in a row a task has failed with no job to charge, by its name and whether it had arguments.
        self._faults: Counter[tuple[str, bool]] = Counter()
        self._next_scheduled = 0.0
        self.tasks = {
            READ: self.huey.task(name=READ)(self._read),
            SUMMARIZE: self.huey.task(name=SUMMARIZE)(self._summarize),
            IMPORT: self.huey.task(name=IMPORT)(self._import),
        }

    def _read(self, *args: Any) -> None:
        for session in self._run(READ, read.run, args) or ():
            self.tasks[READ](session)

    def _summarize(self, *args: Any) -> None:
        self._run(SUMMARIZE, partial(_summarize().run, interrupt=self.interrupt), args)

    def _import(self, *args: Any) -> None:
        self._run(IMPORT, partial(import_.run, interrupt=self.interrupt), args)

    @property
    def failing(self) -> bool:
        """Whether trying again at once would only spin, as on a full disk."""
        return self.damage is not None or max(self._faults.values(), default=0) >= _MOST_FAULTS

    def _run(self, name: str, work: Callable[..., _Result], args: tuple[Any, ...]) -> _Result | None:
        project = Project(self.project.worktree)
        with Store(project, database.handle_for(project)) as store:
            try:
                result = work(store, *args)
            except Exception as error:
                message = f"{type(error).__name__}: {error}"
                if database.is_corruption(error):
                    self.damage = error
                try:
                    if name == READ and isinstance(error, database.ERRORS):  # The transcript is not to blame.
                        self._faults[name, bool(args)] += 1
                    else:
                        self.charge(store, name, args, message)
                finally:
                    log.record(store.project.state, "task_crashed", task=name, error=message)
                return None
        self._faults[name, bool(args)] = 0
        return result

    def charge(self, store: Store, name: str, args: tuple[Any, ...], error: str) -> bool:
        """Count a failure against a task's jobs, whose retries are bounded, and tell whether it had any."""
        self._faults[name, bool(args)] += 1  # Charging may fail too.
        error = store.project.cleaner(error, 500)
        if name == SUMMARIZE:
            charged = bool(_summarize().recover(store, error))
        elif name == IMPORT:
            charged = import_.charge(store, error, *args)
        else:
            charged = read.charge(store, error, *args[:1])
        if charged:
            self._faults[name, bool(args)] -= 1
        return charged

    def recover(self, store: Store) -> None:
        if store.jobs.in_state(JobState.RUNNING):
            _summarize().recover(store, "the worker was killed during the call")

    def due(self) -> Iterator[Task]:
        """Take the queued tasks, and the scheduled ones whose time has come."""
        while self.huey.pending_count():
            with contextlib.suppress(*_UNDECODABLE):  # Its job is given a new task.
                if task := self.huey.dequeue():
                    yield task
        if time.time() >= self._next_scheduled:  # Reading the schedule takes the write lock.
            self._next_scheduled = math.inf
            for task in self.huey.read_schedule():
                task.eta = None  # Huey would compare local times, which go back an hour in the fall.
                yield task

    def restore(self, wanted: list[schedule.Wanted], taken: Collection[Task]) -> None:
        """Queue or schedule whatever has no task in time: a delay, a retry, or what a kill left behind."""
        scheduled = self.huey.scheduled()
        self._next_scheduled = min(map(_time_of, scheduled), default=math.inf)
        known = [*taken, *self.huey.pending(), *scheduled]
        for want in wanted:
            same = (task for task in known if (task.name, task.args) == (want.task, want.args))
            if any(_time_of(task) <= want.at + 0.001 for task in same):
                continue
            task = self.tasks[want.task].s(*want.args)
            if want.at <= time.time():
                self.huey.enqueue(task)
            else:
                task.eta = datetime.fromtimestamp(want.at)
                self.huey.add_schedule(task)
                self._next_scheduled = min(self._next_scheduled, _time_of(task))

    def clear_schedule(self) -> None:
        """Drop the tasks whose work was done early."""
        if self.huey.scheduled_count():
            self.huey.storage.flush_schedule()


def _summarize() -> ModuleType:
    """Most turns make no call, and are spared the import of all that one needs."""
    from handover.tasks import summarize

    return summarize


def _time_of(task: Task) -> float:
    return float(task.eta.timestamp()) if task.eta else 0.0
