"""The registry of coding agents. A new one is a module or folder here that defines `AGENT`, and its name in `NAMES`."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handover.agents.capabilities import Agent

NAMES = ("claude", "codex")


def get(name: str) -> "Agent":
    agent: Agent = importlib.import_module(f"{__name__}.{name}").AGENT
    return agent


def every() -> "list[Agent]":
    return [get(name) for name in NAMES]


def having(capability: str) -> "list[Agent]":
    return [agent for agent in every() if capability in agent.capabilities]


def title(name: str) -> str:
    """An agent's name as people write it. A stored or imported name that we do not know stays as it is."""
    return get(name).title if name in NAMES else name
