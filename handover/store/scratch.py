"""A database in memory into which a past session is read, and the copying of its rows to the project's."""

from typing import Any

from msgspec import Struct
from peewee import SchemaManager, SqliteDatabase

from handover.model.record import named_rows
from handover.store import queries
from handover.store.tables import ItemTable, MemoryTable, SessionTable, Table, TopicTable, TurnTable

_Rows = list[dict[str, Any]]
# All that the reading of a past session touches. With any other table it fails, and so cannot lose a row.
_TABLES = (TopicTable, TurnTable, ItemTable, MemoryTable, SessionTable)


class SessionRows(Struct, frozen=True):
    topics: _Rows
    turns: _Rows
    items: _Rows
    memories: _Rows
    sessions: _Rows


def create() -> SqliteDatabase:
    db = SqliteDatabase(":memory:", pragmas={"temp_store": "memory"})
    for table in _TABLES:
        SchemaManager(table, db).create_all()
    return db


def take_rows(db: SqliteDatabase) -> SessionRows:
    """Empty the database, and return what it held."""
    found = []
    for table in _TABLES:
        name = table._meta.table_name
        found.append(list(named_rows(db.execute_sql(f"select * from {name} order by rowid"))))
        db.execute_sql(f"delete from {name}")
    return SessionRows(*found)


def collides(db: SqliteDatabase, rows: SessionRows) -> bool:
    """Whether the project has one of the turns, as it does of a fork's, or another topic has the id."""
    if any(queries.row_with(db, TopicTable, "id", topic["id"]) for topic in rows.topics):
        return True
    return any(queries.row_with(db, TurnTable, "key", turn["key"]) for turn in rows.turns)


def copy_to(db: SqliteDatabase, rows: SessionRows) -> None:
    """The turns get the ids that follow the project's last. Call this inside a transaction."""
    ((last,),) = db.execute_sql("select coalesce(max(id), 0) from turn")
    _insert(db, TopicTable, rows.topics)
    _insert(db, TurnTable, [turn | {"id": last + turn["id"]} for turn in rows.turns])
    _insert(db, ItemTable, rows.items)
    _insert(db, MemoryTable, rows.memories)
    for session in rows.sessions:
        open_turn = last + session["turn"] if session["turn"] else 0
        _insert(db, SessionTable, [session | {"turn": open_turn}])


def _insert(db: SqliteDatabase, table: type[Table], rows: _Rows) -> None:
    if rows:
        sql = queries.insertion(table, list(rows[0]), "insert or replace")
        db.cursor().executemany(sql, [tuple(row.values()) for row in rows])
