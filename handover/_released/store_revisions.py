"""The functions of `handover.store.revisions`, on the connected database."""

from typing import Any

from handover._released._current import store
from handover._released.store_models import Revision
from handover.items import Item
from handover.note.render import Note
from handover.store.rows import Sources


def record(note: Note, branch: str, items: list[Item], cause: str, always: bool = False) -> int:
    versions, shown = store().versions, store().shown_topic(branch)
    add = versions.add if always else versions.add_if_new
    return add(note, branch, cause, items, shown.id if shown else "")


def keep_found(
    text: str, branch: str, cause: str, revision: str = "", sources: Sources | None = None
) -> None:
    store().versions.add(Note(text, revision, sources or {}), branch, cause)


def lines_shared(branch: str) -> Sources:
    return store().versions.lines_shared(branch)


def named(revision: str) -> Any:
    version = store().versions.named(revision)
    return Revision.get_by_id(version.id) if version else None


def numbered(number: int) -> Any:
    return Revision.get_by_id(store().versions.numbered(number).id)
