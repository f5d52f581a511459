"""What `handover.agents.claude` lost."""

from handover._released import members
from handover._released.agents_base import Agent
from handover.agents.base import Json
from handover.agents.claude import (
    AGENT,
    ClaudeHeadless,
    ClaudeHooks,
    ClaudeLauncher,
    ClaudeSource,
)
from handover.agents.claude.installer import ClaudeInstaller


class Claude(
    ClaudeSource,
    ClaudeHooks,
    ClaudeInstaller,
    ClaudeLauncher,
    ClaudeHeadless,
    Agent,
):
    name, title = AGENT.name, AGENT.title
    hook_events = AGENT.hooks.events

    def handler(self, argv: list[str], event: str) -> Json:
        return members.handler(self, argv, event)
