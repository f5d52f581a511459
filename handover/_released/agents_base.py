"""What `handover.agents.base` lost: an agent as one object with the members of all its capabilities."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from handover.agents import capabilities
from handover.agents.base import Json, Position
from handover.agents.capabilities import Headless, Hooks, Installer, Source
from handover.agents.installing.json_hooks import JsonHooks
from handover.agents.installing.values import Command
from handover.agents.versions import Version


class Agent(Source, Hooks, Installer, Headless, Protocol):
    """A class that derives from this serves as each of its own capabilities, so today's functions take it."""

    name: str
    title: str
    hook_events: tuple[str, ...]

    def give_context(self, event: str, text: str) -> Json:
        return capabilities.context_for(event, text)

    def start(self, prompt: str) -> list[str]:
        return capabilities.prompt_argument(prompt)

    def handler(self, argv: list[str], event: str) -> Json: ...

    def hooks_moved(self, file: Path, moves: Mapping[Position, Position | None]) -> None: ...

    def __getattr__(self, name: str) -> Any:
        if name == "installer":
            return _Installer(self)
        if name in capabilities.CAPABILITIES:
            return self
        if name == "capabilities":
            return list(capabilities.CAPABILITIES)
        if name in capabilities.Agent.__dataclass_fields__ and hasattr(capabilities.Agent, name):
            return getattr(capabilities.Agent, name)  # What came after the release has a default.
        if name == "events":
            return self.hook_events
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


class _Installer(JsonHooks):
    """Today's installer, made of the members that an agent had."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        for name in (
            "project_hook_files",
            "hook_file",
            "command_folder",
            "trust",
            "untrusted",
            "hooks_moved",
        ):
            setattr(self, name, getattr(agent, name, None) or getattr(self, name))

    def entry(self, command: Command, event: str, version: Version | None) -> Json:
        if command.argv:
            return self._agent.handler(list(command.argv), event)
        return {
            "type": "command",
            "command": command.posix,
            "timeout": self._agent.handler([""], event)["timeout"],
        }
