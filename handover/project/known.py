"""The projects that were switched on."""

from pathlib import Path

from handover.host import folders, git
from handover.project import Project


def list_file() -> Path:
    return Path(folders.list_file(folders.data_folder()))


def _project_at(root: str) -> Project | None:
    return project if Path(root).is_dir() and (project := Project.at(root)).known else None


def known() -> list[Project]:
    """Every project that was switched on and is still there."""
    listed = folders.listed_roots(folders.data_folder())
    found = {project.state: project for project in filter(None, map(_project_at, listed))}
    return list(found.values())


def missing() -> list[str]:
    """The folders in which a project was switched on, and that were moved or deleted since."""
    return [root for root in folders.listed_roots(folders.data_folder()) if not Path(root).is_dir()]


def enlist(project: Project) -> None:
    # Every worktree is listed, because the one in which `on` ran may be removed first.
    folders.change_list(folders.data_folder(), git.worktree_roots(project.worktree), [])
