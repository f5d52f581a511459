"""Ending a process tree."""

import contextlib
import time

import psutil


def kill_descendants(pid: int) -> None:
    for _ in range(50):  # A process may fork between the listing and the kill.
        living = _living_descendants(pid)
        if not living:
            return
        for child in living:
            with contextlib.suppress(psutil.Error):
                child.kill()
        time.sleep(0.01)


def _living_descendants(pid: int) -> list[psutil.Process]:
    try:
        return list(filter(_is_alive, psutil.Process(pid).children(recursive=True)))
    except psutil.Error:
        return []


def _is_alive(process: psutil.Process) -> bool:
    try:
        return bool(process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
