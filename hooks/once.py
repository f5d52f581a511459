"""A hook that is installed twice runs twice, side by side. Only one copy may act."""

import contextlib
import time
from pathlib import Path

from handover.host import files, places
from handover.store import inbox
from handover.text import digest

_SECONDS = 10


def _path(place: places.Place, key: str) -> Path:
    if place.marks():
        return Path(inbox.subfolder(place, inbox.STAMPS), f"once-{digest(key)}")
    return Path(places.data_folder(), "once")


def claim(place: places.Place, key: str, content: str = "", seconds: float = _SECONDS) -> bool:
    """Tell whether this is the first of the calls with this key and content in a short while."""
    try:
        path, mark = _path(place, key), digest(key, content)
        with files.locked(path.with_name("claims.lock"), timeout=2):
            if places.read_small(str(path)) == mark and abs(time.time() - path.stat().st_mtime) < seconds:
                return False
            path.write_text(mark)
    except OSError:  # Acting twice is better than not at all.
        pass
    return True


def release(place: places.Place, key: str) -> None:
    with contextlib.suppress(OSError):
        _path(place, key).unlink()
