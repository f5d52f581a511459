"""An item is one line of knowledge, and each kind of item has a class. The ledger holds those that are open."""

import functools
from collections.abc import Iterable
from enum import StrEnum
from typing import Any, ClassVar, TypeVar

from msgspec import Struct

from handover.model.events import UNFINISHED, Ending, Fate, Referent
from handover.text import digest, fold

# The branch label of what holds in the whole project.
EVERYWHERE = ""
# What an imported item's `came_from` begins with.
FROM_GIT, FROM_FILE, FROM_COLLEAGUE = "git", "file", "colleague"
# How many of a topic's requests stay open, besides the first and the latest.
MOST_REQUESTS = 60


class Kind(StrEnum):
    """What each class of item is called in the database and in JSON."""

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
    REMARK = "remark"
    PLAN = "plan"
    REFERENCE = "reference"
    BACKGROUND = "background"
    CHECK = "check"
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
    # It was imported from a past session, and was never open here.
    HISTORY = "history"


class Outcome(StrEnum):
    """How a command or a check went."""

    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"
    RUNNING = "running"


class RuleStatus(StrEnum):
    # A constraint that sounds lasting.
    CANDIDATE = "candidate"
    # The model picked it from the user's words, or doubts that it still holds.
    PICKED = "picked"
    DOUBTED = "doubted"
    # A script gave it.
    UNATTENDED = "unattended"
    # The user keeps it for every project.
    PERSONAL = "personal"


class PlanStatus(StrEnum):
    PROPOSED = "proposed"
    APPROVED = "approved"


class TitleSource(StrEnum):
    """Where a title was taken from, weakest first. A pinned title beats them all."""

    REQUEST = "request"
    PLAN = "plan"
    CLIENT = "client"
    COMMITS = "commits"
    # The name that the session was given.
    NAME = "name"


_BEYOND_TOPICS = (Kind.RULE, Kind.FACT, Kind.BLOCK, Kind.ISSUE, Kind.SECTION)


class Provenance(Struct, frozen=True):
    agent: str = ""
    session: str = ""
    turn: int = 0
    at: float = 0.0

    def is_turn_of(self, other: "Provenance") -> bool:
        return (self.session, self.turn) == (other.session, other.turn)


class Item(Struct, frozen=True):
    """What all kinds have in common."""

    kind: ClassVar[Kind]
    id: str
    text: str
    branch: str
    origin: Origin
    source: Provenance
    state: State = State.OPEN
    reason: Reason | None = None
    # Empty for what belongs to a branch as a whole, or to the project.
    topic: str = ""
    # The heading under which a person or a model wrote the item, and the Markdown as written.
    section: str = ""
    markdown: str = ""
    # The id of the item that a written line was put after.
    after: str = ""
    # For a hand edit the revision that it was made on; for an import where the file came from.
    came_from: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.branch, self.id

    @property
    def in_full(self) -> str:
        return self.text

    @property
    def pinned(self) -> bool:
        return self.origin is Origin.HAND

    @property
    def is_users(self) -> bool:
        """Whether a person typed or wrote these words."""
        return self.origin in (Origin.USER, Origin.HAND)


class GoalItem(Item, frozen=True):
    """A topic's title."""

    kind = Kind.GOAL
    taken_from: TitleSource | None = None


class RequestItem(Item, frozen=True):
    kind = Kind.REQUEST
    # None for a request that is known only from its turn's prompt.
    ending: Ending | None = None
    # What the agent had asked, if the request is a short answer to that.
    question: str = ""
    # The start of the reply, or the error that came in its place.
    answer: str = ""
    # Whether it belongs to its session's latest turn.
    current: bool = False
    changed_files: bool = False
    # When the limit that ended its turn is lifted.
    resets: float = 0.0
    # All of it, if the text is only its gist.
    whole: str = ""

    @property
    def in_full(self) -> str:
        return self.whole or self.text

    @property
    def awaits_answer(self) -> bool:
        return self.current and self.ending in UNFINISHED


class ReferenceItem(Item, frozen=True):
    """What a request points at."""

    kind = Kind.REFERENCE
    referent: Referent = Referent.FILE
    request_id: str = ""
    path: str = ""
    # The text behind it.
    content: str = ""
    # Which of its request's pictures it is.
    index: int = 0

    @property
    def in_full(self) -> str:
        return self.content or self.text


class ReplyItem(Item, frozen=True):
    kind = Kind.REPLY
    # Whether it only confirms a commit, a push or a pull request.
    is_receipt: bool = False


class RemarkItem(Item, frozen=True):
    """What the agent said as it worked on a turn that has not been answered."""

    kind = Kind.REMARK


class BindingItem(Item, frozen=True):
    """A rule or a constraint."""

    status: RuleStatus | None = None
    # Names the session and the turn in which the user took it back.
    withdrawal: str = ""


class RuleItem(BindingItem, frozen=True):
    kind = Kind.RULE


class ConstraintItem(BindingItem, frozen=True):
    kind = Kind.CONSTRAINT


class DecisionItem(Item, frozen=True):
    kind = Kind.DECISION
    # What the user was asked, if the decision is their answer.
    question: str = ""


