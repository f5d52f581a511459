"""Bringing pulled work back from the journal, in a rebuild."""

from msgspec.structs import replace

from handover.ingest import sent
from handover.ingest.pulled import is_later
from handover.store import exchanges
from handover.store.exchanges import ExchangeEvent
from handover.store.store import Store


def begin(store: Store) -> None:
    """Before the transcripts are read, so that the turns which followed a pull find its work.

    The turns from before it are known then, and are passed over.
    """
    work = exchanges.pulled_work(store.project)
    with store.transaction():
        missing = {id: topic for id, topic in work.topics.items() if store.topics.get(id) is None}
        for topic in missing.values():
            store.topics.add(topic)
        for turn in work.turns.values():
            if turn.topic in missing and store.turns.with_key(turn.key) is None:
                store.turns.add(replace(turn, branch=missing[turn.topic].branch))
        for item, _ in work.items.values():
            if item.topic in missing:
                store.items.put([replace(item, branch=missing[item.topic].branch)])
            elif not item.topic and store.items.stored_like(item) is None:
                store.items.put([item])


def finish(store: Store) -> None:
    """After the transcripts and the user's choices, which may have brought back what ended on another machine."""
    changed = sent.change_times(store, with_pulled=False)
    with store.transaction():
        for item, pulled_change in exchanges.pulled_work(store.project).items.values():
            ours = None if item.topic else store.items.stored_like(item)
            if ours and is_later(item, pulled_change, ours, changed(ours)):
                store.items.put([item])
        recorded = exchanges.read(store.project)
        for exchange in recorded:
            if exchange.event is ExchangeEvent.SENT:
                sent.note_sent(store, exchange.topic, exchange.through, exchange.is_shared, exchange.at)
        # Of each topic's bundles that reached a worktree or left one, the last.
        for exchange in {each.topic: each for each in recorded if each.root}.values():
            if exchange.event is ExchangeEvent.WAITING:
                sent.note_undone(store, exchange.topic, exchange.at)
