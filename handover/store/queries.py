"""What the queries of every table have in common. The tables belong to no database, so each query names one.

The functions give plain SQL, for the rows that every turn writes: peewee takes longer to compose a statement than
SQLite to run it.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from peewee import SqliteDatabase

from handover.model.record import named_rows
from handover.store.tables import Table

Row = TypeVar("Row")
# SQLite refuses larger numbers, and no row has one.
LARGEST_ID = 1 << 62


class Queries:
    def __init__(self, db: SqliteDatabase) -> None:
        self.db = db

    def _all(self, make: Callable[..., Row], query: Any) -> list[Row]:
        """`make` gets each column by its name."""
        return [make(**row) for row in named_rows(self.db.execute(query))]

    def _first(self, make: Callable[..., Row], query: Any) -> Row | None:
        return next(iter(self._all(make, query.limit(1))), None)

    def _column(self, query: Any) -> list[Any]:
        return [row[0] for row in self.db.execute(query)]

    def _first_text(self, query: Any) -> str:
        return str(next(iter(self._column(query.limit(1))), ""))

    def _exists(self, query: Any) -> bool:
        return bool(self.db.execute(query.limit(1)).fetchall())

    def _insert(self, query: Any) -> int:
        return int(self.db.execute(query).lastrowid or 0)


def columns(table: type[Table]) -> list[str]:
    return list(table._meta.sorted_field_names)


def insertion(table: type[Table], names: list[str], verb: str = "insert") -> str:
    quoted = ", ".join(f'"{name}"' for name in names)
    placeholders = ", ".join("?" * len(names))
    return f"{verb} into {table._meta.table_name} ({quoted}) values ({placeholders})"


def row_with(db: SqliteDatabase, table: type[Table], column: str, value: Any) -> dict[str, Any] | None:
    """By a column whose values are unique."""
    cursor = db.execute_sql(f'select * from {table._meta.table_name} where "{column}" = ?', (value,))
    return next(iter(named_rows(cursor)), None)


def insert(db: SqliteDatabase, table: type[Table], fields: dict[str, Any], verb: str = "insert") -> None:
    db.execute_sql(insertion(table, list(fields), verb), tuple(fields.values()))


def update(db: SqliteDatabase, table: type[Table], id: Any, fields: dict[str, Any]) -> None:
    settings = ", ".join(f'"{name}" = ?' for name in fields)
    db.execute_sql(f"update {table._meta.table_name} set {settings} where id = ?", (*fields.values(), id))
