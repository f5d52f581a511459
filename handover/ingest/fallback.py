"""Material for a brief when the store cannot give it in time: a transcript's end, a note file or a snapshot."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from handover.agents.capabilities import Agent
from handover.compaction import snapshots
from handover.errors import HandoverError
from handover.host import files, git
from handover.ingest import bodies, note_edits, tracked_notes
from handover.install import originals, templates
from handover.model import item_row
from handover.model.items import Item, Origin, State
from handover.model.ledger import Ledger
from handover.note import markdown
from handover.note.imports import Import
from handover.note.sheet import Sheet
from handover.project import Project, sessions
from handover.store import journal, unread
from handover.store.store import Store
from handover.text import epoch

# MERGED: A brief for when the ledger cannot be opened: from a note file, or else the latest snapshot.


def brief_without_ledger(project: Project, agent: Agent) -> str:
    for source, sheet in _sources(project, project.worktree.branch()):
        if text := bodies.from_sheet(
            project, sheet, agent, [f"Source: {source}, because the ledger cannot be opened."]
        ):
            return text
    return ""


def _sources(project: Project, branch: str) -> Iterator[tuple[str, Sheet]]:
    carried = [project.root / name for name in git.tracked(project.worktree, project.note_name)]
    for path in dict.fromkeys([project.note_path, *carried, tracked_notes.branch_file(project, branch)]):
        with contextlib.suppress(HandoverError, OSError):
            yield from _from_file(project, branch, path)
    for path in snapshots.automatic(project, branch)[-1:]:
        with contextlib.suppress(HandoverError, OSError):
            snapshot = snapshots.load(path)
            yield (
                "a snapshot",
                Sheet(list(map(_item, snapshot["items"])), branch, branch, snapshot["git"]["commit"]),
            )


def _from_file(project: Project, branch: str, path: Path) -> Iterator[tuple[str, Sheet]]:
    data = note_edits.read(project, path)
    if data is None or originals.is_another_homes(project, data):
        return
    text, name, in_git = project.cleaner(files.decode(data, path)), str(path), False
    if path != project.note_in_state:
        name = path.relative_to(project.root).as_posix()
        in_git = bool(git.tracked(project.worktree, name))
    document = markdown.parse(text)
    front = document.front
    if markdown.conflict_line(text) or (not in_git and front.get("branch", branch) != branch):
        return
    ledger, at = Ledger(), epoch(front.get("updated")) or path.stat().st_mtime
    layout = templates.load(project)[0]
    Import(ledger, layout, branch, Origin.IMPORTED, at, "", front.get("agent", ""), literal=True).apply(
        document
    )
    source = f"the tracked note {name}, which came through git" if in_git else f"the file {name}"
    yield source, Sheet(ledger.all(), branch, branch, front.get("commit", ""))


def _item(stored: dict[str, Any]) -> Item:
    return item_row.from_stored({**stored, "state": State.OPEN})


# MERGED: The newest work of a session whose transcript is too long to be read before its brief is due.


def newest_work(store: Store, unfinished: Collection[str]) -> Sheet | None:
    """The end of the newest unread transcript, unless later work is in the ledger. Nothing is stored."""
    written, branch = _written_here(store, unfinished), store.project.worktree.branch()
    path, topic = max(written, key=written.__getitem__, default=None), store.choose().topic
    if path is None or (topic and topic.session not in unfinished and topic.received > written[path]):
        return None
    newest = sessions.read_end(Path(path), store.project.cleaner).items
    items = {item.id: item for item in (*newest, *store.items.open_in(branch))}
    return Sheet(list(items.values()), branch, branch) if newest else None


def _written_here(store: Store, sessions: Collection[str]) -> dict[str, float]:
    """The transcripts of those in this worktree, each with the time at which it was last written."""
    known = filter(None, map(store.sessions.get, sessions))
    paths = (session.transcript for session in known if session.root == store.project.worktree.root)
    return {path: journal.time_in(unread.signature(path)) for path in paths}
