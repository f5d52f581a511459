"""Finding the other handover tools on this machine."""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from handover import agents, config
from handover.agents.base import table
from handover.agents.capabilities import Agent
from handover.agents.installing.hookfile import HookFile
from handover.errors import HandoverError
from handover.host import places
from handover.install import commands, hooks, launcher
from handover.project import Project
from handover.store import tracked
from handover.store.handle import Store

MIGRATED = "migrated"


class Installed(Struct, frozen=True):
    """One tool's presence in one settings file."""

    tool: str
    agent: Agent
    path: Path
    events: list[str]
    plugins: list[str]


class SlashCommand(Struct, frozen=True):
    """A command or skill of another tool's that has the name of one of ours."""

    tool: str
    agent: Agent
    name: str
    path: Path


def matcher(tool: str) -> Callable[[str], bool]:
    pattern = config.load("rivals")[tool]["hook"]
    return lambda command: (
        not launcher.is_ours(command) and re.search(pattern, command.replace("\\", "/")) is not None
    )


def installed(project: Project) -> list[Installed]:
    found: list[Installed] = []
    for agent in agents.having("installer"):
        for path in hooks.hook_files(agent, [project.root]):
            with contextlib.suppress(HandoverError):  # `doctor` reports a broken file on its own.
                found += _in_file(agent, HookFile(path))
    return found


def _in_file(agent: Agent, file: HookFile) -> Iterator[Installed]:
    for tool in config.load("rivals"):
        events, plugins = file.events(matcher(tool)), _plugins(tool, file)
        if events or plugins:
            yield Installed(tool, agent, file.path, events, plugins)


def _plugins(tool: str, file: HookFile) -> list[str]:
    pattern, listed = config.load("rivals")[tool].get("plugin"), table(file.data.get("enabledPlugins"))
    return [name for name, is_on in listed.items() if is_on and pattern and re.search(pattern, name)]


def slash_commands(project: Project) -> Iterator[SlashCommand]:
    """These outlast their tool's hooks, and may have come without any."""
    for agent in agents.having("installer"):
        for tool, facts in config.load("rivals").items():
            for name, sign in facts.get("commands", {}).items():
                paths = _command_files(project, agent, name)
                yield from (SlashCommand(tool, agent, name, path) for path in paths if _says(path, sign))


def _command_files(project: Project, agent: Agent, name: str) -> list[Path]:
    """The user's command and skill of that name, and the project's."""
    own = commands.path_of(agent, name)
    if own is None:
        return []
    folders = [(project.root / file).parent for file in agent.installer.project_hook_files]
    in_project = [folder / own.parent.name / own.name for folder in folders]
    found = [own, commands.skill_beside(own)]
    # A link in a repository could lead to any file.
    found += [
        path for file in in_project for path in (file, commands.skill_beside(file)) if path.resolve() == path
    ]
    return list(dict.fromkeys(found))


def _says(path: Path, sign: str) -> bool:
    return path.is_file() and sign in places.read_small(str(path))


def folders(base: Path) -> list[Path]:
    return [base / name for name in config.load("rivals")["pbhandover"]["folders"] if (base / name).is_dir()]


def baton_note(project: Project) -> Path | None:
    notes = filter(Path.is_file, (project.root / config.load("rivals")["baton"]["notes"]).glob("*.md"))
    return max(notes, key=lambda path: path.stat().st_mtime, default=None)


def has_branch_notes(project: Project) -> bool:
    return bool(tracked.branch_files(project)) or tracked.legacy_note(project).exists()


def seen(project: Project) -> list[str]:
    """The tools that have hooks or commands here, or data that was not yet taken over."""
    names = {entry.tool for entry in installed(project)} | {
        command.tool for command in slash_commands(project)
    }
    return sorted(names if was_migrated(project) else names | _with_data(project))


def _with_data(project: Project) -> set[str]:
    data = {
        "pbhandover": folders(project.root) or folders(Path.home()),
        "baton": baton_note(project),
        "cc-handoff": tracked.legacy_note(project).exists(),
    }
    return {tool for tool, found in data.items() if found}


def was_migrated(project: Project) -> bool:
    if not project.known:
        return False
    with Store.open(project) as store:
        return store.flags.get(MIGRATED) is not None
