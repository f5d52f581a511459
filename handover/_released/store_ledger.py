"""The functions of `handover.store.ledger`. A branch's items are those of the topic that its note shows."""

import contextlib
from collections.abc import Iterator
from typing import Any

from peewee import SQL

from handover._released._current import store
from handover._released.store_models import ItemRow
from handover.items import EVERYWHERE, Item, Ledger, newest_first


def _topic(branch: str) -> str:
    shown = store().shown_topic(branch)
    return shown.id if shown else ""


def select(*conditions: Any, limit: int | None = None) -> list[Item]:
    """The conditions are on the released model, which is another table to peewee."""
    chosen = ItemRow.select(SQL("rowid")).where(SQL("1"), *conditions)
    return store().items.where(SQL("rowid").in_(chosen), limit=limit)


def open_items(*branches: str) -> list[Item]:
    views = (store().items.open_in(branch, _topic(branch)) for branch in branches or [EVERYWHERE])
    return newest_first({item for view in views for item in view})


def containing(*words: str, limit: int | None = None) -> list[Item]:
    return store().items.containing(*words, limit=limit)


def is_known(item: Item) -> bool:
    return bool(select(ItemRow.id == item.id, ItemRow.branch == item.branch, limit=1))


def knows_branch(branch: str) -> bool:
    return store().knows_branch(branch)


def open_branches() -> dict[str, float]:
    noted = ItemRow.select(ItemRow.branch).where(ItemRow.branch != EVERYWHERE).distinct()
    items = open_items(*(row.branch for row in noted))
    return {item.branch: item.source.at for item in reversed(items) if item.branch != EVERYWHERE}


def last_commit(branch: str) -> str:
    return store().turns.last_commit(branch)


def save(ledger: Ledger) -> None:
    """The ledger may span branches, so each change goes to the topic that it belongs to."""
    for (branch, id), item in ledger.changes.items():
        one = Ledger(topic=(item and item.topic) or _topic(branch))
        one.changes[branch, id] = None
        if item:
            one.put(item)
        store().items.save(one)
    ledger.changes.clear()


def mark_stale(root: str | None = None) -> None:
    if root is None:
        store().worktrees.outdate_all()
    else:
        store().worktrees.outdate(root)


@contextlib.contextmanager
def editing(*branches: str) -> Iterator[Ledger]:
    with store().transaction():
        ledger = Ledger(open_items(*branches))
        yield ledger
        save(ledger)
