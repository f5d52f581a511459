"""`on --enforce`: whether much has changed while the tracked note is stale."""

import math
import os
from pathlib import Path

from msgspec import Struct

from handover.host import git
from handover.install import ignore
from handover.pipeline import publish
from handover.project import Project
from handover.service import access
from handover.store.handle import Store


class Stale(Struct, frozen=True):
    note: Path
    changed_files: int
    # When it was last written; 0 if it never was.
    written: float


def stale_note(project: Project) -> Stale | None:
    dirty = git.dirty_files(project.place) or ()
    changed = [project.root / name for name in dirty if _is_work(project, name)]
    if (
        os.environ.get("HANDOFF_STOP_ENFORCE") == "0"
        or len(changed) < project.settings.share.min_changed_files
    ):
        return None
    edited = max(map(_written, changed), default=0) or math.inf
    with access.caught_up(project, "turn") as store:
        for path in publish.shared_files(project):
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
        and publish.says_the_same(path.read_bytes(), publish.compose(store, path, True)[0], path)
    )
