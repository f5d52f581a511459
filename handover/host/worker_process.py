"""Starting a project's worker, and the lock that lets only one run. Hooks import this: standard library only."""

import os

from handover.host import system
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
