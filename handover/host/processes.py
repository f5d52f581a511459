"""Ending a program together with what it started."""

import contextlib
import time
from typing import TYPE_CHECKING

import psutil

from handover.host import folders

if TYPE_CHECKING:
    import psutil


_GRACE_SECONDS = 2

WORKER_LOCK = "worker.lock"


def below(pid: int) -> list[psutil.Process]:
    """A process's descendants, its own children first."""
    try:
        parent = psutil.Process(pid)
        return list(dict.fromkeys([*parent.children(), *parent.children(recursive=True)]))
    except psutil.Error:
        return []


def of(pid: int) -> list[psutil.Process]:
    try:
        return [psutil.Process(pid), *below(pid)]
    except psutil.Error:
        return []


def ask_to_end(processes: list[psutil.Process]) -> None:
    for process in processes:
        with contextlib.suppress(psutil.Error):
            process.terminate()


def end(processes: list[psutil.Process]) -> None:
    living = [process for process in processes if _lives(process)]
    ask_to_end(living)
    for process in psutil.wait_procs(living, _GRACE_SECONDS)[1]:
        with contextlib.suppress(psutil.Error):
            process.kill()


def kill_descendants(pid: int) -> None:
    for _ in range(50):  # A process may fork between the listing and the kill.
        living = list(filter(_lives, below(pid)))
        if not living:
            return
        for child in living:
            with contextlib.suppress(psutil.Error):
                child.kill()
        time.sleep(0.01)


def _lives(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def shell_code(code: int) -> int:
    """An exit code as a shell gives it, where Python has a signal's number below zero."""
    return code if code >= 0 else 128 - code


# MERGED: The process that has signed a worker's lock.


def lock_holder(lock: str) -> int | None:
    process = _process(lock)
    return process.pid if process else None


def _process(lock: str) -> "psutil.Process | None":
    """Read the pid, and never probe the lock: a hook that met the probe would start no worker."""
    signed = folders.read_small(lock)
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


def stop_lock_holder(lock: str, seconds: float = 5) -> None:
    """End the detached worker, if there is one. A worker in the foreground is its user's to end."""
    process = _process(lock)
    if process is None:
        return
    import psutil

    with contextlib.suppress(psutil.Error):
        holds_it = any(file.path == lock for file in process.open_files())  # A copied lock has a pid too.
        if holds_it and _is_detached(process) and process.pid != psutil.Process().pid:
            process.terminate()
            deadline = time.monotonic() + seconds
            while lock_holder(lock) and time.monotonic() < deadline:
                time.sleep(0.02)
