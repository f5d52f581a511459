"""The one project that released code is connected to, and its rows as the store's values."""

import json
from dataclasses import fields
from typing import Any

from peewee import DatabaseProxy, SqliteDatabase

from handover.agents.transcript import Cursor
from handover.errors import HandoverError
from handover.facts.progress import Progress
from handover.project import Project
from handover.store import rows
from handover.store.handle import Store

db: Any = DatabaseProxy()
db.initialize(SqliteDatabase(None))
_connected: Store | None = None


def connect(project: Project, repair: bool = True) -> Store:
    global _connected
    opened = Store.open(project, repair)
    disconnect()
    db.initialize(opened.db)
    _connected = opened
    return opened


def disconnect() -> None:
    if _connected:
        _connected.close()


def store() -> Store:
    if _connected is None:
        raise HandoverError("No project is connected. Call `handover.store.database.connect(project)` first.")
    return _connected


def store_of(project: Project) -> Store:
    """A project's store, on the connection that released code may have a transaction open on."""
    if _connected is None or _connected.project.state != project.state:
        return connect(project)
    return Store(project, _connected.db)


def _columns(kind: type, model: Any) -> dict[str, Any]:
    values = {field.name: getattr(model, field.name) for field in fields(kind)}
    return {name: value for name, value in values.items() if value is not None}


def job_value(job: Any) -> rows.Job:
    return rows.Job(**_columns(rows.Job, job))


def session_value(session: Any) -> rows.Session:
    decoded: dict[str, Any] = {
        "cursor": Cursor(**json.loads(session.cursor)),
        "progress": Progress.restored(session.progress),
    }
    return rows.Session(**_columns(rows.Session, session) | decoded)
