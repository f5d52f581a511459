"""The process that has signed a worker's lock. Most commands find none, and are spared the import of psutil."""

import contextlib
import time

from handover.host import folders

NAME = "worker.lock"


def holder(lock: str) -> int | None:
    """Read the pid, and never probe the lock: a hook that met the probe would start no worker."""
    signed = folders.read_small(lock)
    if not signed.isdigit():
        return None
    import psutil

    with contextlib.suppress(psutil.Error):
        process = psutil.Process(int(signed))
        if "handover.tasks" in process.cmdline() or any(file.path == lock for file in process.open_files()):
            return process.pid
    return None


def stop_holder(lock: str, seconds: float = 5) -> None:
    """End the detached worker, if there is one. A worker in the foreground is its user's to end."""
    pid = holder(lock)
    if pid is None:
        return
    import psutil

    with contextlib.suppress(psutil.Error):
        process = psutil.Process(pid)
        holds_it = any(file.path == lock for file in process.open_files())  # A copied lock has a pid too.
        if holds_it and "handover.tasks" in process.cmdline() and pid != psutil.Process().pid:
            process.terminate()
            deadline = time.monotonic() + seconds
            while holder(lock) and time.monotonic() < deadline:
                time.sleep(0.02)
