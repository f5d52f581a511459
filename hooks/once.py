"""A hook that is installed twice runs twice, side by side. Only one copy may act."""

import os
import time
import zlib

from handover.host import folders, system
from handover.store import inbox

_SECONDS, _PATIENCE = 10, 2


def _fingerprint(text: str) -> str:
    return f"{zlib.crc32(text.encode('utf-8', 'replace')):08x}"


def claim(worktree: folders.Worktree, key: str, content: str = "", seconds: float = _SECONDS) -> bool:
    """Tell whether this is the first of the calls with this key and content in a short while."""
    if not worktree.switched_on():
        return _claim_outside_projects(_fingerprint(f"{key}\0{content}"), seconds)
    with inbox.Inbox(worktree, _PATIENCE) as opened:
        return opened.flags.claim(f"once {key}", _fingerprint(content), seconds)


def _claim_outside_projects(fingerprint: str, seconds: float) -> bool:
    path = os.path.join(folders.data_folder(), "once")
    try:
        lock = system.wait_for_lock(os.path.join(folders.data_folder(), "claims.lock"), _PATIENCE)
        try:
            if (
                folders.read_small(path) == fingerprint
                and abs(time.time() - os.path.getmtime(path)) < seconds
            ):
                return False
            with open(path, "wb") as file:
                file.write(fingerprint.encode())
            return True
        finally:
            if lock is not None:
                os.close(lock)
    except OSError:  # Acting twice is better than not at all.
        return True


def release(worktree: folders.Worktree, key: str) -> None:
    with inbox.Inbox(worktree, _PATIENCE) as opened:
        opened.flags.drop(f"once {key}")
