"""From format 2 to 3: the search index, the briefs that were given, and how each turn ended."""

from peewee import SchemaManager, SqliteDatabase

from handover.project import Project
from handover.store import index
from handover.store.tables import BriefTable


def migrate(db: SqliteDatabase, project: Project) -> None:
    db.execute_sql("alter table turn add column ending text not null default ''")
    SchemaManager(BriefTable, db).create_all()
    create_indexes(db)


def create_indexes(db: SqliteDatabase) -> None:
    db.execute_sql("create index session_active on session (active, seen)")
    index.create(db)
