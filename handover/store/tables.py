"""The tables. `rows` says what their columns mean. Changing one needs a step in `schema`."""

import re
from typing import Any

from peewee import (
    SQL,
    AutoField,
    BlobField,
    BooleanField,
    CompositeKey,
    FloatField,
    IntegerField,
    Model,
    Node,
    TextField,
)

from handover.store.rows import JobState


def _default(value: str) -> list[Node]:
    """The hook inserts jobs with plain SQL, so their defaults must be in the schema."""
    return [SQL(f"DEFAULT {value}")]


def _table_name(table: type) -> str:
    return re.sub(r"\B[A-Z]", r"_\g<0>", table.__name__.removesuffix("Row")).lower()


class Table(Model):
    delete: Any  # mypy takes peewee's own stub of this on some machines, and not on others.

    class Meta:
        legacy_table_names = False
        table_function = _table_name

    @classmethod
    def whole_rows(cls) -> Any:
        """Naming every column takes peewee longer than SQLite takes to answer. A step adds columns at the end."""
        return cls.select(SQL("*"))


class JobRow(Table):
    id = AutoField()
    key = TextField(unique=True)
    agent = TextField()
    session = TextField()
    event = TextField()
    transcript = TextField()
    size = IntegerField()
    root = TextField()
    branch = TextField()
    commit = TextField()
    window = IntegerField()
    created = FloatField()
    state = TextField(default=JobState.PENDING, constraints=_default("'pending'"), index=True)
    read = BooleanField(default=False, constraints=_default("0"))
    urgent = BooleanField(default=False, constraints=_default("0"))
    attempts = IntegerField(default=0, constraints=_default("0"))
    not_before = FloatField(default=0, constraints=_default("0"))
    error = TextField(default="", constraints=_default("''"))
    run = IntegerField(default=0, constraints=_default("0"))

    class Meta:
        indexes = ((("session", "size"), False),)


class RunRow(Table):
    id = AutoField()
    summarizer = TextField()
    model = TextField(default="")
    state = TextField(default=JobState.RUNNING)
    started = FloatField(index=True)
    seconds = FloatField(default=0)
    prompt = TextField()
    answer = TextField(default="")
    error = TextField(default="")
    tokens_in = IntegerField(default=0)
    tokens_out = IntegerField(default=0)
    cost = FloatField(default=0)
    dropped = TextField(default="", constraints=_default("''"))
    refusal = TextField(default="", constraints=_default("''"))
    fallback = TextField(default="", constraints=_default("''"))


class HoldRow(Table):
    """A summarizer at its usage limit, which no job may call before `until`."""

    summarizer = TextField(primary_key=True)
    until = FloatField()


class SessionRow(Table):
    id = TextField(primary_key=True)
    agent = TextField()
    transcript = TextField()
    root = TextField()
    branch = TextField()
    commit = TextField(default="")
    seen = TextField(default="")
    settled = IntegerField(default=0)
    active = FloatField(default=0)
    cursor = TextField(default="{}")
    progress = TextField(default="{}")
    turn = IntegerField(default=0)
    briefed = FloatField(default=0)
    window = IntegerField(default=0)
    warned = IntegerField(default=0)
    checkpoint_at = FloatField(default=0)
    checkpoint_tokens = IntegerField(default=0)
    topic = TextField(default="", constraints=_default("''"))
    offered = TextField(default="", constraints=_default("''"))
    next_topic = TextField(default="", constraints=_default("''"))


class TurnRow(Table):
    id = AutoField()
    key = TextField(unique=True)
    agent = TextField()
    session = TextField()
    number = IntegerField()
    branch = TextField()
    commit = TextField(default="")
    at = FloatField()
    prompt = TextField(default="")
    digest = TextField(default="")
    job = IntegerField(null=True, index=True)
    topic = TextField(default="", constraints=_default("''"), index=True)
    ending = TextField(default="", constraints=_default("''"))

    class Meta:
        indexes = ((("session", "number"), False), (("branch", "at"), False))


TurnRow.add_index(TurnRow.index(TurnRow.session, where=SQL("digest != ''"), name="turn_unsent"))


