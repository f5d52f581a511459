"""An item in the flat form that the database, the journal, snapshots and JSON share.

Its columns from `status` to `whole` serve every kind, so what they mean depends on the kind. Only this module knows how.
"""

import functools
from collections.abc import Callable, Mapping
from enum import StrEnum
from typing import Any, TypeVar, cast

from msgspec import Struct, to_builtins
from msgspec.structs import asdict, replace

from handover.model.events import Ending, Fate, Referent
from handover.model.items import (
    ITEM_TYPES,
    AttemptItem,
    BackgroundItem,
    BindingItem,
    CheckItem,
    CommandItem,
    DecisionItem,
    DoneItem,
    FailureItem,
    FileItem,
    GoalItem,
    Item,
    Kind,
    Origin,
    Outcome,
    PlanItem,
    PlanStatus,
    Provenance,
    PullRequestItem,
    Reason,
    ReferenceItem,
    ReplyItem,
    RequestItem,
    ResultItem,
    RuleStatus,
    State,
    TitleSource,
    TodoItem,
)

_Status = TypeVar("_Status", bound=StrEnum)
_TEXTS = ("text", "context", "outcome", "markdown", "whole")
# The kinds that have a use of their own for `context`. For a line that was read from a note it is `came_from`.
_WITH_CONTEXT = (
    RequestItem,
    ReferenceItem,
    DecisionItem,
    PlanItem,
    DoneItem,
    CommandItem,
    ResultItem,
    PullRequestItem,
)

# The status of a command that failed is its exit code, or else "failed".
_COMMAND_STATUSES = {Outcome.PASSED: "0", Outcome.UNKNOWN: "", Outcome.RUNNING: "running"}
_COMMAND_OUTCOMES = {status: outcome for outcome, status in _COMMAND_STATUSES.items()}


class ItemRow(Struct, frozen=True):
    id: str
    kind: str
    text: str
    branch: str
    origin: str
    agent: str = ""
    session: str = ""
    turn: int = 0
    at: float = 0.0
    state: str = State.OPEN
    reason: str = ""
    status: str = ""
    context: str = ""
    outcome: str = ""
    current: bool = False
    runs: int = 0
    resets: float = 0.0
    section: str = ""
    markdown: str = ""
    topic: str = ""
    whole: str = ""
    after: str = ""


def to_row(item: Item) -> ItemRow:
    columns = {"after": item.after, **_columns(item)}
    columns["context"] = item.came_from or columns.get("context", "")
    return ItemRow(
        id=item.id,
        kind=item.kind,
        text=item.text,
        branch=item.branch,
        origin=item.origin,
        state=item.state,
        reason=item.reason or "",
        section=item.section,
        markdown=item.markdown,
        topic=item.topic,
        **asdict(item.source),
        **columns,
    )


def from_row(row: ItemRow) -> Item:
    """Raises ValueError for an unknown kind, origin or state. An unknown status or reason counts as none."""
    item_type, origin, state = _classified(row.kind, row.origin, row.state)
    came_from = ""
    is_from_a_note = row.markdown or origin is Origin.IMPORTED
    if row.context and (is_from_a_note or not issubclass(item_type, _WITH_CONTEXT)):
        came_from, row = row.context, replace(row, context="")
    return item_type(
        row.id,
        row.text,
        row.branch,
        origin,
        Provenance(row.agent, row.session, row.turn, row.at),
        state,
        _member(Reason, row.reason),
        row.topic,
        row.section,
        row.markdown,
        came_from=came_from,
        **{"after": row.after, **_details(item_type, row)},
    )


def to_stored(item: Item) -> dict[str, Any]:
    """As the journal and snapshots have it: the row, with the columns of the source under one key."""
    stored: dict[str, Any] = {}
    for name, value in to_builtins(to_row(item)).items():
        if name in Provenance.__struct_fields__:
            stored.setdefault("source", {})[name] = value
        else:
            stored[name] = value
    return stored


def from_stored(stored: Mapping[str, Any]) -> Item:
    columns = {**stored, **stored["source"]}
    del columns["source"]
    return from_row(ItemRow(**columns))


def reworded(item: Item, change: Callable[[str], str]) -> Item:
    """The same item with a change made to each of its texts."""
    row = to_row(item)
    return from_row(replace(row, **{name: change(getattr(row, name)) for name in _TEXTS}))


