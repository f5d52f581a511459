"""The schema's version is SQLite's `user_version`. Each step here raises it by one."""

from collections.abc import Callable
from pathlib import Path

from handover.errors import NewerDatabaseError
from handover.store.inbox import SCHEMA_VERSION
from handover.store.models import TABLES, db

# `STEPS[n]` turns version n into version n + 1. A new database is made at the current version.
STEPS: dict[int, Callable[[], None]] = {}


def version(path: Path) -> int:
    found = int(db.user_version)
    if found > SCHEMA_VERSION:
        raise NewerDatabaseError(
            f"{path} is from a newer release (format {found}; this one knows {SCHEMA_VERSION}). Upgrade handover."
        )
    return found


def migrate(path: Path, with_queue: bool = True) -> None:
    if version(path) == SCHEMA_VERSION:
        return
    if with_queue:
        from huey.storage import SqliteStorage

        # Huey makes its own tables, and retries the switch to WAL, which can fail under contention.
        SqliteStorage(filename=str(path)).close()
    with db.atomic():
        found = version(path)
        if found == 0:
            db.create_tables(TABLES)
        for step in range(found, SCHEMA_VERSION) if found else ():
            STEPS[step]()
        db.user_version = SCHEMA_VERSION
