"""A sheet's topic, sorted out for those who write its parts."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from handover import agents
from handover.events import UNFINISHED, Ending
from handover.facts import requests
from handover.items import (
    MOST_REQUESTS,
    AnItem,
    Item,
    Kind,
    Origin,
    PlanItem,
    PlanStatus,
    RequestItem,
    oldest_first,
)
from handover.note import lines
from handover.note.sheet import Sheet
from handover.topic import Topic

_MARKS = {Origin.HAND: "pinned", Origin.MODEL: "summary", Origin.IMPORTED: "imported"}


class Story:
    def __init__(self, sheet: Sheet) -> None:
        self.sheet, self.style, self.words = sheet, sheet.style, lines.words_in(sheet.style.language)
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
