"""The summarizer's calls, and the usage limits that hold them back."""

import time
from typing import Any

from peewee import fn

from handover.store.queries import Queries
from handover.store.rows import Run, RunState, Spending
from handover.store.tables import HoldTable, RunTable


class Calls(Queries):
    def get(self, id: int) -> Run | None:
        return self._first(_from_row, RunTable.whole_rows().where(RunTable.id == id))

    def newest(self, limit: int) -> list[Run]:
        return self._all(_from_row, RunTable.whole_rows().order_by(RunTable.id.desc()).limit(limit))

    def last_done(self) -> Run | None:
        return self._first(
            _from_row,
            RunTable.whole_rows().where(RunTable.state == RunState.DONE).order_by(RunTable.id.desc()),
        )

    def start(self, summarizer: str, prompt: str, refusal: str = "") -> int:
        row = RunTable.insert(summarizer=summarizer, started=time.time(), prompt=prompt, refusal=refusal)
        return self._insert(row)

    def change(self, id: int, **fields: Any) -> None:
        self.db.execute(RunTable.update(**fields).where(RunTable.id == id))

    def fail_running(self, why: str) -> None:
        self.db.execute(
            RunTable.update(state=RunState.FAILED, error=why).where(RunTable.state == RunState.RUNNING)
        )

    def spending(self, start: float, end: float) -> Spending:
        sums = (
            fn.coalesce(fn.sum(column), 0).alias(column.name)
            for column in (RunTable.tokens_in, RunTable.tokens_out, RunTable.cost)
        )
        query = RunTable.select(fn.count(RunTable.id).alias("calls"), *sums).where(
            RunTable.started.between(start, end)
        )
        return self._all(Spending, query)[0]

    def holds(self) -> dict[str, float]:
        """Each summarizer that is at its usage limit, and until when."""
        return dict(self.db.execute(HoldTable.select(HoldTable.summarizer, HoldTable.until)))

    def hold(self, summarizer: str, until: float) -> None:
        self.db.execute(HoldTable.insert(summarizer=summarizer, until=until).on_conflict_replace())

    def lift_holds(self) -> None:
        self.db.execute(HoldTable.delete())


def _from_row(state: str, **columns: Any) -> Run:
    return Run(state=RunState(state), **columns)
