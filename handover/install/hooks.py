"""Installing and removing our hooks in the agents' settings. Each function returns what it changed."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path

from handover import agents
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import files, places
from handover.install import commands, launcher
from handover.install.hookfile import HookFile
from handover.project import Project
from handover.settings import program_of
from handover.text import digest, plural

ROUTER, MONITOR = "UserPromptSubmit", "PostToolUse"


def present(project: Project) -> list[Agent]:
    """The agents whose program is installed, or that have a folder in the project or the user's home."""

    def has_folder(agent: Agent) -> bool:
        return (
            agent.source.home().is_dir()
            or (project.root / agent.installer.project_hook_files[0]).parent.is_dir()
        )

    return [
        agent
        for agent in agents.having("installer")
        if program_of(agent.name, project.settings) or has_folder(agent)
    ]


def _lock() -> contextlib.AbstractContextManager[None]:
    Path(places.data_folder()).mkdir(mode=0o700, parents=True, exist_ok=True)
    return files.locked(Path(places.data_folder(), "settings.lock"))


def save(agent: Agent, file: HookFile) -> bool:
    if moves := file.moves():
        agent.installer.hooks_moved(file.path, moves)
    if not file.path.exists() and file.data:
        _created_mark(file.path).touch()
    return file.save()


def _created_mark(path: Path) -> Path:
    """Says that we made this settings file, and so may delete it once it is empty again."""
    return Path(places.data_folder(), f"created-{digest(str(path))}")


def install(project: Project, chosen: list[Agent], events: Callable[[Agent], Iterable[str]]) -> list[str]:
    """Add hooks to the user-level settings, and point those that are there at this installation."""
    changes = []
    with _lock():
        edits = [
            (agent, HookFile(agent.installer.hook_file())) for agent in chosen
        ]  # A bad file stops all before any write.
        for agent, file in edits:
            for event in dict.fromkeys([*events(agent), *file.events(launcher.is_ours)]):
                file.ensure(
                    event, agent.installer.handler(launcher.argv(agent.name), event), launcher.is_ours
                )
        if launcher.write():
            changes.append(f"Wrote the hook launcher: {launcher.path()}")
        for agent, file in edits:
            launcher.check(agent)
            if save(agent, file):
                changes.append(f"Added hooks to {agent.title}: {file.path}")
            if ROUTER in events(agent):
                changes += commands.install(agent)
    return changes


def install_in_project(project: Project, chosen: list[Agent]) -> list[str]:
    """Write hooks that a repository can carry: they find handover on PATH, or do nothing."""
    changes = []
    for agent in chosen:
        file = HookFile(files.inside(project.root, agent.installer.project_hook_files[0]))
        for event in (*agent.hooks.events, ROUTER):
            timeout = agent.installer.handler([""], event)["timeout"]
            handler = {
                "type": "command",
                "command": launcher.PORTABLE.format(agent=agent.name),
                "timeout": timeout,
            }
            file.ensure(event, handler, launcher.is_ours)
        if save(agent, file):
            changes.append(f"Added hooks for {agent.title} that you can commit: {file.path}")
    return changes


def trust(project: Project, chosen: list[Agent]) -> list[str]:
    """Have each client trust our hooks, exactly as we write them, and no others."""
    changes = []
    for agent in chosen:
        if program := program_of(agent.name, project.settings):
            if count := agent.installer.trust(program, project.root, exactly_ours(agent)):
                changes.append(f"Had {agent.title} trust {plural(count, 'hook')} of ours")
    return changes


def exactly_ours(agent: Agent) -> Callable[[str], bool]:
    """A repository's hook could merely look like ours, and must not gain trust by that."""
    own = {
        agent.installer.handler(launcher.argv(agent.name), "Stop")["command"],
        launcher.PORTABLE.format(agent=agent.name),
    }
    return own.__contains__


def remove(
    agent: Agent, path: Path, matches: Callable[[str], bool], events: tuple[str, ...] | None = None
) -> list[str]:
    with _lock():
        file = HookFile(path)
        count = file.remove(matches, events)
        if not save(agent, file):
            return []
        if not file.data and _created_mark(path).exists() and not path.is_symlink():
            path.unlink()
    return [f"Removed {plural(count, 'hook')} from {path}"]


def hook_files(agent: Agent, roots: Iterable[Path]) -> list[Path]:
    """The files in which an agent may have hooks: the user's, and those of these worktrees."""
    found = [agent.installer.hook_file()]
    for root in roots:
        for name in agent.installer.project_hook_files:
            with contextlib.suppress(HandoverError):
                found.append(files.inside(root, name))
    return [path for path in dict.fromkeys(found) if path.exists()]


def installed_events(agent: Agent) -> list[str]:
    """The events for which the user's settings have a hook of ours."""
    return HookFile(agent.installer.hook_file()).events(launcher.is_ours)
