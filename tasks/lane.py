"""A lane runs Huey tasks one at a time, each in a thread and under a deadline."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable

from huey.api import Huey, Task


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
        self.in_hand: list[Task] = []

    def add(self, task: Task) -> None:
        self.in_hand.append(task)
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
            self.in_hand.remove(task)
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
