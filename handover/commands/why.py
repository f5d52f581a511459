"""`why`: the turn that an item came from."""

from msgspec import Struct

from handover.commands import access
from handover.errors import HandoverError
from handover.model.items import Item, Kind, State
from handover.project import Project
from handover.store.rows import Turn
from handover.store.store import Store
from handover.text import fold

# These record what was said and done. The other kinds were drawn from them.
RECORDS = (Kind.REQUEST, Kind.REPLY, Kind.COMMAND, Kind.GOAL)
_SHORTEST_ID = 6


class Why(Struct, frozen=True):
    item: Item
    turn: Turn | None
    matches: int


def why(project: Project, reference: str) -> Why:
    with access.caught_up(project, "why") as store:
        found = _find(store, reference)
        if not found:
            raise HandoverError("No item matches. `handover search WORDS` finds items and their ids.")
        source = found[0].source
        return Why(found[0], store.turns.numbered(source.session, source.turn), len(found))


def _find(store: Store, reference: str) -> list[Item]:
    """The items that an id or a piece of text means, best first."""
    if not reference.strip():
        raise HandoverError("Give an item's id or some of its text.")
    if len(reference) >= _SHORTEST_ID and (by_id := store.items.with_id(reference)):
        return by_id

    def distance(item: Item) -> tuple[bool, ...]:
        return fold(item.text) != fold(reference), item.kind in RECORDS, item.state is not State.OPEN

    return sorted(store.items.containing(reference), key=distance)
