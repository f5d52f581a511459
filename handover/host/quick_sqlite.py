"""SQLite for a hook. `sqlite3` adds dates, and even `_sqlite3` imports `functools` and `collections` for its cache
of statements. Those take longer than the hook's own work, which runs each statement once."""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _CacheIfLoaded:
    """Stands in for `functools` during the import. Once the library has loaded the real one, statements are cached."""

    @staticmethod
    def lru_cache(size: int) -> "Any":
        functools = sys.modules.get("functools")
        return functools.lru_cache(size) if functools else lambda prepare: prepare


_stand_in: "Any" = _CacheIfLoaded()
sys.modules.setdefault("functools", _stand_in)
try:
    from _sqlite3 import Error, OperationalError, connect
finally:
    if sys.modules["functools"] is _stand_in:
        del sys.modules["functools"]

__all__ = ["Error", "OperationalError", "connect"]
