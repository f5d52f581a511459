"""Our own file in Copilot CLI's folder of hooks."""

import json
from collections.abc import Callable
from pathlib import Path

from handover.agents.base import Json
from handover.agents.installing.own_file import OwnFile
from handover.agents.installing.values import Command, Hook
from handover.host import system
from handover.host.json_decoder import decode_json

_SHELL = "powershell" if system.WINDOWS else "bash"
_THEIRS = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "userPromptSubmitted",
    "PostToolUse": "postToolUse",
    "PreCompact": "preCompact",
    "Stop": "agentStop",
    "StopFailure": "errorOccurred",
    "SessionEnd": "sessionEnd",
}
_OURS = {theirs: ours for ours, theirs in _THEIRS.items()}


class CopilotInstaller(OwnFile):
    def __init__(self, home: Callable[[], Path]) -> None:
        self._home = home

    def hook_file(self) -> Path:
        return self._home() / "hooks/handover.json"

    def hook(self, command: Command, event: str) -> Hook:
        """The payload does not name its event."""
        return Hook(event, _line(command.then(event)))

    def render(self, hooks: list[Hook]) -> str:
        table: Json = {}
        for hook in hooks:
            entry = {"type": "command", _SHELL: hook.command, "timeoutSec": 30}
            table.setdefault(_THEIRS.get(hook.event, hook.event), []).append(entry)
        return json.dumps({"version": 1, "hooks": table}, indent=2) + "\n"

    def parse(self, text: str) -> list[Hook]:
        table = decode_json(text)["hooks"]
        return [Hook(_OURS.get(name, name), str(entry[_SHELL])) for name in table for entry in table[name]]

    def trial(self, command: Command) -> list[str]:
        return system.shell_argv(_line(command))


def _line(command: Command) -> str:
    return command.powershell if system.WINDOWS else command.posix
