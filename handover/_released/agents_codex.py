"""What `handover.agents.codex` lost."""

from handover._released import members
from handover._released.agents_base import Agent
from handover.agents.base import Json
from handover.agents.codex import AGENT, CodexHeadless, CodexHooks, CodexLauncher, CodexSource
from handover.agents.codex.installer import CodexInstaller


class Codex(CodexSource, CodexHooks, CodexInstaller, CodexLauncher, CodexHeadless, Agent):
    name, title = AGENT.name, AGENT.title
    hook_events = AGENT.hooks.events

    def handler(self, argv: list[str], event: str) -> Json:
        return members.handler(self, argv, event)
