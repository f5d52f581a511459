"""The newest work of a session whose transcript is too long to be read before its brief is due."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from handover.note.sheet import Sheet
from handover.store import registry, transcripts
from handover.store.handle import Store


def with_newest_work(store: Store, sheet: Sheet, unfinished: Collection[str]) -> Sheet:
    """The sheet, with the end of the newest unread transcript in place of an older topic. Nothing is stored."""
    sessions = [s for s in map(store.sessions.get, unfinished) if s and s.root == store.project.place.root]
    written = {
        session.transcript: registry.time_in(registry.signature(session.transcript)) for session in sessions
    }
    path = max(written, key=written.__getitem__, default=None)
    if path is None or (
        sheet.topic and sheet.topic.session not in unfinished and sheet.topic.updated > written[path]
    ):
        return sheet
    newest = transcripts.read_end(Path(path), store.project.cleaner).items
    lasting = [item for item in sheet.items if not item.topic]
    items = {item.id: item for item in (*newest, *lasting)}
    return replace(sheet, items=list(items.values()), topic=None, since=None) if newest else sheet
