"""A database in memory into which a past session is read, and the copying of its rows to the project's."""

from typing import Any

from msgspec import Struct
from peewee import SchemaManager, SqliteDatabase

from handover.store import queries
from handover.store.tables import ItemTable, MemoryTable, SessionTable, Table, TopicTable, TurnTable

# Each row has its table's columns in their order.
_Rows = list[tuple[Any, ...]]
# All that the reading of a past session touches. With any other table it fails, and so cannot lose a row.
_TABLES = (TopicTable, TurnTable, ItemTable, MemoryTable, SessionTable)


class SessionRows(Struct, frozen=True):
    topics: _Rows
    turns: _Rows
    items: _Rows
    memories: _Rows
    sessions: _Rows


def create() -> SqliteDatabase:
    """With no indexes, which one session's rows do not repay."""
    db = SqliteDatabase(":memory:", pragmas={"temp_store": "memory"})
    for table in _TABLES:
        SchemaManager(table, db).create_table()
    return db


def take_rows(db: SqliteDatabase) -> SessionRows:
    """Empty the database, and return what it held."""
    found = []
    for table in _TABLES:
        name = table._meta.table_name
        found.append(db.execute_sql(f"select * from {name} order by rowid").fetchall())
        db.execute_sql(f"delete from {name}")
    return SessionRows(*found)


def collides(db: SqliteDatabase, rows: SessionRows) -> bool:
    """Whether the project has one of the turns, as it does of a fork's, or another topic has the id."""
    for table, column, own in ((TopicTable, "id", rows.topics), (TurnTable, "key", rows.turns)):
        position = queries.columns(table).index(column)
        if any(queries.row_with(db, table, column, row[position]) for row in own):
            return True
    return False


def copy_to(db: SqliteDatabase, rows: SessionRows) -> None:
    """The turns get the ids that follow the project's last. Call this inside a transaction."""
    ((last,),) = db.execute_sql("select coalesce(max(id), 0) from turn")
    turns = _renumbered(TurnTable, rows.turns, "id", last)
    sessions = _renumbered(SessionTable, rows.sessions, "turn", last)
    for table, own in zip(_TABLES, (rows.topics, turns, rows.items, rows.memories, sessions), strict=True):
        db.cursor().executemany(queries.insertion(table, queries.columns(table), "insert or replace"), own)


def _renumbered(table: type[Table], rows: _Rows, column: str, last: int) -> _Rows:
    """0 stands for no turn, and stays."""
    position, renumbered = queries.columns(table).index(column), []
    for row in rows:
        id = last + row[position] if row[position] else 0
        renumbered.append((*row[:position], id, *row[position + 1 :]))
    return renumbered
