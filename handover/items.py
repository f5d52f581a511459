"""An item is one line of knowledge. The ledger holds those that are open."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from handover.text import digest, fold

# The branch label of what holds in the whole project.
EVERYWHERE = ""
# The context of an imported item begins with where it came from.
FROM_GIT, FROM_FILE = "git", "file"

# The statuses of a to-do, a plan, a command and a file.
ACTIVE, TICKED = "in progress", "ticked"
PROPOSED, APPROVED = "proposed", "approved"
RUNNING, DECLINED = "running", "declined"
# Those of a constraint that sounds lasting, and of a rule that the model picked or doubts, or that a script gave.
CANDIDATE, PICKED, DOUBTED, UNATTENDED = "candidate", "picked", "doubted", "unattended"
# That of a rule which the user keeps for every project.
PERSONAL = "personal"
# How many of a topic's requests stay open, besides the first and the latest.
MOST_REQUESTS = 60


class Kind(StrEnum):
    GOAL = "goal"
    REQUEST = "request"
    RULE = "rule"
    CONSTRAINT = "constraint"
    DECISION = "decision"
    FAILURE = "failure"
    ATTEMPT = "attempt"
    TODO = "todo"
    DONE = "done"
    FILE = "file"
    COMMAND = "command"
    REPLY = "reply"
    BLOCK = "block"
    ISSUE = "issue"
    PR = "pr"
    NOTE = "note"
    SECTION = "section"
    # What the agent said as it worked on a turn that has not been answered.
    REMARK = "remark"
    PLAN = "plan"
    # What a request points at. Its status is a `Referent`, and `after` is the request's id.
    REFERENCE = "reference"
    # A command that outlasted its call. Its status is a `Fate`.
    BACKGROUND = "background"
    # A check that passed, or whose end is not known. One that failed is a FAILURE.
    CHECK = "check"
    # From the model: where the topic stands, and what holds for the project beyond it.
    SUMMARY = "summary"
    FACT = "fact"


class Origin(StrEnum):
    USER = "user"
    HAND = "hand edit"
    EXTRACTED = "extracted"
    MODEL = "model"
    IMPORTED = "imported"


class State(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    DISMISSED = "dismissed"


class Reason(StrEnum):
    """Why an item left the note."""

    DONE = "done"
    PASSED = "passed"
    OLD = "old"
    REPLACED = "replaced"
    REWOUND = "rewound"
    WITHDRAWN = "withdrawn"
    SETTLED = "settled by the model"
    DROPPED = "dropped by the model"
    WRONG = "marked wrong by the model"
    TICKED = "ticked"
    DELETED = "deleted by hand"
    RESOLVED = "resolved"


class Closed(StrEnum):
    """How a topic came to be done."""

    DONE = "done"
    MERGED = "merged"
    RESOLVED = "resolved"
    # It was read from an earlier session, and was never open here.
    HISTORY = "history"


_TEXTS = ("text", "context", "outcome", "markdown", "whole")
_BEYOND_TOPICS = (Kind.RULE, Kind.FACT, Kind.BLOCK, Kind.ISSUE, Kind.SECTION)


class Source(Struct, frozen=True):
    agent: str = ""
    session: str = ""
    turn: int = 0
    at: float = 0.0

    def is_turn_of(self, other: "Source") -> bool:
        return (self.session, self.turn) == (other.session, other.turn)


class Item(Struct, frozen=True):
    id: str
    kind: Kind
    text: str
    branch: str
    origin: Origin
    source: Source
    state: State = State.OPEN
    reason: str = ""
    # A request's `Ending`, a command's exit code, "deleted" for a file, "ticked" for a finished to-do.
    status: str = ""
    # The question that a short answer answers, a failure's error line, or where an import came from.
    context: str = ""
    # The start of the reply to a request, or the error that ended its turn.
    outcome: str = ""
    # Whether a request belongs to its session's latest turn.
    current: bool = False
    # How often a command failed; for a request, 1 if it led to a change of files; a to-do's place in its list.
    runs: int = 0
    resets: float = 0.0
    # The heading under which a person or a model wrote the item, and the Markdown as written.
    section: str = ""
    markdown: str = ""
    # Empty for what belongs to a branch as a whole, or to the project.
    topic: str = ""
    # All of a request whose text is only its gist, or the text behind a reference.
    whole: str = ""
    # The id of the item that a written line was put after.
    after: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.branch, self.id

    @property
    def in_full(self) -> str:
        return self.whole or self.text

    @property
    def pinned(self) -> bool:
        return self.origin is Origin.HAND

    @property
    def is_users(self) -> bool:
        """Whether a person typed or wrote these words."""
        return self.origin in (Origin.USER, Origin.HAND)

    def reworded(self, change: Callable[[str], str]) -> "Item":
        """The same item with a change made to each of its texts."""
        texts: dict[str, Any] = {name: change(getattr(self, name)) for name in _TEXTS}
        return replace(self, **texts)


def item_id(kind: Kind, text: str) -> str:
    """Clones agree on this. Paths and commands differ by case, words do not."""
    exact = kind in (Kind.FILE, Kind.COMMAND, Kind.SECTION, Kind.BACKGROUND)
    return digest(kind, text if exact else fold(text).strip(' .。!！"“”'), length=12)


def make_item(kind: Kind, text: str, branch: str, origin: Origin, source: Source, **more: Any) -> Item:
    """Make an item from text that is already redacted. A rule gets no branch."""
    label = EVERYWHERE if kind is Kind.RULE else branch
    return Item(item_id(kind, text), kind, text, label, origin, source, **more)


def _age(item: Item) -> tuple[float, str]:
    return -item.source.at, item.id


def newest_first(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=_age)


def newest(items: Iterable[Item]) -> Item | None:
    return min(items, key=_age, default=None)


def oldest_first(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (item.source.at, item.id))


def is_topical(item: Item) -> bool:
    """Whether an item leaves the note with its topic. A line that a person wrote stays until they take it out."""
    return item.kind is Kind.GOAL or not (item.kind in _BEYOND_TOPICS or item.pinned)


class Ledger:
    """One topic's open items in memory, with those of its branch and project, and the changes not yet stored."""

    def __init__(self, items: Iterable[Item] = (), topic: str = "") -> None:
        self.topic = topic
        self._open: defaultdict[Kind, dict[tuple[str, str], Item]] = defaultdict(dict)
        self.changes: dict[tuple[str, str], Item | None] = {}
        for item in items:
            self._open[item.kind][item.key] = item

    def all(self) -> list[Item]:
        return [item for items in self._open.values() for item in items.values()]

    def of(self, kind: Kind, branch: str) -> list[Item]:
        """The open items of one kind that hold on a branch."""
        return [item for item in self._open[kind].values() if item.branch in (branch, EVERYWHERE)]

    def get(self, kind: Kind, branch: str, id: str) -> Item | None:
        return self._open[kind].get((branch, id))

    def drop(self, item: Item) -> None:
        """Remove an item without a trace."""
        self._open[item.kind].pop(item.key, None)
        self.changes[item.key] = None

    def put(self, item: Item) -> None:
        if item.topic != (topic := self.topic if is_topical(item) else ""):
            item = replace(item, topic=topic)
        self._open[item.kind][item.key] = self.changes[item.key] = item

    def add(self, item: Item) -> None:
        """Put an item, unless a person has pinned the same."""
        known = self._open[item.kind].get(item.key)
        if known is None or not known.pinned:
            self.put(item)

    def close(self, item: Item, reason: Reason) -> None:
        self._open[item.kind].pop(item.key, None)
        state = State.DISMISSED if reason in (Reason.DELETED, Reason.REWOUND) else State.CLOSED
        self.changes[item.key] = replace(item, state=state, reason=reason)

    def move(self, item: Item, branch: str) -> None:
        self.drop(item)
        self.put(replace(item, branch=branch))

    def replace_all(self, item: Item) -> None:
        """Make an item the only one of its kind on its branch."""
        for other in self.of(item.kind, item.branch):
            self.close(other, Reason.REPLACED)
        self.put(item)

    def finish(self, todo: Item, reason: Reason, source: Source) -> None:
        """Close a to-do, and list it as done."""
        self.close(todo, reason)
        self.add(
            make_item(
                Kind.DONE, todo.text, todo.branch, Origin.EXTRACTED, source, status=TICKED, runs=todo.runs
            )
        )
