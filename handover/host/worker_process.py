"""Starting a project's worker, and the lock that lets only one run. Hooks import this: standard library only."""

import os
import time

from handover.host import folders, system
from handover.host.folders import Worktree

LOCK = "worker.lock"


def start_worker(worktree: Worktree) -> bool:
    """Start the worker if its lock is free. It inherits the lock, so no second one can slip in."""
    lock = system.try_lock(worktree.file(LOCK))
    if lock is None:
        return False
    argv = [*system.PYTHON, "-m", "handover.tasks", worktree.root]
    if system.WINDOWS:  # A lock cannot be inherited there: the worker takes it, or exits.
        os.close(lock)
        system.spawn_detached(argv)
        return True
    try:
        sign_lock(lock, system.spawn_detached([*argv, str(lock)], inherit=lock))
    finally:
        os.close(lock)
    return True


def sign_lock(lock: int, pid: int | None) -> None:
    """Write the worker's pid where `status` can read it without touching the lock."""
    os.lseek(lock, 0, os.SEEK_SET)
    try:  # noqa: SIM105  (contextlib is too slow to import here)
        os.write(lock, str(pid or "").ljust(12).encode())
    except OSError:  # A full disk must not stop the worker from starting.
        pass


def holder(lock: str) -> int | None:
    """Read the pid, and never probe the lock: a hook that met the probe would start no worker."""
    signed = folders.read_small(lock)
    if not signed.isdigit():
        return None
    import psutil

    try:
        process = psutil.Process(int(signed))
        if "handover.tasks" in process.cmdline() or any(file.path == lock for file in process.open_files()):
            return process.pid
    except psutil.Error:
        pass
    return None


def stop_holder(lock: str, seconds: float = 5) -> None:
    """End the detached worker, if there is one. A worker in the foreground is its user's to end."""
    pid = holder(lock)
    if pid is None:
        return
    import psutil

    try:
        process = psutil.Process(pid)
        holds_it = any(file.path == lock for file in process.open_files())  # A copied lock has a pid too.
        if holds_it and "handover.tasks" in process.cmdline() and pid != psutil.Process().pid:
            process.terminate()
            deadline = time.monotonic() + seconds
            while holder(lock) and time.monotonic() < deadline:
                time.sleep(0.02)
    except psutil.Error:
        return
