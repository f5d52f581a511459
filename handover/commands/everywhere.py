"""`on --everywhere`: every git repository in which an agent works is a project, unless it is excluded."""

import contextlib
import errno
import os
import unicodedata
from fnmatch import fnmatchcase
from pathlib import Path

from handover import settings
from handover.agents.capabilities import Agent
from handover.commands import setup
from handover.host import everywhere, files, folders, pauses
from handover.install import hooks
from handover.project import Project, known, location
from handover.store.store import Store

_READ_ONLY = (errno.EACCES, errno.EPERM, errno.EROFS)


def switch_on(project: Project, chosen: list[Agent], model: bool | None, quota: bool | None) -> list[str]:
    changes = hooks.install(project, chosen, setup.events_for) + hooks.listen_for_quota(chosen, quota)
    is_set = project.settings.by_key["summarizer.enabled"].level == "user"
    if model is not None and not (is_set and project.settings.summarizer.enabled == model):
        path = settings.store(project.worktree, "user", "summarizer.enabled", model)
        changes.append(f"Set summarizer.enabled to {str(model).lower()} in {path}")
    before = everywhere.agents()
    added = [agent for agent in chosen if agent.name not in before]
    if added:
        _record([*before, *(agent.name for agent in added)])
    return changes + [f"Switched on for {agent.title} in every git repository" for agent in added]


def switch_off(names: list[str]) -> list[str]:
    """Returns the agents that were on. A project that was switched on by hand stays on."""
    before = everywhere.agents()
    stopped = [name for name in before if name in (names or before)]
    _record([name for name in before if name not in stopped])
    return stopped


def follow_settings() -> None:
    for project in known.known():
        if project.follows_everywhere:
            decide(project)


def settled(project: Project, take: bool = False) -> Project:
    """The project as the user's settings have it now. Only with `take` is a new repository switched on."""
    if (take or project.known) and everywhere.is_undecided(project.worktree):
        decide(project)
        return Project.at(project.root)
    return project


def decide(project: Project) -> bool:
    """Switch a repository on or off as the user's settings say, and tell whether it is on."""
    worktree = project.worktree
    if not worktree.git or _is_by_hand(project):
        return bool(project.agents)
    fingerprint = everywhere.fingerprint()
    if outer := _outer_repository(project):
        is_on = decide(outer)
        if not is_on:
            _record_exclusion(worktree, fingerprint)
        return is_on
    wanted = [] if is_excluded(project) else everywhere.agents()
    if not (wanted or project.known):
        _record_exclusion(worktree, fingerprint)
        return False
    try:
        _set_agents(worktree, wanted, fingerprint)
    except OSError as error:
        if error.errno not in _READ_ONLY:
            raise
        return False  # That is not kept: it may be a sandbox's doing.
    return bool(wanted)


def covers(project: Project) -> bool:
    """Whether the next turn in this folder would be recorded by `on --everywhere`."""
    project = _outer_repository(project) or project
    if project.known:
        return bool(project.agents)
    if not (project.worktree.git and everywhere.agents()):
        return False
    return os.access(project.worktree.common, os.W_OK) and not is_excluded(project)


def why_idle(project: Project) -> str:
    """For a folder in which nothing is recorded: why, and what starts it."""
    project = _outer_repository(project) or project
    if everywhere.agents() and not (project.known or project.worktree.git):
        return f"handover is on in every git repository, and {project.root} is in none. `handover board --all` lists them."
    if (
        project.known
        or not (project.worktree.git and everywhere.agents())
        or os.path.exists(everywhere.off_file(project.worktree))
    ):
        return f"handover is off in {project.root}. `handover on` starts it."
    if not os.access(project.worktree.common, os.W_OK):
        return f"{project.worktree.common} is read-only here, so nothing is recorded."
    if covers(project):
        return f"handover is on everywhere. In {project.root} it starts with an agent's first turn, or with `handover on`."
    cause = "names it, or it is the home folder"
    if project.settings.exclusions_unclear:
        cause = "cannot be read, and may name it"
    return f"{project.root} is excluded: the setting everywhere.exclude {cause}. `handover on` starts it all the same."


def is_excluded(project: Project) -> bool:
    """A list that cannot be read may name this folder. The home folder may be a repository of dotfiles."""
    chosen = project.settings
    is_home = project.root == Path(os.path.realpath(Path.home()))
    if chosen.exclusions_unclear or is_home or os.path.exists(everywhere.off_file(project.worktree)):
        return True
    # A linked worktree may lie outside the folder that its repository is in.
    roots = (project.root, Path(project.worktree.common))
    above = {_folded(str(path)) for folder in roots for path in (folder, *folder.parents)}
    patterns = map(_pattern, chosen.everywhere.exclude)
    return any(path == pattern or fnmatchcase(path, pattern) for pattern in patterns for path in above)


def _record(names: list[str]) -> None:
    pauses.note_everywhere(everywhere.agents(), names)
    if names:
        files.write_atomic(Path(everywhere.file()), " ".join(names), 0o600)
    else:
        Path(everywhere.file()).unlink(missing_ok=True)
    follow_settings()


def _is_by_hand(project: Project) -> bool:
    return project.known and not project.follows_everywhere


def _outer_repository(project: Project) -> Project | None:
    """The repository that this is a submodule of, unless it is a project of its own."""
    outer = Project.at(project.root.parent)
    is_inside = outer.worktree.git and Path(outer.worktree.common) in Path(project.worktree.common).parents
    if is_inside and not project.known:
        return outer
    return None


def _record_exclusion(worktree: folders.Worktree, fingerprint: str) -> None:
    """Keep the decision outside the repository, so that the next hook is quick."""
    path = Path(everywhere.exclusion(worktree))
    with contextlib.suppress(OSError):  # An agent's sandbox.
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        files.write_atomic(path, fingerprint, 0o600)


def _set_agents(worktree: folders.Worktree, names: list[str], fingerprint: str) -> None:
    """The hooks of two sessions may come here at once. The decision counts as made only when all is in place."""
    if not os.path.isdir(worktree.state):
        worktree = location.provide(worktree, in_repository=False)
    with files.locked(Path(worktree.state, "publish.lock")):
        if _is_by_hand(Project(worktree)):  # A new clone has found its project again.
            return
        project = Project(worktree)
        since = everywhere.chosen_at()  # A turn since then is older than its hook.
        project.switch_to(names, everywhere.NAME, since, "undecided")
        known.enlist(project)
        Store.open(project).close()
        project.switch_to(names, everywhere.NAME, since, fingerprint or "undecided")


def _pattern(entry: str) -> str:
    expanded = os.path.expanduser(os.path.expandvars(entry.strip().replace("\\", "/")))
    return _folded(os.path.realpath(Path.home() / expanded))


def _folded(path: str) -> str:
    """Many disks ignore case and the form of accents, and too much excluded is the smaller harm."""
    return unicodedata.normalize("NFC", path).casefold()
