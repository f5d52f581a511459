"""A brief for when the ledger cannot be opened: from a note file, or else the latest snapshot."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from handover import item_row
from handover.agents.capabilities import Agent
from handover.compaction import snapshots
from handover.errors import HandoverError
from handover.host import files, git
from handover.install import originals, templates
from handover.items import Item, Ledger, Origin, State
from handover.note import markdown
from handover.note.imports import Import
from handover.note.sheet import Sheet
from handover.pipeline import absorb, preparing
from handover.project import Project
from handover.store import tracked
from handover.text import epoch


def brief_without_ledger(project: Project, agent: Agent) -> str:
    for source, sheet in _sources(project, project.place.branch()):
        if text := preparing.from_sheet(
            project, sheet, agent, [f"Source: {source}, because the ledger cannot be opened."]
        ):
            return text
    return ""


def _sources(project: Project, branch: str) -> Iterator[tuple[str, Sheet]]:
    carried = [project.root / name for name in git.tracked(project.place, project.note_name)]
    for path in dict.fromkeys([project.note_path, *carried, tracked.branch_file(project, branch)]):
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
    data = absorb.read(project, path)
    if data is None or originals.is_another_homes(project, data):
        return
    text, name, in_git = project.cleaner(files.decode(data, path)), str(path), False
    if path != project.note_in_state:
        name = path.relative_to(project.root).as_posix()
        in_git = bool(git.tracked(project.place, name))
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
