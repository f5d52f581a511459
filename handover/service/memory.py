"""Finding what was said and done: `search` and `why`."""

from dataclasses import dataclass

from handover.errors import HandoverError
from handover.items import Item, Kind, Origin, Source, State, make_item
from handover.project import Project
from handover.service import access
from handover.store.handle import Store
from handover.store.rows import Turn
from handover.text import fold

# These record what was said and done. The other kinds were drawn from them.
RECORDS = (Kind.REQUEST, Kind.REPLY, Kind.COMMAND, Kind.GOAL)
_SHORTEST_ID = 6


@dataclass(frozen=True, slots=True)
class Why:
    item: Item
    turn: Turn | None
    matches: int


def why(project: Project, reference: str) -> Why:
    with access.caught_up(project, "why") as store:
        found = find(store, reference)
        if not found:
            raise HandoverError("No item matches. `handover search WORDS` finds items and their ids.")
        source = found[0].source
        return Why(found[0], store.turns.numbered(source.session, source.turn), len(found))


def search(project: Project, words: list[str], limit: int) -> list[Item]:
    with access.caught_up(project, "search") as store:
        return holding(store, words, limit)


def find(store: Store, reference: str) -> list[Item]:
    """The items that an id or a piece of text means, best first."""
    if not reference.strip():
        raise HandoverError("Give an item's id or some of its text.")
    if len(reference) >= _SHORTEST_ID and (by_id := store.items.with_id(reference)):
        return by_id

    def distance(item: Item) -> tuple[bool, ...]:
        return fold(item.text) != fold(reference), item.kind in RECORDS, item.state is not State.OPEN

    return sorted(store.items.containing(reference), key=distance)


def holding(store: Store, words: list[str], limit: int) -> list[Item]:
    """Items with all the words, and then requests whose longer original has them."""
    found = store.items.containing(*words, limit=limit)
    seen = {(item.source.session, item.source.turn) for item in found}
    turns = [turn for turn in store.turns.saying(words, limit) if (turn.session, turn.number) not in seen]
    return [*found, *map(_as_request, turns)][:limit]


def _as_request(turn: Turn) -> Item:
    source = Source(turn.agent, turn.session, turn.number, turn.at)
    return make_item(Kind.REQUEST, turn.prompt, turn.branch, Origin.USER, source, state=State.CLOSED)
