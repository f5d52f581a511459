"""What `push` and `pull` leave in the journal: each bundle that went or came, and the work that was pulled."""

import contextlib
from collections.abc import Iterable
from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct, to_builtins
from msgspec.structs import replace

from handover.host import journal
from handover.model import item_row
from handover.model.items import Item
from handover.model.topic import Topic
from handover.project import Project
from handover.store.rows import Turn


class ExchangeEvent(StrEnum):
    # It was about to go, and may have arrived.
    SENDING = "sending"
    SENT = "sent"
    PULLED = "pulled"
    # It is on the remote, and is pulled only when it is named: other work was newer, or its pull was undone.
    WAITING = "waiting"
    # A later bundle has all of it.
    REPLACED = "replaced"


class Exchange(Struct, frozen=True):
    """A bundle, and the last thing that became of it here."""

    id: str
    event: ExchangeEvent
    # The id of its key, and the commit that carries it on a remote.
    key: str
    commit: str
    topic: str
    title: str = ""
    # The worktree that its files left or reached, with that one's branch and trees.
    root: str = ""
    branch: str = ""
    head: str = ""
    index: str = ""
    files: str = ""
    # Whether the branch has another name here than in the bundle.
    is_renamed: bool = False
    follows: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    # The remote or the file.
    through: str = ""
    is_shared: bool = False
    at: float = 0.0

    @property
    def has_moved_files(self) -> bool:
        return self.event in (ExchangeEvent.SENDING, ExchangeEvent.SENT, ExchangeEvent.PULLED)


def read(project: Project) -> list[Exchange]:
    """The latest comes last."""
    found: dict[str, Exchange] = {}
    for entry in journal.entries(project.worktree.state, journal.EXCHANGE):
        with contextlib.suppress(msgspec.ValidationError):  # An entry that was edited by hand.
            exchange = msgspec.convert(entry, Exchange)
            found.pop(exchange.id, None)
            found[exchange.id] = exchange
    return list(found.values())


def add(project: Project, *exchanges: Exchange) -> None:
    entries = [journal.entry(journal.EXCHANGE, **to_builtins(replace(each, at=0))) for each in exchanges]
    if entries:
        journal.append(project.worktree.state, *entries)


class PulledWork(Struct):
    """Each pulled topic as its last pull left it, this machine's turns included, with the rules of that time."""

    topics: dict[str, Topic] = {}
    turns: dict[str, Turn] = {}
    # By `place_of`, each with the time of its last change.
    items: dict[tuple[str, str, str], tuple[Item, float]] = {}


def place_of(item: Item) -> tuple[str, str, str]:
    """A topic's items move with it from branch to branch."""
    return item.id, item.topic, "" if item.topic else item.branch


def pulled_work(project: Project) -> PulledWork:
    work = PulledWork()
    for entry in journal.entries(project.worktree.state, journal.PULLED):
        with contextlib.suppress(KeyError, TypeError, ValueError):  # An entry that was edited by hand.
            if "topic" in entry:
                work.topics[entry["topic"]["id"]] = Topic(**entry["topic"])
            elif "turn" in entry:
                work.turns[entry["turn"]["key"]] = Turn(**entry["turn"])
            elif entry["gone"]:
                work.items.pop(place_of(item_row.from_stored(entry["item"])), None)
            else:
                item = item_row.from_stored(entry["item"])
                work.items[place_of(item)] = item, entry["changed"]
    return work


def keep_pulled(
    project: Project, topic: Topic | None, turns: Iterable[Turn], items: Iterable[tuple[Item, float]]
) -> None:
    """Add what the journal lacks of this. Call it before the transaction commits."""
    known, added = pulled_work(project), list[dict[str, Any]]()
    for turn in turns:
        kept = replace(turn, id=0, digest="", job=None)
        if known.turns.get(turn.key) != kept:
            added.append({"turn": to_builtins(kept)})
    for item, changed in items:
        if known.items.pop(place_of(item), None) != (item, changed):
            added.append({"item": item_row.to_stored(item), "changed": changed, "gone": False})
    if topic:
        gone = (item for item, _ in known.items.values() if item.topic == topic.id)
        added += [{"item": item_row.to_stored(item), "gone": True} for item in gone]
        added.append({"topic": topic.stored_fields()})
    if added:
        journal.append(project.worktree.state, *(journal.entry(journal.PULLED, **fields) for fields in added))
