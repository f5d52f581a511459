"""What `handover.agents.claude` lost."""

from handover._released.agents_base import Agent
from handover.agents.claude import (
    AGENT,
    ClaudeHeadless,
    ClaudeHooks,
    ClaudeInstaller,
    ClaudeLauncher,
    ClaudeSource,
)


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
