"""The turns: what the user said in each, and what the model has yet to be told."""

from collections.abc import Collection
from typing import Any

from peewee import SQL

from handover.model.events import Ending
from handover.model.job import Job
from handover.store import queries
from handover.store.queries import Queries
from handover.store.rows import Turn
from handover.store.tables import TurnTable

_UNSENT = SQL("digest != ''")
# More values than this do not fit into one statement.
_MOST_VALUES = 5000


class Turns(Queries):
    def _with(self, column: str, value: int | str) -> Turn | None:
        row = queries.row_with(self.db, TurnTable, column, value)
        return _from_row(**row) if row else None

    def get(self, id: int) -> Turn | None:
        return self._with("id", id)

    def with_ids(self, ids: list[int]) -> list[Turn]:
        return self._all(_from_row, TurnTable.whole_rows().where(TurnTable.id.in_(ids[:_MOST_VALUES])))

    def with_key(self, key: str) -> Turn | None:
        return self._with("key", key)

    def numbered(self, session: str, number: int) -> Turn | None:
        query = TurnTable.whole_rows().where(TurnTable.session == session, TurnTable.number == number)
        return self._first(_from_row, query)

    def in_topics(self, topics: list[str]) -> list[Turn]:
        """Oldest first, without what waits for the model."""
        columns = [field for field in TurnTable._meta.sorted_fields if field is not TurnTable.digest]
        query = (
            TurnTable.select(*columns).where(TurnTable.topic.in_(topics)).order_by(TurnTable.at, TurnTable.id)
        )
        return self._all(_from_row, query)

    def of_topic(self, topic: str) -> list[Turn]:
        """Oldest first."""
        query = TurnTable.whole_rows().where(TurnTable.topic == topic).order_by(TurnTable.at, TurnTable.id)
        return self._all(_from_row, query)

    def last_commit(self, branch: str) -> str:
        query = TurnTable.select(TurnTable.commit).where(TurnTable.branch == branch, TurnTable.commit != "")
        return self._first_text(query.order_by(TurnTable.at.desc()))

    def first_among(self, session: str, numbers: list[int], since: float, until: float) -> Turn | None:
        own = TurnTable.whole_rows().where(TurnTable.session == session, TurnTable.number.in_(numbers))
        within = own.where(TurnTable.at > since, TurnTable.at < until)
        return self._first(_from_row, within.order_by(TurnTable.number))

    def add(self, turn: Turn) -> int:
        names = [name for name in queries.columns(TurnTable) if name != "id"]
        added = self.db.execute_sql(
            queries.insertion(TurnTable, names), [getattr(turn, name) for name in names]
        )
        return int(added.lastrowid or 0)

    def change(self, id: int, **fields: Any) -> None:
        queries.update(self.db, TurnTable, id, fields)

    def claim(self, job: Job) -> bool:
        """Give a job its session's unsent turns that no other job has, and tell whether it has any."""
        free = (TurnTable.session == job.session) & _UNSENT & TurnTable.job.is_null()
        self.db.execute(TurnTable.update(job=job.id).where(free))
        return self._exists(TurnTable.select(TurnTable.id).where(TurnTable.job == job.id))

    def unclaimed_sessions(self) -> list[str]:
        return self._column(
            TurnTable.select(TurnTable.session).where(_UNSENT, TurnTable.job.is_null()).distinct()
        )

    def owned_by(self, jobs: Collection[int]) -> list[Turn]:
        owned = TurnTable.job.in_(list(jobs)[:_MOST_VALUES])
        return self._all(_from_row, TurnTable.whole_rows().where(owned).order_by(TurnTable.id))

    def withhold(self, session: str, numbers: Collection[int]) -> None:
        """Keep these turns from the model, and their words from a search."""
        chosen = (TurnTable.session == session) & TurnTable.number.in_(list(numbers))
        self.db.execute(TurnTable.update(prompt="", digest="", files="", job=None).where(chosen))


def _from_row(ending: str, **columns: Any) -> Turn:
    if not ending:
        return Turn(**columns)
    return Turn(ending=Ending(ending), **columns)
