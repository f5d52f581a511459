"""`handover.compaction.fill`."""

from pathlib import Path
from typing import Any

from handover._released._current import session_value, store_of
from handover.compaction import context
from handover.project import Project


def of(session: Any) -> context.Fill:
    return context.fill_of(session_value(session))


def checkpoint(project: Project, session: Any, cause: str, backup: bool = False) -> Path:
    return context.take_checkpoint(store_of(project), session and session_value(session), cause, backup)


def watch(project: Project, session: Any, mid_turn: bool) -> None:
    context.watch(store_of(project), session_value(session), mid_turn)
