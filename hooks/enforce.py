"""`on --enforce`: stop a turn's end once, when much has changed and the tracked note is stale."""

import json
import math
import os
from pathlib import Path

from msgspec import Struct

from handover.commands import access
from handover.hooks import once
from handover.host import git
from handover.host.folders import Worktree
from handover.ingest import note_file
from handover.install import ignore
from handover.project import Project
from handover.store.store import Store
from handover.text import plural


def check(worktree: Worktree, session: str) -> str:
    stale = stale_note(Project(worktree))
    # Until the note is written again, the same session is not asked a second time.
    if stale is None or not once.claim(worktree, f"enforce {session}", str(stale.written), math.inf):
        return ""
    name = stale.note.relative_to(worktree.root).as_posix()
    reason = f"{plural(stale.changed_files, 'file')} changed and {name} is out of date. Run `handover save`, then finish."
    return json.dumps({"decision": "block", "reason": reason})


# MERGED: `on --enforce`: whether much has changed while the tracked note is stale.


class Stale(Struct, frozen=True):
    note: Path
    changed_files: int
    # When it was last written; 0 if it never was.
    written: float


def stale_note(project: Project) -> Stale | None:
    dirty = git.dirty_files(project.worktree) or ()
    changed = [project.root / name for name in dirty if _is_work(project, name)]
    if (
        os.environ.get("HANDOFF_STOP_ENFORCE") == "0"
        or len(changed) < project.settings.share.min_changed_files
    ):
        return None
    edited = max(map(_written, changed), default=0) or math.inf
    with access.caught_up(project, "turn") as store:
        for path in note_file.shared_files(project):
            if _written(path) < edited and _is_outdated(store, path):
                return Stale(path, len(changed), _written(path))
    return None


def _is_work(project: Project, name: str) -> bool:
    return not (project.is_note(name) or ignore.has_only_our_changes(project, name))


def _written(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0


def _is_outdated(store: Store, path: Path) -> bool:
    return not (
        path.exists()
        and note_file.says_the_same(path.read_bytes(), note_file.compose(store, path, True)[0], path)
    )
