"""The Huey instance. Its tasks are tickets: the job table is the truth, and a lost ticket is made again."""

import json
import threading
from collections.abc import Callable
from typing import Any

from huey import SqliteHuey
from huey.registry import Message
from huey.serializer import Serializer

from handover.project import Project
from handover.store import database, inbox, jobs
from handover.store.models import db
from handover.tasks import facts, log


class JsonSerializer(Serializer):  # type: ignore[misc]
    """Huey's default is pickle, with which merely reading a planted row runs its code."""

    def _serialize(self, data: Any) -> bytes:
        return json.dumps({"id": data.id, "name": data.name, "args": [], "kwargs": {}}).encode()

    def _deserialize(self, data: bytes) -> Any:
        ticket = json.loads(bytes(data))
        return Message(id=str(ticket["id"]), name=ticket["name"], args=(), kwargs={})


class Queue:
    """Two kinds of task, each of which runs once at a time, so facts never wait behind a model call."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.huey = SqliteHuey(
            inbox.QUEUE,
            filename=str(project.database),
            serializer=JsonSerializer(),
            results=False,
            timeout=10,
        )
        self.reading, self.calling = threading.Lock(), threading.Lock()
        # Errors in a row that no job could be charged with, such as a full disk.
        self.faults = 0
        self.broken = False

        def read() -> None:
            self._run(self.reading, facts.run, self._fail_unread)

        def summarize() -> None:
            from handover.tasks import model

            self._run(self.calling, model.run, model.recover)

        self.read, self.summarize = self.huey.task()(read), self.huey.task()(summarize)

    def _run(
        self, turn: threading.Lock, task: Callable[[Project], None], mend: Callable[[Project, str], None]
    ) -> None:
        if not turn.acquire(blocking=False):
            return  # The running task covers this ticket, or the idle check will make another.
        try:
            project = Project(self.project.place)  # Settings and templates are read afresh.
            try:
                task(project)
                self.faults = 0 if task is facts.run else self.faults
            except Exception as error:
                self.faults += 1
                self.broken = database.is_corruption(error)
                message = f"{type(error).__name__}: {error}"
                log.record(project.state, "task_crashed", task=task.__module__, error=message)
                if not isinstance(error, database.ERRORS):
                    mend(project, project.cleaner(message, 500))
        finally:
            turn.release()

    @staticmethod
    def _fail_unread(project: Project, error: str) -> None:
        with db.atomic():
            for job in jobs.unread():
                facts.fail(project, job, error)
