"""Taking everything away again."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from handover import agents
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import git, places
from handover.install import commands, enabled, hooks, ignore, launcher
from handover.project import Project
from handover.service import projects, setup
from handover.store import quota
from handover.tasks import worker

_OUR_FILES = (
    "launcher.py",
    "created-*",
    "blanks-*",
    launcher.PYTHONS,
    "record-*",
    "once*",
    "*.lock",
    setup.NO_ROUTER,
)


@dataclass(frozen=True, slots=True)
class Removed:
    changes: list[str] = field(default_factory=list)
    # The files that could not be edited.
    problems: list[str] = field(default_factory=list)


def uninstall(here: Project, purge: bool) -> Removed:
    known = {project.state: project for project in (*enabled.known(), here) if project.known}.values()
    roots = {Path(root) for project in (*known, here) for root in git.worktree_roots(project.place)}
    removed = Removed()
    for agent in agents.having("installer"):
        _remove_hooks(agent, roots, removed)
    for project in known:
        removed.changes.extend(_leave(project, purge))
    removed.changes.extend(_remove_own_files(purge))
    return removed


def _remove_hooks(agent: Agent, roots: set[Path], removed: Removed) -> None:
    for path in hooks.hook_files(agent, roots):
        try:
            if path == agent.installer.hook_file():
                removed.changes.extend(hooks.listen_for_quota([agent], False))
            removed.changes.extend(hooks.remove(agent, path, launcher.is_ours))
        except (HandoverError, OSError) as error:
            removed.problems.append(str(error))
    removed.changes.extend(commands.remove(agent))


def _leave(project: Project, purge: bool) -> list[str]:
    changes = []
    if projects.disable(project, []):
        changes.append(f"Switched off in {project.root}")
    worker.stop(project)
    if ignore.apply(project, wanted=False):
        changes.append(f"Removed our ignore lines in {project.root}")
    return changes + _purge(project) if purge else changes


def _purge(project: Project) -> list[str]:
    """Delete the state and the live notes."""
    worktrees = filter(None, map(project.sibling, git.worktree_roots(project.place)))
    notes = [worktree.note_path for worktree in worktrees if _has_our_note(worktree)]
    for note in notes:
        note.unlink()
    shutil.rmtree(project.state)
    return [f"Deleted {path}" for path in (*notes, project.state)]


def _has_our_note(project: Project) -> bool:
    """A note that git tracks, or that we never wrote, is the user's."""
    note = project.note_path
    if not note.is_file() or note.is_symlink() or git.tracked(project.place, project.note_name):
        return False
    return b"\nrevision: " in note.read_bytes()[:2000]


def _remove_own_files(purge: bool) -> list[str]:
    changes = [f"Removed {launcher.path()}"] if launcher.path().is_file() else []
    for pattern in _OUR_FILES:
        for path in Path(places.data_folder()).glob(pattern):
            path.unlink()
    shutil.rmtree(Path(places.data_folder(), quota.FOLDER), ignore_errors=True)
    if purge:  # Until then the list stays, so that a later `--purge` still finds the notes.
        enabled.list_file().unlink(missing_ok=True)
        for folder in ("records", "folders"):
            shutil.rmtree(Path(places.state_folder(), folder), ignore_errors=True)
    return changes
