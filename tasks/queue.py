"""The Huey instance and its tasks. Huey deletes a task when it starts it, so the job table stays the truth."""

import contextlib
import json
import logging
import math
import threading
import time
from collections.abc import Callable, Collection, Iterator
from datetime import datetime
from typing import Any, TypeVar

from huey import SqliteHuey
from huey.api import Task
from huey.exceptions import HueyException
from huey.registry import Message
from huey.serializer import Serializer

from handover.host.json_decoder import decode_json
from handover.project import Project
from handover.store import database, inbox
from handover.store.store import Store
from handover.tasks import import_, log, schedule
from handover.tasks import read as tasks_read
from handover.tasks.read import charge, charge_session, unreported
from handover.tasks.schedule import ENCODE, FOLLOW, READ, RECALL, SUMMARIZE, SWEEP, TIDY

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
        # The store has chosen the journal mode that suits the folder.
        self.huey = SqliteHuey(inbox.QUEUE, filename=str(project.database), journal_mode=None, **options)
        # The error by which a task found the database corrupt.
        self.damage: Exception | None = None
        # Set to end the model call or the slice of vectors that is under way.
        self.interrupt = threading.Event()
        self._faults = dict.fromkeys((READ, SWEEP, FOLLOW, TIDY, SUMMARIZE, RECALL, ENCODE), 0)
        self._next_scheduled = 0.0

        def read(job: int | None = None) -> None:
            """Read a job's session, or with no job every session that has changed."""
            self._run(READ, tasks_read.read, job)

        def sweep() -> None:
            """Have the sessions followed that have changed, though no hook has said so."""
            for session in self._run(SWEEP, unreported) or ():
                self.follow(session)

        def follow(session: str) -> None:
            """Read such a session, one slice at a time."""
            if self._run(FOLLOW, tasks_read.follow, session):
                self.follow(session)

        def tidy() -> None:
            """Take in spooled jobs, write outdated notes and judge compactions."""
            self._run(TIDY, tasks_read.tidy)

        def summarize(summarizer: str = "", subject: str = "") -> None:
            """Make this call, or with no summarizer the one that is due first."""
            from handover.tasks.summarize import call

            self._run(SUMMARIZE, call, summarizer, subject, self.interrupt)

        def recall() -> None:
            """Read a slice of the earlier sessions that an import has left."""
            self._run(RECALL, import_.read_slice)

        def encode() -> None:
            """Make a slice of the vectors for search by meaning."""
            self._run(ENCODE, import_.make_vectors, self.interrupt)

        register = self.huey.task()
        self.read, self.sweep, self.follow = register(read), register(sweep), register(follow)
        self.tidy, self.summarize, self.recall = register(tidy), register(summarize), register(recall)
        self.encode = register(encode)

    @property
    def faults(self) -> int:
        """How often in a row one task has failed with no job to charge, as on a full disk."""
        return max(self._faults.values())

    @property
    def broken(self) -> bool:
        return self.damage is not None

    @property
    def failing(self) -> bool:
        """Whether trying again at once would only spin."""
        return self.broken or self.faults >= _MOST_FAULTS

    def _run(self, name: str, work: Callable[..., _Result], *args: Any) -> _Result | None:
        project = Project(self.project.worktree)
        with Store(project, database.handle_for(project)) as store:
            try:
                result = work(store, *args)
            except Exception as error:
                self._crashed(store, name, args, error)
                return None
        self._faults[name] = 0
        return result

    def _crashed(self, store: Store, name: str, args: tuple[Any, ...], error: Exception) -> None:
        message = f"{type(error).__name__}: {error}"
        if database.is_corruption(error):
            self.damage = error
        if isinstance(error, database.ERRORS) and name != SUMMARIZE:  # The transcript is not to blame.
            args = ()
        try:
            self.charge(store, name, args, message)
        finally:
            log.record(store.project.state, "task_crashed", task=name, error=message)

    def charge(self, store: Store, name: str, args: tuple[Any, ...], error: str) -> bool:
        """Count a failure against a task's jobs, whose retries are bounded, and tell whether it had any."""
        self._faults[name] += 1
        if charged := _charge_jobs(store, name, args, store.project.cleaner(error, 500)):
            self._faults[name] -= 1
        return charged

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

    def restore(self, wanted: list[schedule.Wanted], in_hand: Collection[Task]) -> None:
        """Queue or schedule whatever has no task in time: a delay, a retry, or what a kill left behind."""
        scheduled = self.huey.scheduled()
        self._next_scheduled = min(map(_time_of, scheduled), default=math.inf)
        known = [*in_hand, *self.huey.pending(), *scheduled]
        for want in wanted:
            if not any(_serves(task, want) for task in known):
                self._add(want)

    def clear_schedule(self) -> None:
        """Drop the tasks whose work was done early."""
        if self.huey.scheduled_count():
            self.huey.storage.flush_schedule()

    def _add(self, want: schedule.Wanted) -> None:
        task = getattr(self, want.task).s(*want.args)
        if want.at <= time.time():
            self.huey.enqueue(task)
        else:
            task.eta = datetime.fromtimestamp(want.at)
            self.huey.add_schedule(task)
            self._next_scheduled = min(self._next_scheduled, _time_of(task))


def _charge_jobs(store: Store, name: str, args: tuple[Any, ...], error: str) -> bool:
    if name == SUMMARIZE:
        from handover.tasks.summarize import recover

        return recover(store, error)
    if name == RECALL:
        return any(import_.fail(store, job, error) for job in store.jobs.imports(1))
    if not args or name == ENCODE:
        return False
    if name == FOLLOW:
        return charge_session(store, args[0], error)
    return charge(store, args[0], error)


def _time_of(task: Task) -> float:
    return float(task.eta.timestamp()) if task.eta else 0.0


def _serves(task: Task, want: schedule.Wanted) -> bool:
    return (task.name, task.args) == (want.task, want.args) and _time_of(task) <= want.at + 0.001
