"""The schema's version is SQLite's `user_version`. Each step raises it by one."""

from collections.abc import Callable
from pathlib import Path

from peewee import SchemaManager, SqliteDatabase

from handover.errors import NewerDatabaseError
from handover.host import files
from handover.project import Project
from handover.store import bodies, flags, index
from handover.store.inbox import SCHEMA_VERSION
from handover.store.tables import TABLES, BriefTable


def _to_format_2(db: SqliteDatabase, project: Project) -> None:
    from handover.store.migrations import format_2

    format_2.migrate(db)


def _to_format_3(db: SqliteDatabase, project: Project) -> None:
    db.execute_sql("alter table turn add column ending text not null default ''")
    SchemaManager(BriefTable, db).create_all()
    _create_beside_tables(db)


def _to_format_4(db: SqliteDatabase, project: Project) -> None:
    from handover.store.migrations import format_4

    format_4.migrate(db, project.state, project.writable)
    index.reset_topics(db)
    _create_triggers(db)


def _create_triggers(db: SqliteDatabase) -> None:
    flags.create_triggers(db.connection())
    bodies.create_triggers(db.connection())
    index.create_topic_triggers(db)


def _create_beside_tables(db: SqliteDatabase) -> None:
    db.execute_sql("create index session_active on session (active, seen)")
    index.create(db)


# `STEPS[n]` turns version n into version n + 1. A new database is made at the current version.
STEPS: dict[int, Callable[[SqliteDatabase, Project], None]] = {
    1: _to_format_2,
    2: _to_format_3,
    3: _to_format_4,
}


def version(db: SqliteDatabase, path: Path) -> int:
    found = int(db.user_version)
    if found > SCHEMA_VERSION:
        raise NewerDatabaseError(
            f"{path} is from a newer release (format {found}; this one knows {SCHEMA_VERSION}). Upgrade handover."
        )
    return found


def journal_mode(project: Project) -> str:
    """WAL needs memory that all users of the file share. A network folder cannot give that, nor a container's mount."""
    return "delete" if project.state_is_in_repository or files.is_network(project.state) else "wal"


def create_queue(project: Project) -> None:
    """Huey makes its own tables, and retries the switch to WAL, which can fail under contention."""
    from huey.storage import SqliteStorage

    SqliteStorage(filename=str(project.database), journal_mode=journal_mode(project)).close()


def migrate(db: SqliteDatabase, project: Project) -> None:
    """Bring a database to the current version, in one transaction."""
    with db.atomic():
        found = version(db, project.database)
        if found == 0:
            for table in TABLES:
                SchemaManager(table, db).create_all()
            _create_beside_tables(db)
            _create_triggers(db)
        else:
            for step in range(found, SCHEMA_VERSION):
                STEPS[step](db, project)
        db.user_version = SCHEMA_VERSION
