"""Statements as plain SQL, for the rows that every turn writes: peewee takes longer to compose one than SQLite to run it."""

from collections.abc import Iterable
from typing import Any

from peewee import SqliteDatabase

from handover.host.record import named_rows
from handover.store.tables import Table


def columns(table: type[Table]) -> list[str]:
    return list(table._meta.sorted_field_names)


def _quoted(names: Iterable[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)


def insertion(table: type[Table], names: list[str], verb: str = "insert") -> str:
    return f"{verb} into {table._meta.table_name} ({_quoted(names)}) values ({', '.join('?' * len(names))})"


def row_with(db: SqliteDatabase, table: type[Table], column: str, value: Any) -> dict[str, Any] | None:
    """By a column whose values are unique."""
    cursor = db.execute_sql(f'select * from {table._meta.table_name} where "{column}" = ?', (value,))
    return next(iter(named_rows(cursor)), None)


def update(db: SqliteDatabase, table: type[Table], id: Any, fields: dict[str, Any]) -> None:
    settings = ", ".join(f'"{name}" = ?' for name in fields)
    db.execute_sql(f"update {table._meta.table_name} set {settings} where id = ?", (*fields.values(), id))
