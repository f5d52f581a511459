"""The worker's loop: it moves tasks from Huey to its lanes, so that facts never wait behind a model call or an import."""

import asyncio
import contextlib
import os
import signal
import threading
import time
from collections.abc import Awaitable, Callable, Iterator

from huey.api import Huey, Task

from handover.host import files, folders, journal
from handover.project import Project
from handover.settings import Settings
from handover.store.store import Store
from handover.tasks import import_, log, schedule, worker
from handover.tasks.queue import Queue

_POLL = 0.05
# The job table is compared with Huey's tasks after each task, and this often for what commands have changed.
_REVIEW = 0.5
# A worker may wait half an hour for a pause in the work. While nobody writes, it only looks at a few files.
# These are the seconds between two looks, and until the next review. A light rest comes first: the next turn is
# likeliest then, and a commit can still have been on its way to the disk at the last review.
_LIGHT_REST, _DEEP_REST = (0.1, 10), (0.5, 60)
_FACTS_FIRST = 1.0
# Beyond the summarizer's own timeout, for ending its processes and storing the outcome.
_CALL_GRACE = 30
_READ_GRACE = 1


class Worker:
    def __init__(self, store: Store, patience: float = 0) -> None:
        self.store, self.queue = store, Queue(store.project)
        self._file = identity(store.project)
        self._finished = asyncio.Event()
        self.reading = Lane(self.queue.huey, self._finished)
        self.calling = Lane(self.queue.huey, self._finished)
        self.importing = Lane(self.queue.huey, self._finished)
        # Cleared when another process is to make the calls.
        self.makes_calls = True
        self.makes_vectors = True
        # A session's read was left hanging, perhaps with a lock that only the end of this process frees.
        self.stuck = False
        # What the job table asked for at the last review.
        self.wanted: list[schedule.Wanted] = []
        # Until when it waits for a next turn.
        self.stays_until, self._patience = 0.0, patience
        self._call_hangs = False
        self._reviewed = 0.0
        self._next_rest = _LIGHT_REST

    @property
    def replaced(self) -> bool:
        """Whether the database was deleted, rebuilt or moved away with its project."""
        return identity(self.store.project) != self._file

    @property
    def healthy(self) -> bool:
        return not (self.queue.failing or self._call_hangs or self.replaced)

    @property
    def busy(self) -> bool:
        return bool(self._taken)

    @property
    def _taken(self) -> list[Task]:
        return [*self.reading.taken, *self.calling.taken, *self.importing.taken]

    def run(self, main: Callable[[], Awaitable[None]]) -> None:
        """Keep the lanes open while `main` runs. A signal cancels them, which ends the summarizer's processes."""
        try:
            self.queue.recover(self.store)
            asyncio.run(self._with_lanes(main))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None
        finally:
            self.queue.interrupt.set()
            self.calling.join(_CALL_GRACE)
            self.reading.join(_READ_GRACE)
            self.importing.join(_READ_GRACE)
            self.queue.huey.storage.close()
        if self.queue.damage:
            raise self.queue.damage

    async def _with_lanes(self, main: Callable[[], Awaitable[None]]) -> None:
        reads = self.reading.serve(lambda: self._settings.reading.timeout, self._read_overdue)
        calls = self.calling.serve(
            lambda: self._settings.summarizer.timeout + _CALL_GRACE, self._call_overdue, self._admits_call
        )
        imports = self.importing.serve(lambda: self._settings.reading.timeout, self._read_overdue)
        running = [asyncio.ensure_future(part) for part in (main(), reads, calls, imports)]
        with _cancelled_by_termination(running[0]):
            done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
        for part in done:
            part.result()

    async def work_while(self, stays: Callable[[], bool]) -> None:
        """Dispatch tasks for as long as `stays` says, which is asked each time the job table has been reviewed."""
        lanes = {
            schedule.READ: self.reading,
            schedule.SUMMARIZE: self.calling,
            schedule.IMPORT: self.importing,
        }
        self._finished.set()
        while self.healthy:
            seen = _write_times(self.store.project)
            reviewed = self._review_if_due()
            for task in self.queue.due():
                lanes[task.name].add(task)
            if reviewed and not stays():
                return
            await within(_POLL, self._finished.wait())
            if reviewed:
                await self._rest(seen)

    async def _rest(self, seen: list[float]) -> None:
        """Sleep until something is due, or the database or a `flush` has been written since the last review."""
        due = min((want.at for want in self.wanted), default=self.stays_until)
        (pause, longest), self._next_rest = self._next_rest, _LIGHT_REST
        review = time.time() + longest
        while not (self.busy or self._finished.is_set()) and time.time() < due:
            if _write_times(self.store.project) != seen:
                return
            if time.time() >= review:
                self._next_rest = _DEEP_REST
                return
            await asyncio.sleep(pause)

    def _review_if_due(self) -> bool:
        if not self._finished.is_set() and time.monotonic() < self._reviewed + _REVIEW:
            return False
        if self._finished.is_set():
            self.stays_until = time.time() + self._patience
        self._finished.clear()
        self._reviewed, self.store = time.monotonic(), self.store.reloaded()
        wanted = schedule.wanted(self.store, time.time())
        self.wanted = list(filter(self._can_take, wanted))
        if not wanted:
            self.queue.clear_schedule()
        self.queue.restore(self.wanted, self._taken)
        return True

    def _can_take(self, want: schedule.Wanted) -> bool:
        if want.task == schedule.SUMMARIZE:
            return self.makes_calls
        if want.args == (import_.VECTORS,) and not self.makes_vectors:
            return False
        # A task in the lane may be about to do this, and the next review follows it at once.
        return (want.task == schedule.READ and bool(want.args)) or not self.reading.taken

    async def _admits_call(self) -> bool:
        """Facts go first, so that the call takes along the turns that they bring; but not for ever."""
        await within(_FACTS_FIRST, self.reading.drained())
        return self.makes_calls

    @property
    def _settings(self) -> Settings:
        return self.store.project.settings

    def _read_overdue(self, task: Task) -> None:
        seconds = self._settings.reading.timeout
        why = f"reading took over {seconds:g} s; is a file on a dead mount, or a pipe?"
        log.record(self.store.project.state, "task_overdue", task=task.name, error=why)
        self.stuck |= self.queue.charge(self.store, task.name, task.args, why)

    def _call_overdue(self, task: Task) -> None:
        """The call ends itself at its timeout, so its thread hangs elsewhere. Only a new worker can go on."""
        log.record(self.store.project.state, "task_overdue", task=task.name, error="the model task hangs")
        self._call_hangs = True


