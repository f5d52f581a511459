"""The compactions that were seen, and their verdicts."""

from handover.store.queries import Queries
from handover.store.rows import Audit
from handover.store.tables import AuditTable


class Audits(Queries):
    def add(self, session: str, at: float, boundary: str) -> None:
        self.db.execute(AuditTable.insert(session=session, at=at, boundary=boundary))

    def unjudged(self) -> list[Audit]:
        return self._all(Audit, AuditTable.whole_rows().where(~AuditTable.judged))

    def judge(self, id: int, boundary: str) -> None:
        self.db.execute(AuditTable.update(boundary=boundary, judged=True).where(AuditTable.id == id))

    def last_judged(self) -> Audit | None:
        return self._first(
            Audit, AuditTable.whole_rows().where(AuditTable.judged).order_by(AuditTable.id.desc())
        )

    def any_since(self, session: str, moment: float) -> bool:
        return self._exists(
            AuditTable.select(AuditTable.id).where(AuditTable.session == session, AuditTable.at > moment)
        )
