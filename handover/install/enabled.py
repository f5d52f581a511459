"""The list of the projects that were switched on."""

import json
from pathlib import Path

from handover.host import files, git, places
from handover.project import Project


def list_file() -> Path:
    return Path(places.data_folder(), "projects.json")


def _listed() -> list[str]:
    try:
        return [root for root in json.loads(list_file().read_bytes()) if isinstance(root, str)]
    except (FileNotFoundError, ValueError, TypeError):  # `on` lists a project again.
        return []


def _project_at(root: str) -> Project | None:
    return project if Path(root).is_dir() and (project := Project.at(root)).known else None


def known() -> list[Project]:
    """Every project that was switched on and is still there."""
    found = {project.state: project for project in filter(None, map(_project_at, _listed()))}
    return list(found.values())


def missing() -> list[str]:
    """The folders in which a project was switched on, and that were moved or deleted since."""
    return [root for root in _listed() if _project_at(root) is None]


def enlist(project: Project) -> None:
    with files.locked(list_file().with_suffix(".lock")):
        # Every worktree is listed, because the one in which `on` ran may be removed first.
        roots = {*_listed(), *git.worktree_roots(project.place)}
        files.write_atomic(list_file(), json.dumps(sorted(roots), indent=1), 0o600)
