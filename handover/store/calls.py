"""The summarizer's calls, and the usage limits that hold them back."""

import time
from typing import Any

from peewee import fn

from handover.store.queries import Queries
from handover.store.rows import CallState, ModelCall, Spending
from handover.store.tables import CallTable, HoldTable


class Calls(Queries):
    def get(self, id: int) -> ModelCall | None:
        return self._first(_from_row, CallTable.whole_rows().where(CallTable.id == id))

    def newest(self, limit: int) -> list[ModelCall]:
        return self._all(_from_row, CallTable.whole_rows().order_by(CallTable.id.desc()).limit(limit))

    def last_done(self) -> ModelCall | None:
        return self._first(
            _from_row,
            CallTable.whole_rows().where(CallTable.state == CallState.DONE).order_by(CallTable.id.desc()),
        )

    def start(self, summarizer: str, prompt: str, refusal: str = "") -> int:
        row = CallTable.insert(summarizer=summarizer, started=time.time(), prompt=prompt, refusal=refusal)
        return self._insert(row)

    def change(self, id: int, **fields: Any) -> None:
        self.db.execute(CallTable.update(**fields).where(CallTable.id == id))

    def fail_running(self, why: str) -> None:
        self.db.execute(
            CallTable.update(state=CallState.FAILED, error=why).where(CallTable.state == CallState.RUNNING)
        )

    def spending(self, start: float, end: float) -> Spending:
        sums = (
            fn.coalesce(fn.sum(column), 0).alias(column.name)
            for column in (CallTable.tokens_in, CallTable.tokens_out, CallTable.cost)
        )
        query = CallTable.select(fn.count(CallTable.id).alias("calls"), *sums).where(
            CallTable.started.between(start, end)
        )
        return self._all(Spending, query)[0]

    def holds(self) -> dict[str, float]:
        """Each summarizer that is at its usage limit, and until when."""
        return dict(self.db.execute(HoldTable.select(HoldTable.summarizer, HoldTable.until)))

    def hold(self, summarizer: str, until: float) -> None:
        self.db.execute(HoldTable.insert(summarizer=summarizer, until=until).on_conflict_replace())

    def lift_holds(self) -> None:
        self.db.execute(HoldTable.delete())


def _from_row(state: str, **columns: Any) -> ModelCall:
    return ModelCall(state=CallState(state), **columns)
