"""`flush`: the consumer's loop in the caller's own process."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from handover.host import system
from handover.store import inbox, upkeep
from handover.store.handle import Store
from handover.store.rows import UNFINISHED, Job, JobState
from handover.tasks import agenda, worker
from handover.tasks.consumer import LINGER
from handover.tasks.loop import Consumer

_POLL = 0.02
# Told how many jobs are in each state, whenever that changes.
Progress = Callable[[dict[str, int]], None]


@dataclass(frozen=True, slots=True)
class Drained:
    done: int
    failed: list[Job]
    waiting: list[Job]
    call: agenda.Call | None


class Flush:
    """Makes everything due, and works until it is done, has failed or has to wait."""

    def __init__(self, store: Store, progress: Progress, seconds: float, makes_calls: bool = True) -> None:
        self.store, self.progress, self.makes_calls = store, progress, makes_calls
        self._deadline = time.monotonic() + seconds
        self._counts: dict[str, int] = {}
        self._watched: set[int] = set()

    def run(self) -> Drained:
        """Ctrl-C ends the call that is under way, and leaves its jobs pending for the next hook or command."""
        store = self.store
        store.take_spooled()
        self._hurry()
        with self._lock(worker.FLUSH_LOCK) as asking:
            if asking is not None:
                self._take_over()
        store = store.afresh()
        if agenda.is_due(store, within=LINGER):
            inbox.wake(store.project.place)
        done = self._watched.intersection(job.id for job in store.jobs.in_state(JobState.DONE))
        failed, waiting = store.jobs.in_state(JobState.FAILED), store.jobs.in_state(*UNFINISHED)
        return Drained(len(done), failed, waiting, agenda.next_call(store, time.time()))

    @contextlib.contextmanager
    def _lock(self, name: str) -> Iterator[int | None]:
        lock = self._wait_for(name)
        try:
            yield lock
        finally:
            if lock is not None:
                os.close(lock)

    def _wait_for(self, name: str) -> int | None:
        """Take a lock, or give None once the time is up."""
        while (lock := system.try_lock(self.store.project.place.file(name))) is None and self._has_time():
            time.sleep(_POLL)
        return lock

    def _take_over(self) -> None:
        lock = self._wait_for(inbox.LOCK)
        if lock is None:
            return
        with worker.serving(self.store.project, lock):
            consumer = self._consume()
            if consumer.queue.broken:
                self.store.begin_anew("flush found it damaged")
                self._consume()
            upkeep.tidy_if_due(self.store)
            worker.leave_wake_time(self.store.afresh())

    def _consume(self) -> Consumer:
        consumer = Consumer(self.store)

        async def drain() -> None:
            # Sessions that no hook has reported are read too, and before any call.
            consumer.makes_calls = False
            consumer.queue.read()
            await consumer.work_while(lambda: self._has_time() and bool(consumer.reading.in_hand))
            self._hurry()
            consumer.makes_calls = self.makes_calls
            await consumer.work_while(lambda: self._stays(consumer))

        consumer.run(drain)
        return consumer

    def _stays(self, consumer: Consumer) -> bool:
        return self._has_time() and (consumer.busy or consumer.expects(1))

    def _hurry(self) -> None:
        """Make waiting work due now, along with turns that no job has. A job that failed just now keeps its wait."""
        store = self.store
        with store.transaction():
            reported = {job.session for job in store.jobs.unread()}
            for name in set(store.turns.unclaimed_sessions()) - reported:
                if session := store.sessions.get(name):
                    store.jobs.add(session, "flush")
            for job in store.jobs.in_state(*UNFINISHED):
                if job.id not in self._watched:
                    store.jobs.change(job.id, urgent=True, not_before=0)
                    self._watched.add(job.id)

    def _has_time(self) -> bool:
        if (counts := self.store.jobs.counts()) != self._counts:
            self._counts = counts
            self.progress(counts)
        return time.monotonic() < self._deadline
