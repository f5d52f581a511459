"""The process that has signed a worker's lock."""

import contextlib
import time
from typing import TYPE_CHECKING

from handover.host import places

if TYPE_CHECKING:
    import psutil

WORKER_LOCK = "worker.lock"


def pid(lock: str) -> int | None:
    process = _process(lock)
    return process.pid if process else None


def _process(lock: str) -> "psutil.Process | None":
    """Read the pid, and never probe the lock: a hook that met the probe would start no consumer."""
    signed = places.read_small(lock)
    if not signed.isdigit():
        return None
    import psutil

    with contextlib.suppress(psutil.Error):
        process = psutil.Process(int(signed))
        if _is_detached(process) or any(file.path == lock for file in process.open_files()):
            return process
    return None


def _is_detached(process: "psutil.Process") -> bool:
    return "handover.tasks" in process.cmdline()


def stop(lock: str, seconds: float = 5) -> None:
    """End the detached consumer, if there is one. A worker in the foreground is its user's to end."""
    process = _process(lock)
    if process is None:
        return
    import psutil

    with contextlib.suppress(psutil.Error):
        holds_it = any(file.path == lock for file in process.open_files())  # A copied lock has a pid too.
        if holds_it and _is_detached(process) and process.pid != psutil.Process().pid:
            process.terminate()
            deadline = time.monotonic() + seconds
            while pid(lock) and time.monotonic() < deadline:
                time.sleep(0.02)
