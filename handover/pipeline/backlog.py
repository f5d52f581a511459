"""The newest work of a session whose transcript is too long to be read before its brief is due."""

from collections.abc import Collection
from pathlib import Path

from handover.note.sheet import Sheet
from handover.store import registry, transcripts
from handover.store.handle import Store


def newest_work(store: Store, unfinished: Collection[str]) -> Sheet | None:
    """The end of the newest unread transcript, unless later work is in the ledger. Nothing is stored."""
    written, branch = _written_here(store, unfinished), store.project.place.branch()
    path, topic = max(written, key=written.__getitem__, default=None), store.choose().topic
    if path is None or (topic and topic.session not in unfinished and topic.received > written[path]):
        return None
    newest = transcripts.read_end(Path(path), store.project.cleaner).items
    items = {item.id: item for item in (*newest, *store.items.open_in(branch))}
    return Sheet(list(items.values()), branch, branch) if newest else None


def _written_here(store: Store, sessions: Collection[str]) -> dict[str, float]:
    """The transcripts of those in this worktree, each with the time at which it was last written."""
    known = filter(None, map(store.sessions.get, sessions))
    paths = (session.transcript for session in known if session.root == store.project.place.root)
    return {path: registry.time_in(registry.signature(path)) for path in paths}