def _columns(item: Item) -> dict[str, Any]:  # noqa: C901
    """The inverse of `_details`."""
    match item:
        case RequestItem():
            return {
                "status": item.ending or "",
                "context": item.question,
                "outcome": item.answer,
                "current": item.current,
                "runs": int(item.changed_files),
                "resets": item.resets,
                "whole": item.whole,
            }
        case ReferenceItem():
            return {
                "status": item.referent,
                "after": item.request_id,
                "context": item.path,
                "whole": item.content,
                "runs": item.index,
            }
        case CommandItem(outcome=Outcome.FAILED):
            return {"status": _failed(item.exit_code), "context": item.evidence}
        case CommandItem():
            return {"status": _COMMAND_STATUSES[item.outcome], "context": item.evidence}
        case FailureItem() if item.outcome:
            return {"status": _failed(item.exit_code), "context": item.evidence, "runs": item.count}
        case FailureItem():
            return {"context": item.evidence, "runs": item.count}
        case CheckItem():
            return {"status": item.outcome or "", "context": item.evidence}
        case FileItem() if item.deleted:
            return {"status": "deleted"}
        case TodoItem() if item.in_progress:
            return {"status": "in progress", "runs": item.position}
        case DoneItem() if item.commit:
            return {"status": "commit", "context": item.commit, "runs": item.position}
        case DoneItem() if item.ticked:
            return {"status": "ticked", "runs": item.position}
        case TodoItem() | DoneItem():
            return {"runs": item.position}
        case BindingItem():
            return {"status": item.status or "", "outcome": item.withdrawal}
        case GoalItem():
            return {"status": item.taken_from or ""}
        case ReplyItem() if item.is_receipt:
            return {"status": "receipt"}
        case DecisionItem():
            return {"context": item.question}
        case AttemptItem() if item.declined:
            return {"status": "declined"}
        case PlanItem():
            return {"status": item.status, "context": item.path}
        case BackgroundItem():
            return {"status": item.fate}
        case PullRequestItem():
            return {"context": item.url}
    return {}


def _details(item_type: type[Item], row: ItemRow) -> dict[str, Any]:  # noqa: C901
    """The fields that an item has beyond those of every kind."""
    status = row.status
    match item_type.kind:  # The most common kinds come first.
        case Kind.FILE:
            return {"deleted": status == "deleted"}
        case Kind.REPLY:
            return {"is_receipt": status == "receipt"}
        case Kind.REQUEST:
            return {
                "ending": _member(Ending, status),
                "question": row.context,
                "answer": row.outcome,
                "current": bool(row.current),
                "changed_files": bool(row.runs),
                "resets": row.resets,
                "whole": row.whole,
            }
        case Kind.REFERENCE:
            return {
                "referent": _member(Referent, status) or Referent.FILE,
                "request_id": row.after,
                "after": "",
                "path": row.context,
                "content": row.whole,
                "index": row.runs,
            }
        case Kind.COMMAND if status in _COMMAND_OUTCOMES:
            return {"outcome": _COMMAND_OUTCOMES[status], "evidence": row.context}
        case Kind.COMMAND:
            return {"outcome": Outcome.FAILED, "exit_code": _exit_code(status), "evidence": row.context}
        case Kind.FAILURE if not status:
            return {"evidence": row.context, "count": row.runs}
        case Kind.FAILURE:
            return {
                "outcome": Outcome.FAILED,
                "exit_code": _exit_code(status),
                "evidence": row.context,
                "count": row.runs,
            }
        case Kind.CHECK:
            return {"outcome": _member(Outcome, status), "evidence": row.context}
        case Kind.TODO:
            return {"in_progress": status == "in progress", "position": row.runs}
        case Kind.DONE:
            return {"ticked": status == "ticked", "commit": row.context, "position": row.runs}
        case Kind.RULE | Kind.CONSTRAINT:
            return {"status": _member(RuleStatus, status), "withdrawal": row.outcome}
        case Kind.GOAL:
            return {"taken_from": _member(TitleSource, status)}
        case Kind.DECISION:
            return {"question": row.context}
        case Kind.ATTEMPT:
            return {"declined": status == "declined"}
        case Kind.PLAN:
            return {"status": _member(PlanStatus, status) or PlanStatus.PROPOSED, "path": row.context}
        case Kind.BACKGROUND:
            return {"fate": _member(Fate, status) or Fate.RUNNING}
        case Kind.PR:
            return {"url": row.context}
    return {}


@functools.cache
def _classified(kind: str, origin: str, state: str) -> tuple[type[Item], Origin, State]:
    return ITEM_TYPES[Kind(kind)], Origin(origin), State(state)


def _member(statuses: type[_Status], value: str) -> _Status | None:
    return cast("_Status | None", _members(statuses).get(value))


@functools.cache
def _members(statuses: type[StrEnum]) -> dict[str, StrEnum]:
    """Calling an enum takes ten times as long, which a long history feels."""
    return {member.value: member for member in statuses if member.value}


def _failed(exit_code: int | None) -> str:
    return "failed" if exit_code is None else str(exit_code)


def _exit_code(status: str) -> int | None:
    try:
        return int(status)
    except ValueError:
        return None
