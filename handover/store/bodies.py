"""The stored bodies of briefs: one for the project, one for each branch, and one for each topic that is wanted.

A trigger deletes a body in the transaction that changes what it was made from, so none is ever stale.
Hooks import this: standard library only.
"""

import handover
from handover.host import quick_json
from handover.host.work_state import FileEdit
from handover.note.brief import Body, Line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any

PROJECT = ""
_BRANCH = "branch "
_KEY_OF_ITEM = f"""case when {{0}}.topic != '' then {{0}}.topic
    when {{0}}.branch != '' then '{_BRANCH}' || {{0}}.branch else '' end"""


def of_branch(branch: str) -> str:
    """The key of what belongs to a branch as a whole. A topic's key is its id."""
    return _BRANCH + branch


def branch_in(key: str) -> str:
    if not key.startswith(_BRANCH):
        return ""
    return key.removeprefix(_BRANCH)


def create_triggers(database: "Connection") -> None:
    old, new = _KEY_OF_ITEM.format("old"), _KEY_OF_ITEM.format("new")
    changes = {
        "insert on item": new,
        "delete on item": old,
        "update on item": f"{old}, {new}",
        "update of branch, updated, agent, ending, closed on topic": "new.id",
    }
    for number, (change, keys) in enumerate(changes.items()):
        deletion = f"delete from body where key in ({keys})"
        database.execute(f"create trigger outdate_body_{number} after {change} begin {deletion}; end")


def get(database: "Connection", key: str) -> Body | None:
    rows = database.execute(
        "select text from body where key = ? and version = ?", (key, handover.__version__)
    ).fetchall()
    if not rows:
        return None
    return from_stored(quick_json.parse(rows[0][0]))


def put(database: "Connection", key: str, body: Body) -> None:
    """Call this inside the transaction that read its items."""
    database.execute(
        "insert or replace into body values (?, ?, ?)",
        (key, handover.__version__, quick_json.dump(to_stored(body))),
    )


def to_stored(body: Body) -> "dict[str, Any]":
    lines = [
        [line.slot, line.forms, line.rank, line.delay, line.leads, line.had_items] for line in body.lines
    ]
    return {**body.fields(), "lines": lines, "edits": [list(edit.fields().values()) for edit in body.edits]}


def from_stored(fields: "Any") -> Body:
    lines = [
        Line(slot, forms, (), rank, delay, leads, (), had_items)
        for slot, forms, rank, delay, leads, had_items in fields["lines"]
    ]
    return Body(**{**fields, "lines": lines, "edits": [FileEdit(*edit) for edit in fields["edits"]]})
