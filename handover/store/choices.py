"""The user's choices about items and topics: written to the journal as they are made, and replayed in a rebuild."""

import contextlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from handover import item_row
from handover.host import journal
from handover.items import Item, Reason

if TYPE_CHECKING:
    from handover.store.handle import Store

# Only a person ends an item for one of these reasons.
BY_HAND = (Reason.DELETED, Reason.TICKED, Reason.RESOLVED)


def is_chosen(item: Item) -> bool:
    return item.pinned or item.reason in BY_HAND


def item_entry(item: Item, is_gone: bool = False) -> "journal.Entry":
    """The whole text of a request is in the transcript, and is no choice."""
    return journal.entry(journal.ITEM, item=item_row.to_stored(item) | {"whole": ""}, gone=is_gone)


def topic_entry(id: str, last_turn: str, closed: str, at: float) -> "journal.Entry":
    """The key of its last turn finds the topic if a rebuild gives it another id."""
    return journal.entry(journal.TOPIC, topic=id, turn=last_turn, closed=closed, closed_at=at)


def keep(state: str, entries: Iterable["journal.Entry"]) -> None:
    """Call this before the transaction commits. `state` is empty where nothing can be written."""
    if state and (added := list(entries)):
        journal.append(state, *added)


def replay(store: "Store") -> None:
    """Doing this again changes nothing."""
    state = store.project.place.state
    with store.transaction():
        for entry in journal.entries(state, journal.ITEM):
            with contextlib.suppress(KeyError, TypeError, ValueError):  # An entry that was edited by hand.
                _replay_item(store, entry)
        for entry in journal.entries(state, journal.TOPIC):
            turn = store.turns.with_key(entry.get("turn", ""))
            topic = store.topics.get(turn.topic if turn else entry.get("topic", ""))
            if topic and (not entry.get("closed") or topic.updated <= entry.get("closed_at", 0)):
                store.topics.change(
                    topic.id, closed=entry.get("closed", ""), closed_at=entry.get("closed_at", 0)
                )
        store.worktrees.outdate_all()


def _replay_item(store: "Store", entry: "journal.Entry") -> None:
    item = item_row.from_stored(entry["item"])
    turn = store.turns.numbered(item.source.session, item.source.turn)
    topic = store.topics.get(turn.topic if turn else item.topic) if item.topic else None
    if topic:
        item = replace(item, topic=topic.id, branch=topic.branch)
    known = store.items.stored_like(item)
    if entry.get("gone"):
        store.items.remove(item)
    elif known is None or item.pinned:
        store.items.put([item])
    elif known.source.at <= entry["at"]:  # What was said again after the choice stands.
        store.items.put([replace(known, state=item.state, reason=item.reason)])
