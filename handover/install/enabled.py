"""The list of the projects that were switched on."""

import json
from pathlib import Path

from handover.host import files, git, places
from handover.project import Project


def list_file() -> Path:
    return Path(places.data_folder(), "projects.json")


def _listed() -> list[str]:
    roots = json.loads(list_file().read_bytes()) if list_file().exists() else []
    return [root for root in roots if Path(root).is_dir()]


def known() -> list[Project]:
    """Every project that was switched on and is still there."""
    found = {project.state: project for root in _listed() if (project := Project.at(root)).known}
    return list(found.values())


def enlist(project: Project) -> None:
    with files.locked(list_file().with_suffix(".lock")):
        # Every worktree is listed, because the one in which `on` ran may be removed first.
        roots = {*_listed(), *git.worktree_roots(project.place)}
        files.write_atomic(list_file(), json.dumps(sorted(roots), indent=1), 0o600)
