"""Replacing a file that someone else may be saving at the same moment."""

import os
import sys
from pathlib import Path

from handover.host import files

_HERE, _EXCHANGE = -100, 2


def replace(path: Path, text: str, aside: Path) -> bytes | None:
    """Put `text` in a file's place, and return what the file held at that very moment."""
    if not path.exists():
        files.write_atomic(path, text, aside=aside)
        return None
    try:
        aside.unlink(missing_ok=True)
        with open(aside, "xb") as file:
            os.chmod(aside, path.stat().st_mode)
            file.write(text.encode("utf-8", "replace"))
            file.flush()
            os.fsync(file.fileno())
        if _swapped(aside, path):
            return aside.read_bytes()
        held = path.read_bytes()  # Here a save within the next microseconds would be lost.
        os.replace(aside, path)
        return held
    finally:
        aside.unlink(missing_ok=True)


def _swapped(first: Path, second: Path) -> bool:
    """Exchange two files in one step, where the system and the file system can."""
    import ctypes

    if sys.platform == "linux":
        call = getattr(ctypes.CDLL(None), "renameat2", None)
        return call is not None and call(_HERE, bytes(first), _HERE, bytes(second), _EXCHANGE) == 0
    elif sys.platform == "darwin":
        return bool(ctypes.CDLL(None).renamex_np(bytes(first), bytes(second), _EXCHANGE) == 0)
    else:
        return False
