"""What `push` takes from the store (a topic, with its rules and facts), and the marks on a topic whose files went away."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from handover.host import presence
from handover.ingest import bodies
from handover.model import item_row
from handover.model.events import Ending
from handover.model.item_row import ItemRow
from handover.model.items import EVERYWHERE, BindingItem, Item, Kind, Reason, State
from handover.model.topic import CUT, NOWHERE, STOPPED, Topic
from handover.store import exchanges
from handover.store.journal import choice_times, is_chosen
from handover.store.rows import Turn
from handover.store.store import Store
from handover.transfer.bundle import Conversation, SentItem, SentTopic, SentTurn


def conversation(store: Store, topic: Topic | None, branch: str, is_shared: bool) -> Conversation:
    """A colleague gets only pinned rules, nothing from other topics, and no words that the user took out."""
    turns = store.turns.of_topic(topic.id) if topic else []
    personal = {rule.id for rule in bodies.personal_rules(store.project)}
    # A background command runs on this machine alone.
    items = [
        item
        for item in items_around(store, topic, branch)
        if item.id not in personal and item.kind is not Kind.BACKGROUND
    ]
    changed = change_times(store)
    if not is_shared:
        rows = [SentItem(item_row.to_row(item), changed(item)) for item in items]
        sent_turns = tuple(map(_sent_turn, turns))
        return Conversation(branch, _sent_topic(topic), sent_turns, tuple(rows), store.project.forgotten())

    own_turns = {(turn.session, turn.number) for turn in turns}
    items = [item for item in items if _is_for_a_colleague(item, branch, own_turns)]
    rows = [SentItem(_shared_row(item), changed(item)) for item in items]
    taken_out = {_turn_of(item) for item in items if item.kind is Kind.REQUEST and _was_taken_out(item)}
    turns = [replace(turn, prompt="") if (turn.session, turn.number) in taken_out else turn for turn in turns]
    return Conversation(branch, _sent_topic(topic), tuple(map(_sent_turn, turns)), tuple(rows))


def items_around(store: Store, topic: Topic | None, branch: str) -> list[Item]:
    """In any state: the topic's, the branch's and the project's, and the rules of every branch."""
    id = topic.id if topic else ""
    found = (
        *store.items.open_in(branch, id),
        *store.items.ended_in(branch, id),
        *store.items.of_kind(Kind.RULE),
    )
    return list({exchanges.place_of(item): item for item in found}.values())


def change_times(store: Store, with_pulled: bool = True) -> Callable[[Item], float]:
    """When an item was said, or the user last decided on it. The item itself knows only the first."""
    decided = choice_times(store.project)
    pulled = exchanges.pulled_work(store.project).items if with_pulled else {}

    def changed(item: Item) -> float:
        times = [item.source.at, pulled.get(exchanges.place_of(item), (item, 0.0))[1]]
        if is_chosen(item):
            times.append(decided.get((item.id, item.topic), 0.0))
        if isinstance(item, BindingItem) and item.reason is Reason.WITHDRAWN:
            times.append(_withdrawn_at(store, item))
        return max(times)

    return changed


def _withdrawn_at(store: Store, item: BindingItem) -> float:
    place, _, number = item.withdrawal.rpartition(", turn ")
    turn = store.turns.numbered(place.rpartition(" ")[2], int(number)) if number.isdecimal() else None
    return turn.at if turn else 0.0


def _turn_of(item: Item) -> tuple[str, int]:
    return item.source.session, item.source.turn


def _is_for_a_colleague(item: Item, branch: str, own_turns: set[tuple[str, int]]) -> bool:
    if item.kind is Kind.RULE:
        return item.pinned and item.branch in (EVERYWHERE, branch)
    if item.kind is Kind.FACT and not item.pinned:
        return _turn_of(item) in own_turns
    return bool(item.topic) or item.state is State.OPEN or item.reason is not Reason.RESOLVED


def _was_taken_out(item: Item) -> bool:
    return item.state is State.DISMISSED or item.reason is Reason.WITHDRAWN


def _shared_row(item: Item) -> ItemRow:
    has_ended = _was_taken_out(item) or (item.state is not State.OPEN and not item.topic)
    row = item_row.to_row(item)
    if has_ended:
        return replace(row, text="", context="", outcome="", markdown="", whole="", section="")
    return row


def _sent_turn(turn: Turn) -> SentTurn:
    return SentTurn(
        turn.key,
        turn.agent,
        turn.session,
        turn.number,
        turn.commit,
        turn.at,
        turn.prompt,
        turn.ending or None,
    )


def _sent_topic(topic: Topic | None) -> SentTopic | None:
    """The other machine cannot ask this one's clients, so what they say now goes along."""
    if topic is None:
        return None
    return SentTopic(
        id=topic.id,
        started=topic.started,
        updated=topic.updated,
        asked=topic.asked,
        agent=topic.agent,
        session=topic.session,
        ending=Ending.INTERRUPTED if topic.state == STOPPED else Ending(topic.ending),
        resets=topic.resets,
        commit=topic.commit,
        attended=bool(topic.attended),
        closed=topic.closed,  # type: ignore[arg-type]
        closed_at=topic.closed_at,
        was_cut=bool(topic.was_cut),
        mode=topic.mode,  # type: ignore[arg-type]
        is_client_gone=topic.found == CUT or topic.probe == presence.GONE,
    )


def note_sent(store: Store, id: str, through: str, is_shared: bool, at: float = 0) -> None:
    """The brief says where the work went, and each open session hears of it."""
    if topic := store.topics.get(id):
        store.topics.change(
            topic.id, sent_at=at or time.time(), sent_through=through, sent_to_colleague=is_shared
        )
        store.flags.tell_others("", topic.branch)
        store.worktrees.outdate_all()


def note_undone(store: Store, id: str, at: float = 0) -> None:
    """The topic keeps its turns, so every brief and each open session must say that the files went back."""
    if topic := store.topics.get(id):
        store.topics.change(topic.id, pulled_into=NOWHERE, pulled_at=at or time.time())
        store.flags.tell_others("", topic.branch)
        store.flags.tell_others("", store.project.worktree.branch())
        store.worktrees.outdate_all()
