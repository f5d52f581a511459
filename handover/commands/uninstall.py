"""`uninstall`: taking everything away again."""

import os
import shutil
from pathlib import Path

from msgspec import Struct

from handover import agents
from handover.agents import homes, hook_command
from handover.agents.capabilities import Agent
from handover.commands import exchange, meaning, off, setup, view
from handover.errors import HandoverError
from handover.host import everywhere, folders, git, git_command, named_homes, observed, pauses
from handover.ingest import note_location
from handover.install import hooks, ignore, launcher, originals, servers, slash_commands
from handover.meaning import model_folder
from handover.project import Project, known, location, quota
from handover.tasks import worker
from handover.transfer import checkout
from handover.transfer.repository import Repository

_DIGEST = "[0-9a-f]" * 8
# By exact name, because the user may have chosen a folder that holds other files too.
_OUR_FILES = (
    *("launcher.py", launcher.PYTHONS, setup.NO_ROUTER, "once", "record-precompact", "record-sessionend"),
    *("settings.lock", "projects.lock", "claims.lock", everywhere.NAME, meaning.MENTIONED),
)
# What is needed to leave a settings file as it was found.
_RESTORE_FILES = (f"created-{_DIGEST}", f"blanks-{_DIGEST}", f"allowed-{_DIGEST}", named_homes.NAME)


class Removed(Struct, frozen=True):
    changes: list[str] = []
    # The files that could not be edited.
    problems: list[str] = []
    # What stays, and why.
    left: list[str] = []


def uninstall(here: Project, purge: bool) -> Removed:
    projects = {project.state: project for project in (*known.known(), here) if project.known}.values()
    roots = {Path(root) for project in (*projects, here) for root in git.worktree_roots(project.worktree)}
    was_moved = not here.known and ignore.excludes_note(here)
    removed = Removed()
    for root in known.missing():
        removed.left.append(
            f"Not found: {root}. If it was moved, its note is still in it: run this again there."
        )
    for agent in agents.having("mcp"):
        _remove_server(agent, removed)
    for agent in agents.having("installer"):
        _remove_hooks(agent, roots, removed)
        for home in homes.others(agent.name):
            with homes.entered(agent.name, home):
                if agent.mcp:
                    _remove_server(agent, removed)
                _remove_hooks(agent, set(), removed)
    for project in projects:
        _leave(project, purge, removed)
    if purge and was_moved:
        _clear_moved(here, removed)
    _remove_own_files(purge, removed)
    return removed


def remove_project(project: Project) -> Removed:
    """Delete all that is kept of one project, also of one whose repository is gone. It then stays off."""
    removed, common = Removed(), project.worktree.common or str(project.root / ".git")
    earlier = [state for state in location.states_of(common) if state != project.state]
    if not (project.state.is_dir() or earlier):
        raise HandoverError(
            f"handover keeps nothing of {project.root}. `handover board --all` lists the projects."
        )
    roots = git.worktree_roots(project.worktree)
    if project.state.is_dir():
        _leave(project, True, removed)
    for state in earlier:
        shutil.rmtree(state)
        removed.changes.append(f"Deleted {state}")
    view.page_of_all().unlink(missing_ok=True)
    if project.worktree.git:
        everywhere.keep_off(project.worktree)
    if not removed.problems:
        folders.change_list(folders.data_folder(), [], roots)
    return removed


def _remove_server(agent: Agent, removed: Removed) -> None:
    try:
        removed.changes.extend(servers.remove(agent))
    except (HandoverError, OSError) as error:
        if servers.may_be_registered(agent):
            removed.problems.append(str(error))


def _remove_hooks(agent: Agent, roots: set[Path], removed: Removed) -> None:
    for path in hooks.hook_files(agent, roots):
        try:
            if path == agent.installer.hook_file():
                removed.changes.extend(hooks.listen_here([agent], False))
            removed.changes.extend(hooks.remove(agent, path, hook_command.is_ours))
        except (HandoverError, OSError) as error:
            if agent.name in agents.ALWAYS_SHOWN or hook_command.is_ours(folders.read_small(str(path))):
                removed.problems.append(str(error))
    removed.changes.extend(slash_commands.remove(agent))


def _leave(project: Project, purge: bool, removed: Removed) -> None:
    try:
        by = everywhere.NAME if project.follows_everywhere else "off"
        if off.disable(project, [], by):
            removed.changes.append(f"Switched off in {project.root}")
        worker.stop(project)
        worktrees = list(filter(None, map(project.sibling, git.worktree_roots(project.worktree))))
        restored = _purge(project, worktrees, removed) if purge else []
        _unignore(project, [tree for tree in worktrees if tree.note_in_tree not in restored], removed)
    except (HandoverError, OSError) as error:
        removed.problems.append(str(error))


