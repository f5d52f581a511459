"""The projects that were switched on."""

from pathlib import Path

from handover.host import folders, git
from handover.project import Project


def list_file() -> Path:
    return Path(folders.list_file(folders.data_folder()))


def known() -> list[Project]:
    """Every project that was switched on and is still there."""
    listed = folders.listed_roots(folders.data_folder())
    projects = (Project.at(root) for root in listed if Path(root).is_dir())
    found: dict[Path, Project] = {}
    for project in projects:
        is_main_worktree = project.worktree.git == project.worktree.common
        if project.known and (is_main_worktree or project.state not in found):
            found[project.state] = project
    return list(found.values())


def missing() -> list[str]:
    """The folders in which a project was switched on, and that were moved or deleted since."""
    return [root for root in folders.listed_roots(folders.data_folder()) if not Path(root).is_dir()]


def enlist(project: Project) -> None:
    # Every worktree is listed, because the one in which `on` ran may be removed first.
    folders.change_list(folders.data_folder(), git.worktree_roots(project.worktree), [])
