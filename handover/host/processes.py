"""Ending a program together with what it started."""

import contextlib
import time

import psutil

_GRACE_SECONDS = 2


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
