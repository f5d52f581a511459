"""Where one session's facts are written: the ledger of its topic, and its place in the session."""

from typing import Any

from msgspec import Struct, field

from handover.facts.paths import Paths
from handover.facts.progress import Progress
from handover.items import Item, Kind, Ledger, Origin, Reason, Source, item_id, make_item, newest_first

# Items are ordered by time, and a transcript's clock can stand still or run backwards.
_TICK = 1e-4
# Where a title may come from, weakest first: a name is one that the session was given. A pinned title beats them all.
_TITLE_SOURCES = ("request", "plan", "client", "commits", "name")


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

    def item(self, kind: Kind, text: str, origin: Origin = Origin.EXTRACTED, **more: Any) -> Item:
        return make_item(kind, text, self.branch, origin, self.source(), **more)

    def add(self, kind: Kind, text: str, origin: Origin = Origin.EXTRACTED, **more: Any) -> None:
        if text:
            self.ledger.add(self.item(kind, text, origin, **more))

    def get(self, kind: Kind, text: str) -> Item | None:
        return self.ledger.get(kind, self.branch, item_id(kind, text))

    def of(self, kind: Kind) -> list[Item]:
        return self.ledger.of(kind, self.branch)

    def own(self, kind: Kind) -> list[Item]:
        return [item for item in self.of(kind) if item.source.session == self.session]

    def keep_newest(self, items: list[Item], count: int) -> None:
        """Close the rest, so that the open part of a long topic stays small. They can still be searched."""
        if len(items) > count:
            for item in newest_first(items)[count:]:
                if not item.pinned:
                    self.ledger.close(item, Reason.OLD)

    def entitle(self, title: str, source: str) -> None:
        """Name the topic, unless it has a name from as good a source. The later sources may change their own."""
        strength = _TITLE_SOURCES.index(source)
        weaker = _TITLE_SOURCES[: strength + (source not in ("request", "plan"))]
        goals = self.of(Kind.GOAL)
        if title and all(
            goal.origin is Origin.EXTRACTED and goal.status in weaker and goal.text != title for goal in goals
        ):
            self.ledger.replace_all(self.item(Kind.GOAL, title, status=source))
