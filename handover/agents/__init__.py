"""The registry of coding agents. A new one is a module or folder here that defines `AGENT`, and its name in `NAMES`."""

import importlib
from typing import TYPE_CHECKING

from handover import config

if TYPE_CHECKING:
    from handover.agents.capabilities import Agent

NAMES = ("claude", "codex", "pi", "gemini", "copilot", "opencode", "qwen")
# Reports mention the others only on a machine that has them.
ALWAYS_SHOWN = ("claude", "codex")


def get(name: str) -> "Agent":
    agent: Agent = importlib.import_module(f"{__name__}.{name}").AGENT
    return agent


def known() -> "list[Agent]":
    return [get(name) for name in NAMES]


def every() -> "list[Agent]":
    """The agents that matter on this machine. A client makes its folder when it first runs."""
    return [agent for agent in known() if agent.name in ALWAYS_SHOWN or agent.source.home().is_dir()]


def having(capability: str) -> "list[Agent]":
    return [agent for agent in known() if capability in agent.capabilities]


def title(name: str) -> str:
    """An agent's name as people write it. A stored or imported name that we do not know stays as it is."""
    if name not in NAMES:
        return name
    return get(name).title


def goes_on_with(name: str) -> str:
    """How the prompt starts with which a client goes on by itself at a reset, if it does."""
    return str(config.load("agents").get(name, {}).get("goes_on_with", ""))
