"""The briefs as they were given. The hooks write them."""

from handover.store.queries import Queries
from handover.store.rows import GivenBrief
from handover.store.tables import BriefTable


class Briefs(Queries):
    def newest(self, limit: int) -> list[GivenBrief]:
        return self._all(GivenBrief, BriefTable.whole_rows().order_by(BriefTable.id.desc()).limit(limit))
