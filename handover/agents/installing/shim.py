"""The installer of a client that has JavaScript extensions in place of hooks."""

import json
from pathlib import Path

from handover.agents.installing.own_file import OwnFile
from handover.agents.installing.values import Command, Hook

_HEAD = "// Written by `handover on`, and removed by `handover uninstall`. Edits are lost.\nconst HOOKS = "


class Shim(OwnFile):
    """Writes `script` below a table `HOOKS`, which has the arguments that run each event's hook."""

    script: Path

    def hook(self, command: Command, event: str) -> Hook:
        return _hook(event, command.argv)

    def render(self, hooks: list[Hook]) -> str:
        table = json.dumps({hook.event: hook.argv for hook in hooks})
        return f"{_HEAD}{table};\n\n{self.script.read_text('utf-8')}"

    def parse(self, text: str) -> list[Hook]:
        table, _ = json.JSONDecoder().raw_decode(text.partition("const HOOKS = ")[2])
        return [_hook(event, tuple(argv)) for event, argv in table.items()]

    def trial(self, command: Command) -> list[str]:
        return list(command.argv)


def _hook(event: str, argv: tuple[str, ...]) -> Hook:
    return Hook(event, " ".join(argv), argv)
