"""The turns: what the user said in each, and what the model has yet to be told."""

from collections.abc import Collection
from typing import Any

from peewee import SQL

from handover.store import plain
from handover.store.queries import Queries
from handover.store.rows import Job, Turn
from handover.store.tables import TurnRow

_UNSENT = SQL("digest != ''")
# More values than this do not fit into one statement.
_MOST_JOBS = 5000


class Turns(Queries):
    def _one(self, *conditions: Any) -> Turn | None:
        return self._first(Turn, TurnRow.whole_rows().where(*conditions))

    def _with(self, column: str, value: int | str) -> Turn | None:
        row = plain.row_with(self.db, TurnRow, column, value)
        return Turn(*row) if row else None

    def get(self, id: int) -> Turn | None:
        return self._with("id", id)

    def with_ids(self, ids: list[int]) -> list[Turn]:
        return self._all(Turn, TurnRow.whole_rows().where(TurnRow.id.in_(ids[:_MOST_JOBS])))

    def with_key(self, key: str) -> Turn | None:
        return self._with("key", key)

    def numbered(self, session: str, number: int) -> Turn | None:
        return self._one(TurnRow.session == session, TurnRow.number == number)

    def last_commit(self, branch: str) -> str:
        query = TurnRow.select(TurnRow.commit).where(TurnRow.branch == branch, TurnRow.commit != "")
        return self._first(str, query.order_by(TurnRow.at.desc())) or ""

    def first_among(self, session: str, numbers: list[int], since: float, until: float) -> Turn | None:
        own = TurnRow.whole_rows().where(TurnRow.session == session, TurnRow.number.in_(numbers))
        within = own.where(TurnRow.at > since, TurnRow.at < until)
        return self._first(Turn, within.order_by(TurnRow.number))

    def add(self, turn: Turn) -> int:
        names = [name for name in plain.columns(TurnRow) if name != "id"]
        added = self.db.execute_sql(plain.insertion(TurnRow, names), [getattr(turn, name) for name in names])
        return int(added.lastrowid or 0)

    def change(self, id: int, **fields: Any) -> None:
        plain.update(self.db, TurnRow, id, fields)

    def claim(self, job: Job) -> bool:
        """Give a job its session's unsent turns that no other job has, and tell whether it has any."""
        free = (TurnRow.session == job.session) & _UNSENT & TurnRow.job.is_null()
        self.db.execute(TurnRow.update(job=job.id).where(free))
        return self._exists(TurnRow.select(TurnRow.id).where(TurnRow.job == job.id))

    def unclaimed_sessions(self) -> list[str]:
        return self._column(TurnRow.select(TurnRow.session).where(_UNSENT, TurnRow.job.is_null()).distinct())

    def owned_by(self, jobs: Collection[int]) -> list[Turn]:
        owned = TurnRow.job.in_(list(jobs)[:_MOST_JOBS])
        return self._all(Turn, TurnRow.whole_rows().where(owned).order_by(TurnRow.id))

    def withhold(self, session: str, numbers: Collection[int]) -> None:
        """Keep these turns from the model, and their words from a search."""
        chosen = (TurnRow.session == session) & TurnRow.number.in_(list(numbers))
        self.db.execute(TurnRow.update(prompt="", digest="", job=None).where(chosen))
