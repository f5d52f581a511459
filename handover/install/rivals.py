"""Finding the other handover tools on this machine."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from handover import agents, config
from handover.agents.base import table
from handover.agents.capabilities import Agent
from handover.agents.installing.hookfile import HookFile
from handover.errors import HandoverError
from handover.install import hooks, launcher
from handover.project import BRANCH_NOTES, Project
from handover.store import tracked

MIGRATED = "migrated"


@dataclass(frozen=True, slots=True)
class Installed:
    """One tool's presence in one settings file."""

    tool: str
    agent: Agent
    path: Path
    events: list[str]
    plugins: list[str]


def matcher(tool: str) -> Callable[[str], bool]:
    pattern = config.load("rivals")[tool]["hook"]
    return lambda command: (
        not launcher.is_ours(command) and re.search(pattern, command.replace("\\", "/")) is not None
    )


def installed(project: Project) -> list[Installed]:
    found = []
    for agent in agents.having("installer"):
        for path in hooks.hook_files(agent, [project.root]):
            with contextlib.suppress(HandoverError):  # `doctor` reports a broken file on its own.
                file = HookFile(path)
                switched_on = [name for name, on in table(file.data.get("enabledPlugins")).items() if on]
                for tool, facts in config.load("rivals").items():
                    plugins = [
                        name for name in switched_on if "plugin" in facts and re.search(facts["plugin"], name)
                    ]
                    if (events := file.events(matcher(tool))) or plugins:
                        found.append(Installed(tool, agent, path, events, plugins))
    return found


def folders(base: Path) -> list[Path]:
    return [base / name for name in config.load("rivals")["pbhandover"]["folders"] if (base / name).is_dir()]


def baton_note(project: Project) -> Path | None:
    notes = [
        path
        for path in (project.root / config.load("rivals")["baton"]["notes"]).glob("*.md")
        if path.is_file()
    ]
    return max(notes, key=lambda path: path.stat().st_mtime, default=None)


def has_branch_notes(project: Project) -> bool:
    return bool(tracked.branch_files(project)) or (project.root / BRANCH_NOTES / tracked.LEGACY).exists()


def seen(project: Project) -> list[str]:
    """The tools that have hooks here, or data that was not yet taken over."""
    names = {entry.tool for entry in installed(project)}
    if not (project.state / MIGRATED).exists():
        names |= {"pbhandover"} if folders(project.root) or folders(Path.home()) else set()
        names |= {"baton"} if baton_note(project) else set()
        names |= {"cc-handoff"} if (project.root / BRANCH_NOTES / tracked.LEGACY).exists() else set()
    return sorted(names)
