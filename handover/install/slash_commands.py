"""The slash commands `/handover` and `/handoff`. A file of the user's with the same name is left alone."""

from pathlib import Path

from handover import templates
from handover.agents.capabilities import Agent
from handover.host import files

NAMES = ("handover", "handoff")
_SIGNATURE = b"<!-- Installed by handover."


def path_of(agent: Agent, name: str) -> Path | None:
    folder = agent.installer.command_folder()
    return folder and folder / f"{name}.md"


def is_ours(agent: Agent, name: str) -> bool:
    path = path_of(agent, name)
    return path is not None and path.is_file() and _SIGNATURE in path.read_bytes()


def is_users(agent: Agent, name: str) -> bool:
    path = path_of(agent, name)
    if path is None or is_ours(agent, name):
        return False
    return path.exists() or path.is_symlink() or skill_beside(path).exists()


def skill_beside(command: Path) -> Path:
    """A skill answers to the same slash command."""
    return command.parent.parent / "skills" / command.stem / "SKILL.md"


def install(agent: Agent) -> list[str]:
    changes = []
    for name in NAMES:
        path, text = path_of(agent, name), Path(templates.FOLDER, "commands", f"{name}.md").read_bytes()
        if path and not is_users(agent, name) and not (path.exists() and path.read_bytes() == text):
            path.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomic(path, text)
            changes.append(f"Added /{name} to {agent.title}: {path}")
    return changes


def remove(agent: Agent) -> list[str]:
    changes = []
    for name in NAMES:
        if (path := path_of(agent, name)) and is_ours(agent, name):
            path.unlink()
            changes.append(f"Removed {path}")
    return changes
