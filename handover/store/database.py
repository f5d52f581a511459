"""Opening a project's database: for real, or as a copy in memory where it cannot be written."""

import contextlib
import os
import sqlite3
import time
from pathlib import Path

import peewee

from handover.errors import HandoverError
from handover.host import files
from handover.project import Project
from handover.store import inbox, migrations
from handover.store.models import db

ERRORS = (peewee.PeeweeException, sqlite3.Error)
# Present from the moment that the database is found missing or corrupt until the note is taken back in.
REBUILDING = "rebuilding"
_PRAGMAS = {"synchronous": "full", "secure_delete": 1}


def is_corruption(error: BaseException) -> bool:
    signs = ("malformed", "not a database", "no such table")
    return isinstance(error, ERRORS) and any(sign in str(error) for sign in signs)


def connect(project: Project, repair: bool = True) -> None:
    """Bind the tables to this project. With `repair`, a corrupt file is set aside and begun anew."""
    project.require_known()
    try:
        _connect(project)
    except ERRORS as error:
        if not (repair and project.writable and is_corruption(error)):
            raise
        set_aside(project, str(error))


def _connect(project: Project) -> None:
    path = project.database
    if not project.writable:
        db.init(":memory:")
        if path.exists():
            _copy_to_memory(path)
        migrations.migrate(path, with_queue=False)
        return
    if not path.exists() or not path.stat().st_size:
        _create(project)
    db.init(str(path), timeout=10, pragmas=_PRAGMAS)
    migrations.migrate(path)


def _create(project: Project) -> None:
    path = project.database
    with files.locked(project.state / "repair.lock"):
        if path.exists() and path.stat().st_size:
            return
        for leftover in ("-wal", "-shm"):  # They belong to a file that is gone.
            Path(f"{path}{leftover}").unlink(missing_ok=True)
        if (project.state / inbox.SESSIONS).exists():
            (project.state / REBUILDING).touch()
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        db.init(str(path), timeout=10, pragmas=_PRAGMAS)
        migrations.migrate(path)


def _copy_to_memory(path: Path) -> None:
    # A WAL database opens read-only only while its side files exist. Without them it is at rest.
    options = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True, timeout=10)) as source:
        source.backup(db.connection())


def set_aside(project: Project, why: str) -> None:
    """Keep a corrupt database under another name, and start an empty one for the rebuild."""
    db.close()
    path = project.database
    with files.locked(project.state / "repair.lock"):
        if path.exists() and integrity(path):  # Another process may have been quicker.
            for old in set_aside_files(project)[:-2]:
                old.unlink()
            path.replace(f"{path}.corrupt-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}")
            inbox.trace(project.place.state, "rebuilt", why)
    _connect(project)


def set_aside_files(project: Project) -> list[Path]:
    return sorted(project.state.glob(inbox.DATABASE + ".corrupt-*"))


def integrity(path: Path) -> str:
    """What is wrong with the file, or nothing."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=10)) as connection:
            verdict = str(connection.execute("pragma quick_check(1)").fetchone()[0])
            if connection.execute("pragma user_version").fetchone()[0] == inbox.SCHEMA_VERSION:
                from handover.store.models import TABLES

                for table in TABLES:
                    connection.execute(f"select 1 from {table._meta.table_name} limit 1")
    except sqlite3.Error as error:
        return str(error) if is_corruption(error) else ""
    return "" if verdict == "ok" else verdict


def explain(error: BaseException, project: Project) -> HandoverError:
    if is_corruption(error):
        return HandoverError(f"{project.database} is damaged ({error}). `handover doctor --fix` rebuilds it.")
    advice = "Free some disk space" if "full" in str(error) or "I/O" in str(error) else "Try again"
    return HandoverError(f"{project.database} cannot be used: {error}. {advice}, or run `handover doctor`.")
