"""What `handover.tasks.consumer` lost."""

import threading
import time

from handover._released._current import store_of
from handover.project import Project
from handover.store import database
from handover.tasks import agenda, log, loop
from handover.tasks.queue import Queue

_POLL = 0.05


class Dispatcher:
    """What an idle worker of Huey's own consumer does: queue the work that is due, or stop the consumer."""

    def __init__(self, queue: Queue, identity: int) -> None:
        self.queue, self.identity, self.idle = queue, identity, False
        self._lock = threading.Lock()

    def tick(self, stop: threading.Event) -> None:
        with self._lock:
            try:
                goes_on = self._dispatch()
            except (*database.ERRORS, OSError) as error:
                log.record(self.queue.project.state, "consumer_stopped", error=str(error))
                goes_on = False
        if goes_on:
            stop.wait(_POLL)
        else:
            stop.set()

    def _dispatch(self) -> bool:
        self.idle = loop.identity(self.queue.project) != self.identity
        if self.idle or self.queue.failing:
            return False
        store, now = store_of(Project(self.queue.project.place)), time.time()
        self.queue.restore([want for want in agenda.wanted(store, now) if want.at <= now], ())
        self.idle = not (agenda.needs_consumer(store) or self.queue.huey.pending_count())
        return not self.idle
