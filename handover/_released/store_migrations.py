"""`handover.store.migrations`, for the connected database."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from handover._released._current import db
from handover.store import inbox, schema

STEPS: dict[int, Callable[[], None]] = {number: partial(step, db) for number, step in schema.STEPS.items()}


def version(path: Path) -> int:
    return schema.version(db, path)


def migrate(path: Path, with_queue: bool = True) -> None:
    if version(path) == inbox.SCHEMA_VERSION:
        return
    if with_queue:
        schema.create_queue(path)
    schema.migrate(db.obj, path)
