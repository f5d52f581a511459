"""All that a note is made from."""

from collections import defaultdict
from enum import StrEnum
from functools import cached_property
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from handover import agents, config
from handover.extract import requests
from handover.host.work_state import FileEdit, WorkState
from handover.model.events import UNFINISHED, Ending
from handover.model.items import (
    MOST_REQUESTS,
    AnItem,
    DoneItem,
    FileItem,
    Item,
    Kind,
    Origin,
    PlanItem,
    PlanStatus,
    RequestItem,
    newest,
    newest_first,
    oldest_first,
    only,
)
from handover.model.topic import Topic
from handover.note.brief import Line
from handover.note.header import Mention, Words
from handover.text import one_line

_MARKS = {Origin.HAND: "pinned", Origin.MODEL: "summary", Origin.IMPORTED: "imported"}

# Characters for each level of depth.
BUDGETS = {1: 2000, 2: 4000, 3: 6000}
_RULES_IN_ANY_NOTE = 40
_MUCH_WORK, _MANY_FILES = 25, 10


class BranchStatus(StrEnum):
    ACTIVE = "active"
    BLOCKED = "blocked"


# MERGED: What the parts of a note share: its style, and its own words.


class Style(Struct, frozen=True):
    language: str = "en"
    # A shared note has no dates, which would differ between clones, and by default quotes no dialogue.
    shared: bool = False
    dialogue: bool = True
    # A brief is paid for at every start, so it has no old answers, and no pastes that their turn has dealt with.
    terse: bool = False
    # Lines that mention these words get space first.
    topic: str = ""


class Sheet(Struct, frozen=True):
    items: list[Item]
    branch: str
    # Heads the note when no goal is known.
    name: str
    commit: str = ""
    style: Style = field(default_factory=Style)
    level: int = 0
    budget: int = 0
    topic: Topic | None = None
    others: tuple[Mention, ...] = ()
    # How many more topics the branch has than are shown or mentioned.
    unmentioned: int = 0
    # The request that a feature branch began with, if that was in an earlier topic.
    began: Item | None = None
    # The number and address of the pull request that another topic opened for the branch.
    branch_pr: tuple[str, str] | None = None
    since: WorkState | None = None
    # The checkout and the home that a live note is written for.
    writer: str = ""

    def sized(self, level: int, budget: int) -> "Sheet":
        """A level or a budget that was asked for beats both settings."""
        return replace(self, level=level or self.level, budget=budget) if level or budget else self

    @property
    def edits(self) -> list[FileEdit]:
        """The latest first."""
        files = newest_first(item for item in only(FileItem, self.items) if not item.markdown)
        return [FileEdit(item.text, item.source.at, item.deleted) for item in files]

    @property
    def commits(self) -> list[str]:
        return [
            item.commit
            for item in only(DoneItem, self.items)
            if item.commit and item.origin is Origin.EXTRACTED
        ]

    def first(self, kind: Kind) -> Item | None:
        return newest(item for item in self.items if item.kind is kind)

    @property
    def latest(self) -> Item | None:
        """The newest item of this branch's work. Rules and facts may come from any branch."""
        work = [item for item in self.items if item.kind not in (Kind.RULE, Kind.FACT)]
        return newest(work or self.items)

    @property
    def topic_id(self) -> str:
        return self.topic.id if self.topic else ""

    @property
    def updated(self) -> float:
        latest = self.latest
        return max(self.topic.updated if self.topic else 0, latest.source.at if latest else 0)

    @property
    def agent(self) -> str:
        if self.topic and self.topic.agent:
            return self.topic.agent
        return next((item.source.agent for item in newest_first(self.items) if item.source.agent), "")

    @property
    def title(self) -> str:
        goal = self.first(Kind.GOAL)
        return one_line(goal.text) if goal else self.name

    @property
    def status(self) -> BranchStatus:
        return BranchStatus.BLOCKED if self.first(Kind.BLOCK) else BranchStatus.ACTIVE

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.others)


# MERGED: A sheet's topic, sorted out for those who write its parts.


