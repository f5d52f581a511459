"""The migrations, in order. The database's format is SQLite's `user_version`, and each migration raises it by one."""

from pathlib import Path

from peewee import SchemaManager, SqliteDatabase

from handover.errors import NewerDatabaseError
from handover.project import Project
from handover.store.inbox import SCHEMA_VERSION
from handover.store.migrations import format_2_topics, format_3_search, format_4_flags_and_journal
from handover.store.tables import TABLES

# The first one starts from format 1. A new database needs none: it is made in the current format.
MIGRATIONS = (
    format_2_topics.migrate,
    format_3_search.migrate,
    format_4_flags_and_journal.migrate,
)


def migrate(db: SqliteDatabase, project: Project) -> None:
    """Bring a database to the current format, in one transaction."""
    with db.atomic():
        found = version(db, project.database)
        if found == 0:
            for table in TABLES:
                SchemaManager(table, db).create_all()
            format_3_search.create_indexes(db)
            format_4_flags_and_journal.create_triggers(db)
        else:
            for migration in MIGRATIONS[found - 1 :]:
                migration(db, project)
        db.user_version = SCHEMA_VERSION


def version(db: SqliteDatabase, path: Path) -> int:
    """The database's format, or 0 if it is empty."""
    found = int(db.user_version)
    if found > SCHEMA_VERSION:
        raise NewerDatabaseError(
            f"{path} is from a newer release (format {found}; this one knows {SCHEMA_VERSION}). Upgrade handover."
        )
    return found
