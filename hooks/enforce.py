"""`on --enforce`: stop a turn's end once, when much has changed and the tracked note is stale."""

import json
import math
import os
from pathlib import Path

from handover.commands import access
from handover.hooks import once
from handover.host import git
from handover.host.folders import Worktree
from handover.ingest import note_file
from handover.install import ignore
from handover.project import Project
from handover.text import plural


def check(worktree: Worktree, session: str) -> str:
    project = Project(worktree)
    changed = [
        project.root / name
        for name in git.dirty_files(worktree) or ()
        if not (project.is_note(name) or ignore.has_only_our_changes(project, name))
    ]
    if (
        os.environ.get("HANDOFF_STOP_ENFORCE") == "0"
        or len(changed) < project.settings.share.min_changed_files
    ):
        return ""
    note = _stale_note(project, edited=max(map(_written, changed), default=0) or math.inf)
    # Until the note is written again, the same session is not asked a second time.
    if note is None or not once.claim(worktree, f"enforce {session}", str(_written(note)), math.inf):
        return ""
    name = note.relative_to(worktree.root).as_posix()
    reason = (
        f"{plural(len(changed), 'file')} changed and {name} is out of date. Run `handover save`, then finish."
    )
    return json.dumps({"decision": "block", "reason": reason})


def _stale_note(project: Project, edited: float) -> Path | None:
    with access.caught_up(project, "turn") as store:
        for path in note_file.shared_files(project):
            if _written(path) >= edited:
                continue
            if not path.exists():
                return path
            if not note_file.says_the_same(path.read_bytes(), note_file.compose(store, path, True)[0], path):
                return path
    return None


def _written(path: Path) -> float:
    return path.stat().st_mtime if path.exists() else 0