class Story:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.style, self.words = sheet, sheet.style, words_in(sheet.style.language)
        self._by_kind: dict[Kind, list[Any]] = defaultdict(list)
        # What a person or an agent wrote into the note, and what came with a file, is shown as it was written.
        self.written: list[Item] = []
        for item in oldest_first(sheet.items):
            (self.written if item.markdown else self._by_kind[item.kind]).append(item)

    def of(self, item_type: type[AnItem]) -> list[AnItem]:
        """Oldest first."""
        return self._by_kind[item_type.kind]

    @cached_property
    def turn(self) -> list[RequestItem]:
        """The latest request, and what the user added while it ran."""
        return [request for request in self.of(RequestItem) if request.current]

    @cached_property
    def topic(self) -> Topic:
        """Items that come without their topic tell enough of it."""
        if self.sheet.topic:
            return self.sheet.topic
        at = self.sheet.latest.source.at if self.sheet.latest else 0
        topic = Topic("", self.sheet.branch, at, at, self.sheet.agent, asked=at)
        if not self.turn:
            return topic
        last = self.turn[-1]
        return topic.replace(
            asked=self.turn[0].source.at, ending=last.ending or topic.ending, resets=last.resets
        )

    @cached_property
    def plan_as_goal(self) -> PlanItem | None:
        """The approved plan, where the first request says only to implement it."""
        if all(requests.beside_approval(first.text) is None for first in self.of(RequestItem)[:1]):
            return None
        return next((plan for plan in self.of(PlanItem) if plan.status is PlanStatus.APPROVED), None)

    @property
    def ending(self) -> Ending | None:
        return self.turn[-1].ending if self.turn else None

    @property
    def is_cut(self) -> bool:
        """Whether the latest request has no answer: it was cut or stopped, or is still being worked on."""
        return self.ending in UNFINISHED and not self.topic.closed

    @property
    def who(self) -> str:
        return agents.title(self.topic.agent)

    def in_turn(self, item_type: type[AnItem]) -> list[AnItem]:
        """The items from the latest request on."""
        return [item for item in self.of(item_type) if self.turn and item.source.at >= self.turn[0].source.at]

    def requests_since(self, item: Item) -> int:
        """How many turns began after an item."""
        later = (request.source for request in self.of(RequestItem) if request.source.at > item.source.at)
        return len(
            {(source.session, source.turn) for source in later} - {(item.source.session, item.source.turn)}
        )

    def count_since(self, phrase: str, item: Item) -> str:
        """That number in words. A long topic has closed some of its requests, so there it is only a floor."""
        asked, count = self.of(RequestItem), self.requests_since(item)
        if len(asked) > MOST_REQUESTS and item.source.at < asked[-MOST_REQUESTS].source.at:
            return self.say(f"{phrase}_least", count=count)
        return self.count(phrase, count)

    def say(self, phrase: str, **values: object) -> str:
        return self.words.say(phrase, **values)

    def count(self, phrase: str, count: int) -> str:
        return self.words.count(phrase, count)

    def day(self, moment: float) -> str:
        return self.words.day(moment)

    def time(self, moment: float) -> str:
        """The time of day, with the date unless that is the topic's last."""
        return self.words.time(moment, self.topic.updated)

    def tag(self, item: Item, *notes: str, dated: bool = False) -> str:
        """Whose line it is and from when, in parentheses."""
        parts = [*self._whose(item), *notes]
        if dated and item.source.turn and not self.style.shared:
            parts.append(self.day(item.source.at))
        return f" ({', '.join(parts)})" if parts else ""

    def _whose(self, item: Item) -> list[str]:
        if item.origin is Origin.MODEL and item.markdown:
            return [self.say("model")]
        is_local = item.origin is not Origin.MODEL and self.style.shared
        return [self.say(_MARKS[item.origin])] if item.origin in _MARKS and not is_local else []


# MERGED: How deep a note goes, and what no level drops.


def level_of(items: list[Item]) -> int:
    """Depth follows the work, and a turn that was cut off gets the most."""
    kinds = [item.kind for item in items]
    work = sum(map(kinds.count, (Kind.REQUEST, Kind.COMMAND, Kind.FILE)))
    is_cut = any(request.awaits_answer for request in only(RequestItem, items))
    return 3 if is_cut or work > _MUCH_WORK or kinds.count(Kind.FILE) > _MANY_FILES else 2


def is_written(line: Line) -> bool:
    """Whether a person wrote the line, or it stands as someone wrote it."""
    return any(
        item.pinned or (item.markdown and item.origin is not Origin.EXTRACTED) for item in line.items[:1]
    )


def lasting(lines: list[Line]) -> set[int]:
    """The lines that a level never drops: what people wrote, and the newest rules."""
    rules = [index for index, line in enumerate(lines) if line.slot == "rules"]
    return {*rules[:_RULES_IN_ANY_NOTE], *(index for index, line in enumerate(lines) if is_written(line))}


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def words_in(language: str) -> Words:
    return Words(config.load("wording")[language if language in ("en", "ja") else "en"], agents.title)


def say(language: str, phrase: str, **values: object) -> str:
    return words_in(language).say(phrase, **values)
