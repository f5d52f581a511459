"""All that a note is made from: a topic's items, sorted out for the parts that write its lines."""

from collections import defaultdict
from enum import StrEnum
from functools import cached_property
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from handover import agents, config
from handover.extract import requests
from handover.host.work_state import FileEdit, WorkState
from handover.model.events import UNFINISHED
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


class BranchStatus(StrEnum):
    ACTIVE = "active"
    BLOCKED = "blocked"


class Style(Struct, frozen=True):
    language: str = "en"
    # A shared note has no dates, which would differ between clones, and by default quotes no dialogue.
    shared: bool = False
    dialogue: bool = True
    # A brief is paid for at every start, so it has no old answers, and no pastes that their turn has dealt with.
    terse: bool = False
    # The page lists a topic's turns, and so need not have them in each note too.
    earlier_requests: bool = True
    # Lines that mention these words get space first.
    favored: str = ""


# `cached_property` needs the instance's dict.
class Sheet(Struct, frozen=True, dict=True):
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
        if not (level or budget):
            return self
        return replace(self, level=level or self.level, budget=budget)

    # What the front matter says.

    @property
    def title(self) -> str:
        goal = self.newest(Kind.GOAL)
        return one_line(goal.text) if goal else self.name

    @property
    def status(self) -> BranchStatus:
        if self.newest(Kind.BLOCK):
            return BranchStatus.BLOCKED
        return BranchStatus.ACTIVE

    @property
    def topic_id(self) -> str:
        return self.topic.id if self.topic else ""

    @property
    def updated(self) -> float:
        if self.topic is None:
            return self._last_item_at
        return max(self.topic.updated, self._last_item_at)

    @cached_property
    def _last_item_at(self) -> float:
        """Rules and facts may come from any branch, so they count only if there is nothing else."""
        work = [item for item in self.items if item.kind not in (Kind.RULE, Kind.FACT)]
        return max((item.source.at for item in work or self.items), default=0)

    @property
    def agent(self) -> str:
        if self.topic and self.topic.agent:
            return self.topic.agent
        return next((item.source.agent for item in newest_first(self.items) if item.source.agent), "")

    # Its items.

    @property
    def is_empty(self) -> bool:
        return not (self.items or self.others)

    def newest(self, kind: Kind) -> Item | None:
        """The newest of a kind, also if it is one of the `written`."""
        return newest([item for item in self.items if item.kind is kind])

    def of(self, item_type: type[AnItem]) -> list[AnItem]:
        """Oldest first, and without the `written`."""
        return self._by_kind[item_type.kind]

    @cached_property
    def _by_kind(self) -> dict[Kind, list[Any]]:
        by_kind = defaultdict(list)
        for item in oldest_first(self.items):
            if not item.markdown:
                by_kind[item.kind].append(item)
        return by_kind

    @property
    def written(self) -> list[Item]:
        """What a person or an agent wrote into the note, and what came with a file. It is shown as it was written."""
        return oldest_first(item for item in self.items if item.markdown)

    @property
    def edits(self) -> list[FileEdit]:
        """The latest first."""
        files = newest_first(item for item in only(FileItem, self.items) if not item.markdown)
        return [FileEdit(item.text, item.source.at, item.deleted) for item in files]

    @property
    def commits(self) -> list[str]:
        done = only(DoneItem, self.items)
        return [item.commit for item in done if item.commit and item.origin is Origin.EXTRACTED]

    @cached_property
    def plan_as_goal(self) -> PlanItem | None:
        """The approved plan, where the first request says only to implement it."""
        asked = self.of(RequestItem)
        if not asked or requests.beside_approval(asked[0].text) is None:
            return None
        return next((plan for plan in self.of(PlanItem) if plan.status is PlanStatus.APPROVED), None)

    # Its latest turn.

    @cached_property
    def turn(self) -> list[RequestItem]:
        """The latest request, and what the user added while it ran."""
        return [request for request in self.of(RequestItem) if request.current]

    @cached_property
    def topic_or_inferred(self) -> Topic:
        """Items that come without their topic tell enough of it."""
        if self.topic:
            return self.topic
        at = self._last_item_at
        topic = Topic("", self.branch, at, at, self.agent, asked=at)
        if not self.turn:
            return topic
        first, last = self.turn[0], self.turn[-1]
        return topic.replace(asked=first.source.at, ending=last.ending or topic.ending, resets=last.resets)

    @property
    def is_cut(self) -> bool:
        """Whether the latest request has no answer: it was cut or stopped, or is still being worked on."""
        if not self.turn or self.topic_or_inferred.closed:
            return False
        return self.turn[-1].ending in UNFINISHED

    @property
    def agent_title(self) -> str:
        return agents.title(self.topic_or_inferred.agent)

    def in_turn(self, item_type: type[AnItem]) -> list[AnItem]:
        """The items from the latest request on."""
        if not self.turn:
            return []
        return [item for item in self.of(item_type) if item.source.at >= self.turn[0].source.at]

    def requests_since(self, item: Item) -> int:
        """How many turns began after an item."""
        later = (request.source for request in self.of(RequestItem) if request.source.at > item.source.at)
        turns = {(source.session, source.turn) for source in later}
        return len(turns - {(item.source.session, item.source.turn)})

    # The note's own words.

    @cached_property
    def words(self) -> Words:
        return words_in(self.style.language)

    def say(self, phrase: str, **values: object) -> str:
        return self.words.say(phrase, **values)

    def say_requests_since(self, phrase: str, item: Item) -> str:
        """A long topic has closed some of its requests, so there the number is only a floor."""
        asked, count = self.of(RequestItem), self.requests_since(item)
        if len(asked) > MOST_REQUESTS and item.source.at < asked[-MOST_REQUESTS].source.at:
            return self.say(f"{phrase}_least", count=count)
        return self.words.count(phrase, count)

    def day(self, moment: float) -> str:
        return self.words.day(moment)

    def time(self, moment: float) -> str:
        """The time of day, with the date unless that is the topic's last."""
        return self.words.time(moment, self.topic_or_inferred.updated)

    def tag(self, item: Item, *notes: str, dated: bool = False) -> str:
        """Whose line it is and from when, in parentheses."""
        parts = []
        if item.origin is Origin.MODEL and item.markdown:
            parts.append(self.say("model"))
        elif item.origin is Origin.MODEL:
            parts.append(self.say("summary"))
        elif item.origin is Origin.HAND and not self.style.shared:
            parts.append(self.say("pinned"))
        elif item.origin is Origin.IMPORTED and not self.style.shared:
            parts.append(self.say("imported"))
        parts += notes
        if dated and item.source.turn and not self.style.shared:
            parts.append(self.day(item.source.at))
        if not parts:
            return ""
        return f" ({', '.join(parts)})"


def is_written(line: Line) -> bool:
    """Whether a person wrote the line, or it stands as someone wrote it."""
    if not line.items:
        return False
    item = line.items[0]
    return item.pinned or bool(item.markdown and item.origin is not Origin.EXTRACTED)


def words_in(language: str) -> Words:
    if language not in ("en", "ja"):
        language = "en"
    return Words(config.load("wording")[language], agents.title)
