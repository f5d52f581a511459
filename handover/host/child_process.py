"""Run a generator in a Python process of its own, so that it has another core.

Its values come back through a pipe, never through a file. The child is started afresh on every platform, and ends
as soon as its standard input closes, which that does even if the parent is killed.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from typing import IO, Any, TypeVar

from handover.host import system

Value = TypeVar("Value")

# How many values a child may be ahead of its parent.
_AHEAD = 24


class ChildFailedError(Exception):
    """The child did not start, raised an exception or was killed. To learn why, do its work without it."""


def cores() -> int:
    """Those that this process may use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.contextmanager
def running(generator: Callable[..., Iterator[Value]], *arguments: object) -> Iterator[Iterator[Value]]:
    """Start `generator(*arguments)` now, and give its values. It must be a function at the top of a module."""
    if getattr(
        sys, "frozen", False
    ):  # In a bundled program, `sys.executable` would start that program again.
        raise ChildFailedError
    try:
        child = subprocess.Popen(
            [*system.PYTHON, "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            creationflags=system.NO_WINDOW,
        )
    except OSError as error:
        raise ChildFailedError from error
    assert child.stdin and child.stdout
    try:
        with contextlib.suppress(OSError):  # A child that is gone shows when its first value is asked for.
            # Packed twice, so that the child empties the pipe before it imports what the contents need.
            pickle.dump(pickle.dumps((generator, arguments)), child.stdin)
            child.stdin.flush()
        yield _received(child.stdout)
    finally:
        child.kill()
        with contextlib.suppress(OSError):
            child.stdin.close()
        child.stdout.close()
        child.wait()


def _received(pipe: IO[bytes]) -> Iterator[Any]:
    """Each value comes in a list of its own, and an empty list is the end."""
    try:
        while message := pickle.load(pipe):
            yield message[0]
    except Exception as error:  # What is cut short, or was printed by other code, can raise nearly anything.
        raise ChildFailedError from error


def _serve() -> None:
    request = pickle.load(sys.stdin.buffer)
    waiting: queue.Queue[bytes] = queue.Queue(_AHEAD)

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    def send() -> None:
        with contextlib.suppress(OSError):
            while message := waiting.get():
                sys.stdout.buffer.write(message)
                sys.stdout.buffer.flush()
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    sender = threading.Thread(target=send)
    sender.start()
    try:
        generator, arguments = pickle.loads(request)
        for value in generator(*arguments):
            waiting.put(pickle.dumps([value]))
        waiting.put(pickle.dumps([]))
    finally:
        waiting.put(b"")
        sender.join()


if __name__ == "__main__":
    system.collect_seldom()
    _serve()
