"""The newest work of a session whose transcript is too long to be read before its brief is due."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from handover.note.sheet import Sheet
from handover.store import registry, transcripts
from handover.store.handle import Store


def with_newest_work(store: Store, sheet: Sheet, unfinished: Collection[str]) -> Sheet:
    """The sheet, with the end of the newest unread transcript in place of an older topic. Nothing is stored."""
    written = _written_here(store, unfinished)
    path = max(written, key=written.__getitem__, default=None)
    if path is None or _shows_later_work(sheet, unfinished, written[path]):
        return sheet
    newest = transcripts.read_end(Path(path), store.project.cleaner).items
    lasting = [item for item in sheet.items if not item.topic]
    items = {item.id: item for item in (*newest, *lasting)}
    return replace(sheet, items=list(items.values()), topic=None, since=None) if newest else sheet


def _written_here(store: Store, sessions: Collection[str]) -> dict[str, float]:
    """The transcripts of those in this worktree, each with the time at which it was last written."""
    known = filter(None, map(store.sessions.get, sessions))
    paths = (session.transcript for session in known if session.root == store.project.place.root)
    return {path: registry.time_in(registry.signature(path)) for path in paths}


def _shows_later_work(sheet: Sheet, unfinished: Collection[str], moment: float) -> bool:
    return sheet.topic is not None and sheet.topic.session not in unfinished and sheet.topic.received > moment
