"""The members that released classes have lost."""

from handover.agents.capabilities import Agent
from handover.agents.installing.json_hooks import JsonHooks
from handover.agents.installing.values import Command
from handover.agents.versions import Version


def of_agent(agent: Agent, name: str) -> object:
    """An agent used to be one object with the members of all its capabilities."""
    wanted = "events" if name == "hook_events" else name
    for capability in (getattr(agent, able) for able in agent.capabilities):
        if hasattr(capability, wanted):
            return getattr(capability, wanted)
    raise AttributeError(f"'Agent' object has no attribute {name!r}")


def of_jsonhooks(installer: JsonHooks, name: str) -> object:
    """`handler` gave the entry for the newest client."""
    if name != "handler":
        raise AttributeError(f"{type(installer).__name__!r} object has no attribute {name!r}")
    return lambda argv, event: installer.entry(Command("", tuple(argv)), event, Version((2, 1, 358)))
