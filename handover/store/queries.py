"""What the queries of every table have in common. The tables belong to no database, so each query names one."""

from collections.abc import Callable
from typing import Any, TypeVar

from peewee import SqliteDatabase

from handover.host.record import named_rows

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