def _unignore(project: Project, worktrees: list[Project], removed: Removed) -> None:
    """A private note that stays must stay out of `git add -A`."""
    is_private = ignore.excludes_note(project)
    if is_private and (notes := list(filter(_has_untracked_note, worktrees))):
        removed.left.append(
            f"{notes[0].note_in_tree} stays, and git goes on ignoring it. "
            "`handover uninstall --purge` deletes a note that handover wrote."
        )
    elif ignore.exclude(project, wanted=False):
        removed.changes.append(f"Removed our ignore lines in {project.root}")


def _has_untracked_note(worktree: Project) -> bool:
    note = worktree.note_in_tree
    return note.is_file() and not note.is_symlink() and not git.tracked(worktree.worktree, worktree.note_name)


def _purge(project: Project, worktrees: list[Project], removed: Removed) -> list[Path]:
    """Delete the live notes and the state. Returns the user's files that the notes had replaced, now back."""
    _require_git(project)
    removed.changes.extend(note_location.uncover_originals(project))
    restored = [tree.note_in_tree for tree in worktrees if _clear_tree(tree, removed)]
    _clear_pulls(project, worktrees, removed)
    location.delete(project.worktree)
    removed.changes.append(f"Deleted {project.state}")
    return restored


def _clear_pulls(project: Project, worktrees: list[Project], removed: Removed) -> None:
    """What `pull --undo` needs. After half a pull that may be the only copy of the files before it."""
    if not project.worktree.git:
        return
    scratch = exchange.scratch_of(project)
    shutil.rmtree(scratch, ignore_errors=True)
    for tree in worktrees:
        repository = Repository(tree.worktree, scratch)
        if checkout.is_unfinished(repository):
            removed.left.append(
                f"A pull into {tree.root} was cut short, so {checkout.RECORD} stays. "
                f"`git show {checkout.RECORD}:PATH` prints a file as it was before."
            )
        elif checkout.drop_record(repository):
            removed.changes.append(f"Deleted {checkout.RECORD}, the state before a pull, in {tree.root}")


def _clear_tree(tree: Project, removed: Removed) -> bool:
    """Delete a worktree's note and our lines, and tell whether the user's own file is back in its place."""
    note, data = tree.note_in_tree, b""
    if _has_untracked_note(tree):
        if not os.access(note, os.R_OK) or originals.is_another_homes(tree, data := note.read_bytes()):
            return False  # It stays, and so do the lines that keep it private.
    if originals.is_our_note(data):
        note.unlink()
        removed.changes.append(f"Deleted {note}")
    removed.changes.extend(ignore.remove_lines(tree))
    if originals.put_back(tree) is None:
        return False
    removed.changes.append(f"Put back your own {note}")
    return True


def _clear_moved(project: Project, removed: Removed) -> None:
    """An earlier purge has deleted the state, and could not find the repository."""
    try:
        _require_git(project)
        is_restored = _clear_tree(project, removed)
        _clear_pulls(project, exchange.worktrees(project), removed)
        worktrees = [] if is_restored else [project]
        _unignore(project, worktrees, removed)
    except (HandoverError, OSError) as error:
        removed.problems.append(str(error))


def _require_git(project: Project) -> None:
    if project.worktree.git and git_command.ask(project.root, "ls-files", "--", project.note_name) is None:
        raise HandoverError(
            f"git does not say which files it tracks in {project.root}, so nothing was deleted there. "
            "`git status` gives the reason."
        )


def _remove_own_files(purge: bool, removed: Removed) -> None:
    if launcher.path().is_file():
        removed.changes.append(f"Removed {launcher.path()}")
    # After a problem, a second run needs the rest.
    patterns = list(_OUR_FILES)
    if not removed.problems:
        patterns += _RESTORE_FILES
    for pattern in patterns:
        for path in Path(folders.data_folder()).glob(pattern):
            path.unlink()
    shutil.rmtree(Path(folders.data_folder(), quota.FOLDER), ignore_errors=True)
    for folder in (everywhere.EXCLUDED, folders.ABOVE):
        shutil.rmtree(Path(folders.state_folder(), folder), ignore_errors=True)
    if purge:
        view.page_of_all().unlink(missing_ok=True)
    if purge and model_folder().is_dir():
        shutil.rmtree(model_folder(), ignore_errors=True)
        removed.changes.append(f"Deleted {model_folder()}")
    # Until then the list stays, so that a later `--purge` finds the notes.
    if purge and not removed.problems:
        known.list_file().unlink(missing_ok=True)
        for folder in ("records", pauses.FOLDER, observed.FOLDER, "folders", folders.PROJECTS):
            shutil.rmtree(Path(folders.state_folder(), folder), ignore_errors=True)
