"""`handover.memory`."""

from typing import Any

from handover._released._current import store, store_of
from handover._released.store_models import Turn
from handover.items import Item
from handover.project import Project
from handover.service import history, memory, rules
from handover.service.notes import by_hand as by_hand


def pin(project: Project, text: str, this_branch: bool = False) -> Item:
    return rules.add(store_of(project), text, this_branch)


def find(reference: str) -> list[Item]:
    return memory.find(store(), reference)


def turn_of(item: Item) -> Any:
    return Turn.get_or_none(Turn.session == item.source.session, Turn.number == item.source.turn)


def search(words: list[str], limit: int) -> list[Item]:
    return memory.holding(store(), words, limit)


def restore(project: Project, number: int) -> tuple[list[Item], str]:
    restored = history.reopen(store_of(project), number)
    return restored.items, restored.branch
