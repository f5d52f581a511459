"""The tables. Each has a column for each field of its row's class, in that order. Changing one needs a migration."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import NODEFAULT, Struct, structs
from peewee import (
    SQL,
    AutoField,
    BlobField,
    BooleanField,
    CompositeKey,
    FloatField,
    IntegerField,
    Model,
    TextField,
)

from handover.model import job
from handover.model.item_row import ItemRow
from handover.model.record import Record
from handover.model.topic import Topic
from handover.store import rows
from handover.store.memories import Memory

# Anything else is text: a string, a state or JSON.
_COLUMN_TYPES = {
    int: IntegerField,
    int | None: IntegerField,
    float: FloatField,
    bool: BooleanField,
    bytes: BlobField,
}


class Table(Model):
    delete: Any  # mypy takes peewee's own stub of this on some machines, and not on others.

    class Meta:
        legacy_table_names = False

    @classmethod
    def whole_rows(cls) -> Any:
        """Naming every column takes peewee longer than SQLite takes to answer."""
        return cls.select(SQL("*"))


def _fields(row: type[Struct] | type[Record]) -> Iterator[tuple[str, Any, Any]]:
    """Each field's name, type and default."""
    if issubclass(row, Record):
        for name, annotation in row.__annotations__.items():
            yield name, annotation, getattr(row, name, NODEFAULT)
    else:
        for field in structs.fields(row):
            yield field.name, field.type, field.default


def _sql_default(default: str | float) -> SQL:
    if isinstance(default, str):
        return SQL(f"DEFAULT '{default}'")
    return SQL(f"DEFAULT {default:g}")


def _table(
    name: str,
    row: type[Struct] | type[Record],
    key: str = "id",
    unique: str = "",
    indexes: Iterable[str] = (),
    sql_defaults_from: str = "",
    not_stored_from: str = "",
) -> Any:
    """A key or an index names its columns with spaces between them.

    From `sql_defaults_from` on, the defaults are in the schema too: a later format added those columns, or a hook
    leaves them out of its plain SQL.
    """
    columns: dict[str, Any] = {}
    has_sql_default = False
    for column, annotation, default in _fields(row):
        if column == not_stored_from:
            break
        has_sql_default |= column == sql_defaults_from
        column_type = _COLUMN_TYPES.get(annotation, TextField)
        if column == key and annotation is int:
            column_type = AutoField
        options: dict[str, Any] = {}
        if default is not NODEFAULT:
            options["default"] = default
        if has_sql_default:
            options["constraints"] = [_sql_default(default)]
        columns[column] = column_type(
            primary_key=column == key, unique=column == unique, null=default is None, **options
        )
    meta: dict[str, Any] = {"table_name": name, "indexes": [(index.split(), False) for index in indexes]}
    if key not in columns:
        meta["primary_key"] = CompositeKey(*key.split())
    return type(name, (Table,), {**columns, "Meta": type("Meta", (), meta)})


AccountTable = _table("account", rows.SessionAccount, key="session")
AuditTable = _table("audit", rows.Audit)
BodyTable = _table("body", rows.StoredBody, key="key")
BriefTable = _table("brief", rows.GivenBrief)
FlagTable = _table("flag", rows.Flag, key="name")
HoldTable = _table("hold", rows.Hold, key="summarizer")
ItemTable = _table(
    "item",
    ItemRow,
    key="id branch topic",
    indexes=["topic state branch", "kind state", "topic kind state at"],
    sql_defaults_from="topic",
)
JobTable = _table("job", job.Job, unique="key", indexes=["state", "session size"], sql_defaults_from="state")
MemoryTable = _table("memory", Memory, key="file text")
NoteFileTable = _table("note_file", rows.NoteFile, key="path", sql_defaults_from="revision")
NoticeTable = _table("notice", rows.PendingNotice)
RevisionTable = _table("revision", rows.Revision, indexes=["revision"], sql_defaults_from="topic")
CallTable = _table("run", rows.ModelCall, indexes=["started"], sql_defaults_from="dropped")
SessionTable = _table("session", rows.Session, sql_defaults_from="topic")
TopicTable = _table(
    "topic",
    Topic,
    indexes=["received", "branch received", "closed ending"],
    sql_defaults_from="taker",
    not_stored_from="found",
)
TurnTable = _table(
    "turn",
    rows.Turn,
    unique="key",
    indexes=["job", "topic", "session number", "branch at"],
    sql_defaults_from="topic",
)
TurnTable.add_index(TurnTable.index(TurnTable.session, where=SQL("digest != ''"), name="turn_unsent"))
VectorTable = _table("vector", rows.Vector, key="row")
WorktreeTable = _table("worktree", rows.WorktreeRow, key="root")

TABLES = (
    MemoryTable,
    VectorTable,
    FlagTable,
    NoticeTable,
    AccountTable,
    BodyTable,
    BriefTable,
    TopicTable,
    JobTable,
    CallTable,
    HoldTable,
    SessionTable,
    TurnTable,
    ItemTable,
    RevisionTable,
    WorktreeTable,
    NoteFileTable,
    AuditTable,
)
