"""What the extractors of one session share: the ledger of its topic, and how far the session has come."""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct, field

from handover.extract.paths import Paths
from handover.host.json_decoder import decode_json
from handover.model.events import Ending
from handover.model.items import (
    AnItem,
    GoalItem,
    Item,
    Origin,
    Provenance,
    Reason,
    TitleSource,
    item_id,
    make_item,
    newest_first,
)
from handover.model.ledger import Ledger

# Items are ordered by time, and a transcript's clock can stand still or run backwards.
_TICK = 1e-4


class Progress(Struct):
    """What is remembered of a session between two reads. It is stored as JSON."""

    turn: int = 0
    at: float = 0.0
    started: float = 0.0
    turn_started: float = 0.0
    ending: Ending = Ending.ANSWERED
    # The turns that a rewind can still reach.
    live_turns: list[int] = []
    # The end of the latest reply, which a short answer refers to.
    reply: str = ""
    # Small talk is held back until the turn turns out to hold work.
    idle: bool = False
    # A turn that only writes the note, which must not pass for the end of the request before it.
    noting: bool = False
    # Whether anything was asked for yet. What an agent does before that is no work.
    has_goal: bool = False
    todos: list[tuple[str, bool]] = []
    tokens: int = 0
    window: int = 0
    size: int = 0
    # The ids of another session's requests that this one carries on.
    taken: list[str] = []
    # The session that this one was forked from, or whose plan it implements.
    parent: str = ""
    model: str = ""
    # The ids of cut requests that stay the topic's latest until this turn proves to be more than a side question.
    held: list[str] = []
    may_be_aside: bool = False
    # The mode of the current turn, and whether the user has lifted one in it or just before it.
    mode: str = ""
    left_mode: bool = False
    # The client says so, and then not even a limit makes it the cut turn.
    is_aside: bool = False
    # Whether the user asked in this turn to have something remembered.
    remembers: bool = False

    @classmethod
    def restored(cls, stored: str) -> "Progress":
        """Another release may have stored other fields."""
        known = {name: value for name, value in decode_json(stored).items() if name in cls.__struct_fields__}
        progress = cls(**known)
        progress.ending = Ending(progress.ending or Ending.ANSWERED)
        return progress


class SessionContext(Struct):
    ledger: Ledger
    progress: Progress
    agent: str
    session: str
    branch: str = ""
    paths: Paths = field(default_factory=Paths)

    def source(self) -> Provenance:
        self.progress.at += _TICK
        return Provenance(self.agent, self.session, self.progress.turn, self.progress.at)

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

    def offer_title(self, title: str, source: TitleSource) -> None:
        """Name the topic, unless it has a name from as good a source. The later sources may change their own."""
        if not title:
            return
        sources = list(TitleSource)
        replaceable = sources[: sources.index(source)]
        if source not in (TitleSource.REQUEST, TitleSource.PLAN):
            replaceable.append(source)
        for goal in self.of(GoalItem):
            if (
                goal.origin is not Origin.EXTRACTED
                or goal.taken_from not in replaceable
                or goal.text == title
            ):
                return
        self.ledger.replace_all(self.item(GoalItem, title, taken_from=source))
