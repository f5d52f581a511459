"""What `handover.agents.base` lost: an agent as one object with the members of all its capabilities."""

from typing import Any, Protocol

from handover.agents import capabilities
from handover.agents.base import Json
from handover.agents.capabilities import Headless, Hooks, Installer, Source


class Agent(Source, Hooks, Installer, Headless, Protocol):
    """A class that derives from this serves as each of its own capabilities, so today's functions take it."""

    name: str
    title: str
    hook_events: tuple[str, ...]

    def give_context(self, event: str, text: str) -> Json:
        return capabilities.context_for(event, text)

    def start(self, prompt: str) -> list[str]:
        return capabilities.prompt_argument(prompt)

    def __getattr__(self, name: str) -> Any:
        if name in capabilities.CAPABILITIES:
            return self
        if name == "capabilities":
            return list(capabilities.CAPABILITIES)
        if name == "events":
            return self.hook_events
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
