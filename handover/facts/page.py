"""Where one session's facts are written: the ledger of its topic, and its place in the session."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from handover.facts.paths import Paths
from handover.facts.progress import Progress
from handover.items import (
    AnItem,
    GoalItem,
    Item,
    Ledger,
    Origin,
    Reason,
    Source,
    TitleSource,
    item_id,
    make_item,
    newest_first,
)

# Items are ordered by time, and a transcript's clock can stand still or run backwards.
_TICK = 1e-4


class Page(Struct):
    ledger: Ledger
    progress: Progress
    agent: str
    session: str
    branch: str = ""
    paths: Paths = field(default_factory=Paths)

    def source(self) -> Source:
        self.progress.at += _TICK
        return Source(self.agent, self.session, self.progress.turn, self.progress.at)

    def item(
        self, item_type: type[AnItem], text: str, origin: Origin = Origin.EXTRACTED, **more: Any
    ) -> AnItem:
        return make_item(item_type, text, self.branch, origin, self.source(), **more)

    def add(self, item_type: type[Item], text: str, origin: Origin = Origin.EXTRACTED, **more: Any) -> None:
        if text:
            self.ledger.add(self.item(item_type, text, origin, **more))

    def get(self, item_type: type[AnItem], text: str) -> AnItem | None:
        return self.ledger.get(item_type, self.branch, item_id(item_type.kind, text))

    def of(self, item_type: type[AnItem]) -> list[AnItem]:
        return self.ledger.of(item_type, self.branch)

    def own(self, item_type: type[AnItem]) -> list[AnItem]:
        return [item for item in self.of(item_type) if item.source.session == self.session]

    def keep_newest(self, items: Sequence[Item], count: int) -> None:
        """Close the rest, so that the open part of a long topic stays small. They can still be searched."""
        if len(items) > count:
            for item in newest_first(items)[count:]:
                if not item.pinned:
                    self.ledger.close(item, Reason.OLD)

    def entitle(self, title: str, source: TitleSource) -> None:
        """Name the topic, unless it has a name from as good a source. The later sources may change their own."""
        sources = list(TitleSource)
        weaker = sources[: sources.index(source) + (source not in (TitleSource.REQUEST, TitleSource.PLAN))]
        goals = self.of(GoalItem)
        if title and all(
            goal.origin is Origin.EXTRACTED and goal.taken_from in weaker and goal.text != title
            for goal in goals
        ):
            self.ledger.replace_all(self.item(GoalItem, title, taken_from=source))
