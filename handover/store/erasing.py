"""Erasing passages from every table."""

import json
from collections.abc import Callable
from typing import Any

from handover.items import Item, Kind
from handover.note import markdown
from handover.privacy import ERASED, Cleaner
from handover.store.handle import Store
from handover.store.queries import LARGEST_ID
from handover.store.rows import Version
from handover.store.tables import AuditRow, ItemRow, JobRow, RevisionRow, RunRow, SessionRow, TurnRow

_PLAIN = (TurnRow.prompt, TurnRow.digest, RunRow.prompt, RunRow.answer, RunRow.error, JobRow.error)
_JSON = (SessionRow.progress, SessionRow.cursor, AuditRow.boundary)
# The other keys hold names and states, which an erased word must not change.
_QUOTING = ("reply", "todos", "state", "helpers", "summary", "kept", "items")


def erase(store: Store, items: list[Item], clean: Cleaner) -> None:
    """Delete these items, and take what `clean` has forgotten out of all the rest."""
    ids = {item.id for item in items}
    with store.transaction():
        store.db.execute(ItemRow.delete().where(ItemRow.id.in_(list(ids))))
        ids |= _scrub_items(store, clean)
        for column in _PLAIN:
            _scrub_column(store, column, clean)
        for column in _JSON:
            _scrub_column(store, column, lambda text: _in_json(text, clean))
        for version in store.versions.newest(LARGEST_ID):
            _scrub_version(store, version, clean, ids)
        for item in items:
            if item.kind is Kind.REQUEST:
                _erase_turn(store, item)
        store.worktrees.outdate_all()


def compact(store: Store) -> None:
    """Freed pages and the write-ahead log still hold erased text until this has run."""
    store.db.execute_sql("vacuum")
    store.db.execute_sql("pragma wal_checkpoint(truncate)")


def _erase_turn(store: Store, request: Item) -> None:
    of_turn = (TurnRow.session == request.source.session) & (TurnRow.number == request.source.turn)
    store.db.execute(TurnRow.update(prompt=ERASED, digest="").where(of_turn))
    store.db.execute(RunRow.update(prompt="", answer=""))


def _scrub_items(store: Store, clean: Cleaner) -> set[str]:
    """Erase the passages from the items that quote them, and return those items' ids."""
    changed = [scrubbed for item in store.items.where() if (scrubbed := item.reworded(clean)) != item]
    for item in changed:
        store.items.remove(item)
    store.items.put(item for item in changed if item.text.replace(ERASED, "").strip(" .。,\n"))
    return {item.id for item in changed}


def _scrub_column(store: Store, column: Any, scrub: Callable[[str], str]) -> None:
    table = column.model
    for id, text in store.db.execute(table.select(table.id, column)).fetchall():
        if (scrubbed := scrub(text)) != text:
            store.db.execute(table.update({column: scrubbed}).where(table.id == id))


def _in_json(text: str, clean: Cleaner) -> str:
    value = json.loads(text)
    cleaned = value | {key: clean.deep(value[key]) for key in _QUOTING if key in value}
    return text if cleaned == value else json.dumps(cleaned)


def _scrub_version(store: Store, version: Version, clean: Cleaner, ids: set[str]) -> None:
    """A version may show a clipped form that no search finds, so whole blocks go by their items' ids."""
    text = version.text
    for block in markdown.blocks(text):
        if ids.intersection(version.sources.get(block.identity, ())):
            text = text.replace(block.markdown, f"- {ERASED}")
    kept = {clean(identity): shown for identity, shown in version.sources.items() if ids.isdisjoint(shown)}
    if (text := clean(text)) != version.text:
        store.db.execute(
            RevisionRow.update(text=text, sources=json.dumps(kept)).where(RevisionRow.id == version.id)
        )
