"""`handover.install.hooks`."""

from typing import cast

from handover.agents.capabilities import Agent
from handover.agents.installing.hookfile import HookFile
from handover.agents.installing.json_hooks import JsonHooks


def save(agent: Agent, file: HookFile) -> bool:
    return cast(JsonHooks, agent.installer).save(file)
