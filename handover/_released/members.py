"""The members that released classes have lost."""

import functools

from handover.agents.base import Json
from handover.agents.capabilities import Agent
from handover.agents.installing.json_hooks import JsonHooks
from handover.agents.installing.values import Command
from handover.agents.versions import Version


def of_agent(agent: Agent, name: str) -> object:
    """An agent used to be one object with the members of all its capabilities."""
    if name == "handler" and isinstance(agent.installer, JsonHooks):
        return functools.partial(handler, agent.installer)
    wanted = "events" if name == "hook_events" else name
    for capability in (getattr(agent, able) for able in agent.capabilities):
        if hasattr(capability, wanted):
            return getattr(capability, wanted)
    raise AttributeError(f"'Agent' object has no attribute {name!r}")


def handler(installer: JsonHooks, argv: list[str], event: str) -> Json:
    """The settings entry for the newest client."""
    return installer.entry(Command("", tuple(argv)), event, Version((2, 1, 358)))
