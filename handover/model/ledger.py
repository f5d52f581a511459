"""One topic's open items in memory, and the changes to them that are not yet stored."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from handover.model.items import (
    EVERYWHERE,
    AnItem,
    DoneItem,
    Item,
    Kind,
    Origin,
    Provenance,
    Reason,
    State,
    TodoItem,
    is_topical,
    make_item,
)


class Ledger:
    """It holds the open items of the topic's branch and project too. In `changes`, None stands for a removal."""

    def __init__(self, items: Iterable[Item] = (), topic: str = "") -> None:
        self.topic = topic
        self._open: defaultdict[Kind, dict[tuple[str, str], Any]] = defaultdict(dict)
        self.changes: dict[tuple[str, str], Item | None] = {}
        for item in items:
            self._open[item.kind][item.key] = item

    def all(self) -> list[Item]:
        return [item for items in self._open.values() for item in items.values()]

    def of(self, item_type: type[AnItem], branch: str) -> list[AnItem]:
        """The open items of one kind that hold on a branch."""
        return [item for item in self._open[item_type.kind].values() if item.branch in (branch, EVERYWHERE)]

    def get(self, item_type: type[AnItem], branch: str, id: str) -> AnItem | None:
        found: AnItem | None = self._open[item_type.kind].get((branch, id))
        return found

    def drop(self, item: Item) -> None:
        """Remove an item without a trace."""
        self._open[item.kind].pop(item.key, None)
        self.changes[item.key] = None

    def put(self, item: Item) -> None:
        topic = self.topic if is_topical(item) else ""
        if item.topic != topic:
            item = replace(item, topic=topic)
        self._open[item.kind][item.key] = self.changes[item.key] = item

    def add(self, item: Item) -> None:
        """Put an item, unless a person has pinned the same."""
        known = self._open[item.kind].get(item.key)
        if known is None or not known.pinned:
            self.put(item)

    def close(self, item: Item, reason: Reason) -> None:
        self._open[item.kind].pop(item.key, None)
        state = State.CLOSED
        if reason in (Reason.DELETED, Reason.REWOUND):
            state = State.DISMISSED
        self.changes[item.key] = replace(item, state=state, reason=reason)

    def move(self, item: Item, branch: str) -> None:
        self.drop(item)
        self.put(replace(item, branch=branch))

    def replace_all(self, item: Item) -> None:
        """Make an item the only one of its kind on its branch."""
        for other in self.of(type(item), item.branch):
            self.close(other, Reason.REPLACED)
        self.put(item)

    def finish(self, todo: TodoItem, reason: Reason, source: Provenance) -> None:
        """Close a to-do, and list it as done."""
        self.close(todo, reason)
        self.add(
            make_item(
                DoneItem,
                todo.text,
                todo.branch,
                Origin.EXTRACTED,
                source,
                ticked=True,
                position=todo.position,
            )
        )
