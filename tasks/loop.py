"""The consumer's loop: it moves tasks from Huey to two lanes, so that facts never wait behind a model call."""

import asyncio
import contextlib
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator

from huey.api import Task

from handover.project import Project
from handover.store.handle import Store
from handover.store.rows import JobState
from handover.tasks import agenda, log, reading
from handover.tasks.lane import Lane
from handover.tasks.queue import Queue

_POLL = 0.05
# The job table is compared with Huey's tasks after each task, and this often for what commands have changed.
_REVIEW = 0.5
_MOST_FAULTS = 3
_FACTS_FIRST = 1.0
# Beyond the summarizer's own timeout, for ending its processes and storing the outcome.
_CALL_GRACE = 30


class Consumer:
    def __init__(self, store: Store) -> None:
        self.store, self.queue = store, Queue(store.project)
        self._file = _identity(store.project)
        self._finished = asyncio.Event()
        self.reading, self.calling = (
            Lane(self.queue.huey, self._finished),
            Lane(self.queue.huey, self._finished),
        )
        # Cleared when another process is to make the calls.
        self.makes_calls = True
        self._wanted: list[agenda.Wanted] = []
        self._reviewed = 0.0

    @property
    def replaced(self) -> bool:
        """Whether the database was deleted, rebuilt or moved away with its project."""
        return _identity(self.store.project) != self._file

    @property
    def healthy(self) -> bool:
        return not (self.queue.broken or self.queue.faults >= _MOST_FAULTS or self.replaced)

    @property
    def busy(self) -> bool:
        return bool(self.reading.in_hand or self.calling.in_hand)

    def expects(self, patience: float, quiet_patience: float = 0) -> bool:
        """Whether a task is due within so many seconds, or within those more if it waits for a quiet spell."""
        horizon = time.time() + patience
        return any(want.at <= horizon + (quiet_patience if want.quiet else 0) for want in self._wanted)

    def run(self, main: Callable[[], Awaitable[None]]) -> None:
        """Keep the lanes open while `main` runs. A signal cancels both, which ends the summarizer's processes."""
        if self.store.jobs.in_state(JobState.RUNNING):
            _recover(self.store, "the consumer was killed during the call")
        try:
            asyncio.run(self._with_lanes(main))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            self.queue.interrupt.set()
            self.calling.join(_CALL_GRACE)
            self.reading.join(1 if self.reading.in_hand else 0)
            self.queue.huey.storage.close()

    async def _with_lanes(self, main: Callable[[], Awaitable[None]]) -> None:
        reads = self.reading.serve(lambda: self._setting("reading.timeout"), self._read_overdue)
        calls = self.calling.serve(
            lambda: self._setting("summarizer.timeout") + _CALL_GRACE, self._call_overdue, self._admits_call
        )
        running = [asyncio.ensure_future(part) for part in (main(), reads, calls)]
        with _cancelled_by_termination(running[0]):
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        for part in done:
            part.result()

    async def work_while(self, stays: Callable[[], bool]) -> None:
        """Dispatch tasks for as long as `stays` says, which is asked each time the job table has been reviewed."""
        self._finished.set()
        while self.healthy:
            reviewed = self._review_if_due()
            for task in self.queue.due():
                (self.calling if task.name == agenda.SUMMARIZE else self.reading).add(task)
            if reviewed and not stays():
                return
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._finished.wait(), _POLL)

    def _review_if_due(self) -> bool:
        if not self._finished.is_set() and time.monotonic() < self._reviewed + _REVIEW:
            return False
        self._finished.clear()
        self._reviewed, self.store = time.monotonic(), self.store.afresh()
        wanted = agenda.wanted(self.store, time.time())
        self._wanted = [want for want in wanted if self._can_take(want)]
        if not wanted and self.queue.huey.scheduled_count():  # Their work was done early.
            self.queue.huey.storage.flush_schedule()
        self.queue.restore(self._wanted, [*self.reading.in_hand, *self.calling.in_hand])
        return True

    def _can_take(self, want: agenda.Wanted) -> bool:
        if want.task == agenda.SUMMARIZE:
            return self.makes_calls
        # A task in the lane may be about to do this, and the next review follows it at once.
        return want.task == agenda.READ or not self.reading.in_hand

    async def _admits_call(self) -> bool:
        """Facts go first, so that the call takes along the turns that they bring; but not for ever."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self.reading.drained(), _FACTS_FIRST)
        return self.makes_calls

    def _setting(self, key: str) -> float:
        return self.store.project.settings.number(key)

    def _read_overdue(self, task: Task) -> None:
        why = (
            f"reading took over {self._setting('reading.timeout'):g} s; is a file on a dead mount, or a pipe?"
        )
        log.record(self.store.project.state, "task_overdue", task=task.name, error=why)
        if task.args:
            reading.charge(self.store, task.args[0], why)
        else:
            self.queue.faults += 1

    def _call_overdue(self, task: Task) -> None:
        """The call ends itself at its timeout, so its thread hangs elsewhere. Only a new consumer can go on."""
        log.record(self.store.project.state, "task_overdue", task=task.name, error="the model task hangs")
        self.queue.faults = _MOST_FAULTS


def _recover(store: Store, why: str) -> None:
    from handover.tasks import calling

    calling.recover(store, why)


def _identity(project: Project) -> int:
    try:
        return project.database.stat().st_ino
    except OSError:
        return 0


@contextlib.contextmanager
def _cancelled_by_termination(task: "asyncio.Future[None]") -> Iterator[None]:
    """asyncio does this for Ctrl-C by itself."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, lambda *_: task.get_loop().call_soon_threadsafe(task.cancel))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
