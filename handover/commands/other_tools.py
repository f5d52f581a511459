"""Finding the other handover tools on this machine."""

import contextlib
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct

from handover import agents, config
from handover.agents import hook_command
from handover.agents.capabilities import Agent
from handover.agents.hook_file import HookFile
from handover.agents.readers import table
from handover.errors import HandoverError
from handover.host.folders import read_small
from handover.ingest import tracked_notes
from handover.install import hooks
from handover.install.slash_commands import path_of, skill_beside
from handover.project import Project
from handover.store.store import Store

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
        not hook_command.is_ours(command) and re.search(pattern, command.replace("\\", "/")) is not None
    )


def installed(project: Project) -> list[Installed]:
    found: list[Installed] = []
    for agent in agents.having("installer"):
        for path in hooks.hook_files(agent, [project.root]):
            with contextlib.suppress(HandoverError):  # `doctor` reports a broken file on its own.
                found += _in_file(agent, HookFile(path))
    return found


def slash_commands(project: Project) -> Iterator[SlashCommand]:
    """These outlast their tool's hooks, and may have come without any."""
    for agent in agents.having("installer"):
        for tool, facts in config.load("rivals").items():
            for name, sign in facts.get("commands", {}).items():
                paths = _command_files(project, agent, name)
                yield from (SlashCommand(tool, agent, name, path) for path in paths if _says(path, sign))


def folders(base: Path) -> list[Path]:
    return [base / name for name in config.load("rivals")["pbhandover"]["folders"] if (base / name).is_dir()]


def baton_note(project: Project) -> Path | None:
    notes = filter(Path.is_file, (project.root / config.load("rivals")["baton"]["notes"]).glob("*.md"))
    return max(notes, key=lambda path: path.stat().st_mtime, default=None)


def has_branch_notes(project: Project) -> bool:
    return bool(tracked_notes.branch_files(project)) or tracked_notes.legacy_note(project).exists()


def seen(project: Project) -> list[str]:
    """The tools that have hooks or commands here, or data that was not yet taken over."""
    names = {entry.tool for entry in installed(project)}
    names |= {command.tool for command in slash_commands(project)}
    if not was_migrated(project):
        if folders(project.root) or folders(Path.home()):
            names.add("pbhandover")
        if baton_note(project):
            names.add("baton")
        if tracked_notes.legacy_note(project).exists():
            names.add("cc-handoff")
    return sorted(names)


def was_migrated(project: Project) -> bool:
    if not project.known:
        return False
    with Store.open(project) as store:
        return store.flags.get(MIGRATED) is not None


def _in_file(agent: Agent, file: HookFile) -> Iterator[Installed]:
    for tool in config.load("rivals"):
        events, plugins = file.events(matcher(tool)), _plugins(tool, file)
        if events or plugins:
            yield Installed(tool, agent, file.path, events, plugins)


def _plugins(tool: str, file: HookFile) -> list[str]:
    pattern, listed = config.load("rivals")[tool].get("plugin"), table(file.data.get("enabledPlugins"))
    return [name for name, is_on in listed.items() if is_on and pattern and re.search(pattern, name)]


def _command_files(project: Project, agent: Agent, name: str) -> list[Path]:
    """The user's command and skill of that name, and the project's."""
    own = path_of(agent, name)
    if own is None:
        return []
    folders = [(project.root / file).parent for file in agent.installer.project_hook_files]
    in_project = [folder / own.parent.name / own.name for folder in folders]
    found = [own, skill_beside(own)]
    # A link in a repository could lead to any file.
    found += [path for file in in_project for path in (file, skill_beside(file)) if path.resolve() == path]
    return list(dict.fromkeys(found))


def _says(path: Path, sign: str) -> bool:
    return path.is_file() and sign in read_small(str(path))
