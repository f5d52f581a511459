"""`handover.store.models`: the tables, bound to the project that was connected last."""

from typing import Any

from handover._released._current import db as db
from handover.store import tables
from handover.store.rows import UNFINISHED as UNFINISHED
from handover.store.rows import WAITING as WAITING
from handover.store.rows import JobState as JobState


class Table(tables.Table):
    class Meta:
        database = db
        only_save_dirty = True


def _bound(name: str, table: Any) -> Any:
    """A model of its own with the same columns, so that the store's tables stay unbound."""
    options = {"database": db, "only_save_dirty": True, "table_name": table._meta.table_name}
    return type(name, (table, Table), {"Meta": type("Meta", (), options), "__module__": __name__})


Job = _bound("Job", tables.JobRow)
Run = _bound("Run", tables.RunRow)
Hold = _bound("Hold", tables.HoldRow)
Session = _bound("Session", tables.SessionRow)
Turn = _bound("Turn", tables.TurnRow)
ItemRow = _bound("ItemRow", tables.ItemRow)
Revision = _bound("Revision", tables.RevisionRow)
Worktree = _bound("Worktree", tables.WorktreeRow)
NoteFile = _bound("NoteFile", tables.NoteFileRow)
Audit = _bound("Audit", tables.AuditRow)
TABLES = (Job, Run, Hold, Session, Turn, ItemRow, Revision, Worktree, NoteFile, Audit)
