"""The consumer: one for each project, started on demand, gone when idle."""

import contextlib
import math
import os
import threading
import time
from typing import Any

from huey.consumer import Consumer, Worker

from handover.errors import HandoverError
from handover.host import system
from handover.project import Project
from handover.store import database, inbox, upkeep
from handover.store.models import Job, JobState, db
from handover.tasks import log, schedule
from handover.tasks.queue import Queue

_POLL = 0.05
# Work that is due later than this, beyond a quiet spell, is left to the next hook or command.
_LINGER = 65
_MOST_FAULTS = 3
_FACTS_FIRST = 1.0


class Dispatcher:
    """What an idle worker does: make a ticket for work that is due, or stop the consumer."""

    def __init__(self, queue: Queue, identity: int) -> None:
        self.queue = queue
        self.identity = identity
        self.idle = False
        self._lock = threading.Lock()
        self._next = 0.0
        self._deferred = math.inf

    def tick(self, stop: threading.Event) -> None:
        with self._lock:
            try:
                ticketed = self._dispatch(stop)
            except (*database.ERRORS, OSError) as error:
                log.record(self.queue.project.state, "consumer_stopped", error=str(error))
                self.queue.broken = database.is_corruption(error)
                stop.set()
                return
        if not ticketed:
            stop.wait(_POLL)

    def _dispatch(self, stop: threading.Event) -> bool:
        queue, now = self.queue, time.time()
        if queue.broken or queue.faults >= _MOST_FAULTS or _identity(queue.project) != self.identity:
            self.idle = _identity(queue.project) != self.identity  # A new database needs a new consumer.
            stop.set()
            return False
        if now < self._next < now + 2 and not queue.faults:
            return False
        project = Project(queue.project.place)
        busy = queue.reading.locked() or queue.calling.locked()
        read = None if queue.reading.locked() else schedule.next_read(project, now)
        call = None if queue.calling.locked() else schedule.next_call(project, now)
        call_at, read_at = call.at if call else math.inf, math.inf if read is None else read
        # Facts go first, so that the call takes along the turns that they bring; but not for ever.
        self._deferred = min(self._deferred, now) if call_at <= now else math.inf
        if call_at <= now and (now - self._deferred > _FACTS_FIRST or (read_at > now + 1 and not busy)):
            queue.summarize()
        elif read_at <= now:
            queue.read()
        else:
            soonest, quiet = min(read_at, call_at), call is not None and call.reason == "quiet"
            patience = _LINGER + (project.settings.number("summarizer.quiet_seconds") if quiet else 0)
            if not busy and soonest > now + patience and not queue.huey.pending_count():
                self.idle = True
                stop.set()
            self._next = min(soonest, now + (0.1 if busy else 0.25))
            return False
        self._next = now + _POLL
        return True


def _identity(project: Project) -> int:
    """Which file the database is, or 0 if it was deleted or moved away with its project."""
    try:
        return project.database.stat().st_ino
    except OSError:
        return 0


def _serve(project: Project) -> bool:
    """Work until nothing is due. Returns False after a signal, or faults that did not pass."""
    database.connect(project)
    if Job.select().where(Job.state == JobState.RUNNING).exists():
        from handover.tasks import model

        model.recover(project, "the consumer was killed during the call")
    queue = Queue(project)
    dispatcher = Dispatcher(queue, _identity(project))

    class DispatchingWorker(Worker):  # type: ignore[misc]
        def sleep(self) -> None:
            dispatcher.tick(self.stop_flag)

        def shutdown(self) -> None:
            db.close()

    class TwoThreads(Consumer):  # type: ignore[misc]
        worker_class = DispatchingWorker

        def _set_signal_handlers(self) -> None:
            """A signal ends the process at once. The queue is built to survive exactly that."""

    consumer: Any = TwoThreads(
        queue.huey, workers=2, periodic=False, check_worker_health=False, scheduler_interval=60
    )
    consumer.run()
    for _, thread in consumer.worker_threads:
        thread.join(30 if dispatcher.idle else 1)
    queue.huey.storage.close()
    if queue.broken:
        database.set_aside(project, "the consumer found it damaged")
        return True
    return dispatcher.idle


def run(project: Project, lock: int | None = None) -> bool:
    """Be the consumer, with the lock that was handed over or else a new one. Returns whether it ran."""
    lock = system.try_lock(project.place.file(inbox.LOCK)) if lock is None else lock
    if lock is None:
        return False
    os.set_inheritable(lock, False)
    inbox.sign_lock(lock, os.getpid())
    wake_at = project.state / inbox.WAKE_AT
    idle = False
    try:
        with contextlib.suppress(OSError):
            wake_at.write_text("0")  # If this process is killed, the next hook of any kind takes over.
        idle = _serve(project) and project.state.is_dir()
        if idle:
            database.connect(project)
            upkeep.prune(project)
            later = schedule.next_work(project)
            wake_at.unlink(missing_ok=True) if later is None else wake_at.write_text(str(math.ceil(later)))
    except (HandoverError, OSError, *database.ERRORS) as error:
        log.record(project.state, "consumer_stopped", error=str(error))
        idle = False
    finally:
        inbox.sign_lock(lock, None)
        os.close(lock)
    # A hook that fired during the last moments found the lock taken, and started nobody.
    if idle and (due := schedule.next_work(Project(project.place))) is not None and due <= time.time() + 1:
        inbox.start_consumer(project.place)
    return True
