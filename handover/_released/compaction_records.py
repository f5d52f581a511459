"""What `handover.compaction.records` lost."""

from typing import Any

from handover._released._current import session_value, store_of
from handover.compaction import records
from handover.project import Project


def of_session(project: Project, session: Any, kind: str = "sessionend") -> None:
    records.of_stored_session(store_of(project), session_value(session), kind)
