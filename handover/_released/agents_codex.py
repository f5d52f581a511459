"""What `handover.agents.codex` lost."""

from handover._released.agents_base import Agent
from handover.agents.codex import AGENT, CodexHeadless, CodexHooks, CodexInstaller, CodexLauncher, CodexSource


class Codex(CodexSource, CodexHooks, CodexInstaller, CodexLauncher, CodexHeadless, Agent):
    name, title = AGENT.name, AGENT.title
    hook_events = AGENT.hooks.events