class AttemptItem(Item, frozen=True):
    kind = Kind.ATTEMPT
    # Whether the user refused to have it done.
    declined: bool = False


class PlanItem(Item, frozen=True):
    kind = Kind.PLAN
    status: PlanStatus = PlanStatus.PROPOSED
    path: str = ""


class StepItem(Item, frozen=True):
    """A to-do, or something that was done."""

    # Its position in the agent's to-do list.
    position: int = 0


class TodoItem(StepItem, frozen=True):
    kind = Kind.TODO
    in_progress: bool = False


class DoneItem(StepItem, frozen=True):
    kind = Kind.DONE
    # Whether it was a to-do.
    ticked: bool = False
    # The hash, if it is a commit.
    commit: str = ""


class FileItem(Item, frozen=True):
    kind = Kind.FILE
    deleted: bool = False


class CommandItem(Item, frozen=True):
    kind = Kind.COMMAND
    outcome: Outcome = Outcome.UNKNOWN
    # Only of one that failed, and None if nothing but its output shows that.
    exit_code: int | None = None
    # The line or two of its output that say most.
    evidence: str = ""


class BackgroundItem(Item, frozen=True):
    """A command that outlasted its call."""

    kind = Kind.BACKGROUND
    fate: Fate = Fate.RUNNING


class ResultItem(Item, frozen=True):
    """The latest result of a test, a build or a lint."""

    # None for a failure that is told in prose, and is no command.
    outcome: Outcome | None = None
    # The error line, or the line that counts the passes.
    evidence: str = ""


class CheckItem(ResultItem, frozen=True):
    """A check that passed, or whose end is not known."""

    kind = Kind.CHECK


class FailureItem(ResultItem, frozen=True):
    kind = Kind.FAILURE
    # None if nothing but the output shows the failure.
    exit_code: int | None = None
    # How often the check has failed.
    count: int = 0


class PullRequestItem(Item, frozen=True):
    kind = Kind.PR
    url: str = ""


class IssueItem(Item, frozen=True):
    kind = Kind.ISSUE


class BlockItem(Item, frozen=True):
    """Why the branch is blocked."""

    kind = Kind.BLOCK


class NoteItem(Item, frozen=True):
    """Prose of no other kind."""

    kind = Kind.NOTE


class SectionItem(Item, frozen=True):
    """A section that the template does not have, kept as it was written."""

    kind = Kind.SECTION


class SummaryItem(Item, frozen=True):
    """From the model: where the topic stands."""

    kind = Kind.SUMMARY


class FactItem(Item, frozen=True):
    """From the model: what holds for the project beyond the topic."""

    kind = Kind.FACT


ITEM_TYPES: dict[Kind, type[Item]] = {
    item_type.kind: item_type
    for item_type in (
        GoalItem,
        RequestItem,
        RuleItem,
        ConstraintItem,
        DecisionItem,
        FailureItem,
        AttemptItem,
        TodoItem,
        DoneItem,
        FileItem,
        CommandItem,
        ReplyItem,
        BlockItem,
        IssueItem,
        PullRequestItem,
        NoteItem,
        SectionItem,
        RemarkItem,
        PlanItem,
        ReferenceItem,
        BackgroundItem,
        CheckItem,
        SummaryItem,
        FactItem,
    )
}
AnItem = TypeVar("AnItem", bound=Item)


@functools.lru_cache(maxsize=64)  # An item is looked up, made and looked up again.
def item_id(kind: Kind, text: str) -> str:
    """Clones agree on this. Paths and commands differ by case, words do not."""
    if kind not in (Kind.FILE, Kind.COMMAND, Kind.SECTION, Kind.BACKGROUND):
        text = fold(text).strip(' .。!！"“”')
    return digest(kind, text, length=12)


def make_item(
    item_type: type[AnItem], text: str, branch: str, origin: Origin, source: Provenance, **more: Any
) -> AnItem:
    """Make an item from text that is already redacted. A rule gets no branch."""
    if item_type is RuleItem:
        branch = EVERYWHERE
    return item_type(item_id(item_type.kind, text), text, branch, origin, source, **more)


def only(item_type: type[AnItem], items: Iterable[Item]) -> list[AnItem]:
    return [item for item in items if isinstance(item, item_type)]


def newest_first(items: Iterable[AnItem]) -> list[AnItem]:
    return sorted(items, key=_newest_first_key)


def newest(items: Iterable[AnItem]) -> AnItem | None:
    return min(items, key=_newest_first_key, default=None)


def oldest_first(items: Iterable[AnItem]) -> list[AnItem]:
    return sorted(items, key=lambda item: (item.source.at, item.id))


def is_personal(item: Item) -> bool:
    return isinstance(item, RuleItem) and item.status is RuleStatus.PERSONAL


def is_topical(item: Item) -> bool:
    """Whether an item leaves the note with its topic. A line that a person wrote stays until they take it out."""
    return item.kind is Kind.GOAL or not (item.kind in _BEYOND_TOPICS or item.pinned)


def _newest_first_key(item: Item) -> tuple[float, str]:
    return -item.source.at, item.id