class ItemRow(Table):
    id = TextField()
    kind = TextField()
    text = TextField()
    branch = TextField()
    origin = TextField()
    agent = TextField()
    session = TextField()
    turn = IntegerField()
    at = FloatField()
    state = TextField()
    reason = TextField()
    status = TextField()
    context = TextField()
    outcome = TextField()
    current = BooleanField()
    runs = IntegerField()
    resets = FloatField()
    section = TextField()
    markdown = TextField()
    topic = TextField(default="", constraints=_default("''"))
    whole = TextField(default="", constraints=_default("''"))
    after = TextField(default="", constraints=_default("''"))

    class Meta:
        primary_key = CompositeKey("id", "branch", "topic")
        indexes = (
            (("topic", "state", "branch"), False),
            (("kind", "state"), False),
            (("topic", "kind", "state", "at"), False),
        )


class TopicRow(Table):
    id = TextField(primary_key=True)
    branch = TextField()
    started = FloatField()
    updated = FloatField()
    agent = TextField()
    session = TextField()
    asked = FloatField()
    ending = TextField()
    resets = FloatField()
    commit = TextField()
    attended = BooleanField()
    closed = TextField()
    closed_at = FloatField()
    joined = TextField()
    handed_to = TextField()
    handed_at = FloatField()
    taker = TextField(default="", constraints=_default("''"))
    probe = TextField(default="", constraints=_default("''"))
    root = TextField(default="", constraints=_default("''"))
    began = FloatField(default=0, constraints=_default("0"))
    received = FloatField(default=0, constraints=_default("0"), index=True)
    reported = FloatField(default=0, constraints=_default("0"))
    was_cut = BooleanField(default=False, constraints=_default("0"))
    mode = TextField(default="", constraints=_default("''"))

    class Meta:
        indexes = ((("branch", "received"), False), (("closed", "ending"), False))


class RevisionRow(Table):
    id = AutoField()
    revision = TextField(index=True)
    branch = TextField()
    at = FloatField()
    cause = TextField()
    text = TextField()
    sources = TextField(default="{}")
    open_items = TextField(default="[]")
    topic = TextField(default="", constraints=_default("''"))


class WorktreeRow(Table):
    root = TextField(primary_key=True)
    stale = IntegerField(default=0)
    level = IntegerField(default=0)
    error = TextField(default="")


class NoteFileRow(Table):
    path = TextField(primary_key=True)
    seen = TextField(default="")
    agent_edit = FloatField(default=0)
    revision = TextField(default="", constraints=_default("''"))


class AuditRow(Table):
    id = AutoField()
    session = TextField()
    at = FloatField()
    boundary = TextField()
    judged = BooleanField(default=False)


class BriefRow(Table):
    id = AutoField()
    at = FloatField()
    agent = TextField()
    session = TextField()
    topic = TextField()
    branch = TextField()
    source = TextField()
    text = TextField()


class BodyRow(Table):
    key = TextField(primary_key=True)
    # The release that wrote it.
    version = TextField()
    text = TextField()


class FlagRow(Table):
    name = TextField(primary_key=True)
    value = TextField()
    at = FloatField()


class NoticeRow(Table):
    """A line for the user, which the session's next hook shows."""

    id = AutoField()
    session = TextField()
    text = TextField()


class AccountRow(Table):
    """What a session's hooks saw of its account, as `host.accounts` writes it."""

    session = TextField(primary_key=True)
    marks = TextField()


class VectorRow(Table):
    """What an item means, as `meaning.encoder` writes it."""

    row = IntegerField(primary_key=True)
    data = BlobField()


class MemoryRow(Table):
    file = TextField()
    text = TextField()
    agent = TextField()
    at = FloatField()

    class Meta:
        primary_key = CompositeKey("file", "text")


TABLES = (
    MemoryRow,
    VectorRow,
    FlagRow,
    NoticeRow,
    AccountRow,
    BodyRow,
    BriefRow,
    TopicRow,
    JobRow,
    RunRow,
    HoldRow,
    SessionRow,
    TurnRow,
    ItemRow,
    RevisionRow,
    WorktreeRow,
    NoteFileRow,
    AuditRow,
)
