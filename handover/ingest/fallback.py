"""Material for a brief when the store cannot give it in time: a transcript's end, a note file or a snapshot."""

import contextlib
from collections.abc import Collection, Iterator
from pathlib import Path

from handover.agents.capabilities import Agent
from handover.compaction import snapshots
from handover.errors import HandoverError
from handover.host import files, git
from handover.ingest import bodies, note_edits, tracked_notes
from handover.install import originals, templates
from handover.model import item_row
from handover.model.items import Origin, State
from handover.model.ledger import Ledger
from handover.note import markdown
from handover.note.merge_import import NoteImport
from handover.note.sheet import Sheet
from handover.project import Project, whole_session
from handover.store import unread
from handover.store.store import Store
from handover.text import epoch


def brief_without_ledger(project: Project, agent: Agent) -> str:
    """For when the database cannot be opened: from a note file, or else the latest snapshot."""
    for source, sheet in _sources(project, project.worktree.branch()):
        fact = f"Source: {source}, because the database cannot be opened."
        if text := bodies.from_sheet(project, sheet, agent, [fact]):
            return text
    return ""


def newest_work(store: Store, unfinished: Collection[str]) -> Sheet | None:
    """For transcripts too long to be read before a brief is due: the end of the newest one.

    None if later work is in the store. Nothing is stored.
    """
    worktree = store.project.worktree
    written = {
        session.transcript: unread.time_in(unread.signature(session.transcript))
        for session in filter(None, map(store.sessions.get, unfinished))
        if session.root == worktree.root
    }
    topic = store.choose().topic
    if not written:
        return None
    path = max(written, key=written.__getitem__)
    if topic and topic.session not in unfinished and topic.received > written[path]:
        return None
    newest = whole_session.read_end(Path(path), store.project.cleaner).items
    if not newest:
        return None
    branch = worktree.branch()
    items = {item.id: item for item in (*newest, *store.items.open_in(branch))}
    return Sheet(list(items.values()), branch, branch)


def _sources(project: Project, branch: str) -> Iterator[tuple[str, Sheet]]:
    carried = [project.root / name for name in git.tracked(project.worktree, project.note_name)]
    for path in dict.fromkeys([project.note_path, *carried, tracked_notes.branch_file(project, branch)]):
        with contextlib.suppress(HandoverError, OSError):
            yield from _from_file(project, branch, path)
    for path in snapshots.automatic(project, branch)[-1:]:
        with contextlib.suppress(HandoverError, OSError):
            snapshot = snapshots.load(path)
            items = [item_row.from_stored({**stored, "state": State.OPEN}) for stored in snapshot["items"]]
            yield "a snapshot", Sheet(items, branch, branch, snapshot["git"]["commit"])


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
    reader = NoteImport(ledger, layout, branch, Origin.IMPORTED, at, "", front.get("agent", ""), literal=True)
    reader.apply(document)
    source = f"the file {name}"
    if in_git:
        source = f"the tracked note {name}, which came through git"
    yield source, Sheet(ledger.all(), branch, branch, front.get("commit", ""))
