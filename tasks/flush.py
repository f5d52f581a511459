"""`flush`: the worker's loop in the caller's own process."""

import os
import time
from collections.abc import Callable

from msgspec import Struct

from handover.host import system, worker_process
from handover.ingest import catch_up
from handover.model.job import UNFINISHED, Job, JobState
from handover.store import database, inbox
from handover.store.store import Store
from handover.tasks import open_turns, schedule, when_to_call_model, worker
from handover.tasks.loop import Worker

_POLL = 0.02
# What is due later than this is not waited for.
_PATIENCE = 1
# Told how many jobs are in each state, whenever that changes.
Progress = Callable[[dict[str, int]], None]


class Drained(Struct, frozen=True):
    done: int
    failed: list[Job]
    waiting: list[Job]
    call: when_to_call_model.DueCall | None


class Flush:
    """Makes the queued jobs due, and works until each is done, has failed or has to wait."""

    def __init__(self, store: Store, progress: Progress, seconds: float, makes_calls: bool = True) -> None:
        self.store, self.progress, self.makes_calls = store, progress, makes_calls
        self._deadline = time.monotonic() + seconds
        self._counts: dict[str, int] = {}
        # The jobs that this flush is for. It does not wait for later ones, which could keep coming for ever.
        self._watched: set[int] = set()

    def run(self) -> Drained:
        """Ctrl-C ends the call that is under way, and leaves its jobs pending for the next hook or command."""
        try:
            self._work()
        except database.ERRORS as error:
            if not self.store.can_rebuild(error):
                raise
            self.store.begin_anew()
            self._watched.clear()
            self._work()
        store = self.store.reloaded()
        if schedule.needs_worker(store) or open_turns.open_turns(store.flags):
            inbox.wake(store.project.worktree)
        done = self._watched_among(store.jobs.in_state(JobState.DONE))
        failed, waiting = store.jobs.in_state(JobState.FAILED), store.jobs.in_state(*UNFINISHED)
        return Drained(len(done), failed, waiting, when_to_call_model.next_call(store, time.time()))

    def _work(self) -> None:
        self.store.take_spooled()
        self._make_due()
        if not self.makes_calls and worker.pid(self.store.project):
            self._read_beside_the_worker()
        elif (asking := self._wait_for(worker.FLUSH_LOCK)) is not None:
            try:
                # That wakes a worker which rests.
                os.utime(self.store.project.worktree.file(worker.FLUSH_LOCK))
                self._take_over()
            finally:
                os.close(asking)

    def _read_beside_the_worker(self) -> None:
        """The worker is to make the calls anyway, so there is no need to wait for the one that it is in."""
        store = self.store
        catch_up.catch_up(store, "flush", self._deadline - time.monotonic())
        self._make_due()
        while self._has_time() and worker.pid(store.project) and self._awaits_reading():
            time.sleep(_POLL)

    def _awaits_reading(self) -> bool:
        return any(job.id in self._watched and not job.attempts for job in self.store.jobs.unread())

    def _wait_for(self, name: str) -> int | None:
        """Take a lock, or give None once the time is up."""
        while self._has_time():
            if (lock := system.try_lock(self.store.project.worktree.file(name))) is not None:
                return lock
            time.sleep(_POLL)
        return None

    def _take_over(self) -> None:
        store, lock = self.store, self._wait_for(worker_process.LOCK)
        if lock is None:
            return
        with worker.serving(store.project, lock):
            while self._drain().replaced:  # A task found the database damaged, and began a new one.
                store.close()
                database.prepare(store.db, store.project)
                self._watched.clear()
            worker.wind_up(store)

    def _drain(self) -> Worker:
        loop = Worker(self.store)
        loop.makes_vectors = False

        async def drain() -> None:
            # Sessions that no hook has reported are read too, and before any call.
            loop.makes_calls = False
            loop.queue.tasks[schedule.READ](None, True)
            await loop.work_while(lambda: self._has_time() and self._reads_on(loop))
            if loop.healthy:
                self._make_due()
                loop.makes_calls = self.makes_calls
                await loop.work_while(lambda: self._has_time() and self._stays(loop))

        loop.run(drain)
        return loop

    def _reads_on(self, loop: Worker) -> bool:
        """Whether any read is under way but those of jobs that came after this flush."""
        targets = (next(iter(task.args), None) for task in loop.reading.taken)
        return any(target in self._watched or not isinstance(target, int) for target in targets)

    def _stays(self, loop: Worker) -> bool:
        if not self._watched_among(self.store.jobs.in_state(*UNFINISHED)):
            loop.makes_calls = False
            return bool(loop.calling.taken) or self._reads_on(loop)
        return loop.busy or any(want.at <= time.time() + _PATIENCE for want in loop.wanted)

    def _watched_among(self, jobs: list[Job]) -> set[int]:
        return self._watched.intersection(job.id for job in jobs)

    def _make_due(self) -> None:
        """Make waiting work due now. A job that has failed during this flush keeps its wait."""
        store = self.store
        with store.transaction():
            schedule.report_unclaimed(store)
            for id in {job.id for job in store.jobs.in_state(*UNFINISHED)} - self._watched:
                store.jobs.change(id, urgent=True, not_before=0)
                self._watched.add(id)

    def _has_time(self) -> bool:
        if (counts := self.store.jobs.counts()) != self._counts:
            self._counts = counts
            self.progress(counts)
        return time.monotonic() < self._deadline
