"""`handover.forget`."""

from handover._released._current import store, store_of
from handover.items import Item
from handover.project import Project
from handover.service import forgetting


def choose(reference: str, every: bool) -> tuple[list[Item], list[str]]:
    return forgetting.choose(store(), reference, every)


def forget(project: Project, items: list[Item], passages: list[str]) -> None:
    forgetting.erase(store_of(project), items, passages)