def _write_times(project: Project) -> list[float]:
    """When each file was last written that a hook or a command would write."""
    names = (
        folders.DATABASE,
        f"{folders.DATABASE}-wal",
        folders.SPOOL,
        worker.FLUSH_LOCK,
        journal.NAME,
        "config.toml",
    )
    paths = [*map(project.worktree.file, names), os.path.join(folders.config_folder(), "config.toml")]
    return [files.written(path) for path in paths]


def identity(project: Project) -> int:
    """Which file the database is, or 0 if it is gone."""
    try:
        return project.database.stat().st_ino
    except OSError:
        return 0


@contextlib.contextmanager
def _cancelled_by_termination(task: "asyncio.Future[None]") -> Iterator[None]:
    """asyncio does this for Ctrl-C by itself. A program that handles SIGTERM keeps its handler."""
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, lambda *_: task.get_loop().call_soon_threadsafe(task.cancel))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


async def within(seconds: float, work: Awaitable[object]) -> bool:
    """Tell whether the work ended in time. Python 3.11's `wait_for` can swallow a cancellation."""
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work
        return True
    return False


class Lane:
    def __init__(self, huey: Huey, finished: asyncio.Event) -> None:
        self._huey, self._finished = huey, finished
        self._waiting: asyncio.Queue[Task] = asyncio.Queue()
        self._thread: threading.Thread | None = None
        # The tasks that wait here, and the one that runs.
        self.taken: list[Task] = []

    def add(self, task: Task) -> None:
        self.taken.append(task)
        self._waiting.put_nowait(task)

    async def drained(self) -> None:
        await self._waiting.join()

    async def serve(
        self,
        deadline: Callable[[], float],
        overdue: Callable[[Task], None],
        admits: Callable[[], Awaitable[bool]] | None = None,
    ) -> None:
        """Run tasks until cancelled. One that `admits` turns away is dropped, since its jobs still ask for it."""
        while True:
            task = await self._waiting.get()
            admitted = admits is None or await admits()
            if admitted and not await within(deadline(), self._execute(task)):
                overdue(task)
            self._thread = None
            self.taken.remove(task)
            self._waiting.task_done()
            self._finished.set()

    async def _execute(self, task: Task) -> None:
        """A thread that hangs in the kernel cannot be ended, so it is a daemon, which can be left behind."""
        loop, done = asyncio.get_running_loop(), asyncio.Event()

        def work() -> None:
            try:
                self._huey.execute(task)
            finally:
                with contextlib.suppress(RuntimeError):  # The loop has closed meanwhile.
                    loop.call_soon_threadsafe(done.set)

        self._thread = threading.Thread(target=work, daemon=True)
        self._thread.start()
        await done.wait()

    def join(self, seconds: float) -> None:
        """Give the task that was running when the lane was cancelled time to end."""
        if self._thread is not None:
            self._thread.join(seconds)
