"""Claude Code tells its quota to the status line alone, so that is where we listen."""

import re
from collections.abc import Iterator
from functools import partial

from handover.agents.base import Json, table, text_of, whole
from handover.agents.claude.installer import ClaudeInstaller
from handover.agents.installing.values import Command, Edit
from handover.events import Window
from handover.text import lazy_regex

_WINDOWS = {"five_hour": "5-hour", "seven_day": "weekly"}
# The user's command stays in the line, so that it runs and can be put back even when handover is gone.
_TAP = 'handover_input=$(cat); {{ printf %s "$handover_input" | {hook}; }} >/dev/null 2>&1'
_THEN = " & printf '%s\\n' \"$handover_input\" | (\n{own}\n); handover_code=$?; wait; exit $handover_code"
_TAPPED = lazy_regex(r"handover_input=\$\(cat\); [^\n]*(?:\(\n(.*)\n\); handover_code=[^\n]*)?", re.DOTALL)


class ClaudeMeter:
    def windows(self, payload: Json) -> Iterator[Window]:
        for name, window in table(payload.get("rate_limits")).items():
            used = table(window).get("used_percentage")
            if name in _WINDOWS and isinstance(used, int | float):
                yield Window(_WINDOWS[name], float(used), whole(window.get("resets_at")))

    def is_listening(self) -> bool:
        installer = ClaudeInstaller()
        line = table(installer.opened(installer.hook_file()).data.get("statusLine"))
        return _TAPPED.fullmatch(text_of(line.get("command"))) is not None

    def listening(self, command: Command | None) -> Edit:
        installer = ClaudeInstaller()
        file = installer.opened(installer.hook_file())
        line = table(file.data.get("statusLine"))
        now = text_of(line.get("command"))
        tapped = _TAPPED.fullmatch(now)
        wanted = _line(command, tapped[1] or "" if tapped else now)
        if wanted and wanted != now:
            file.data["statusLine"] = (line or {"type": "command"}) | {"command": wanted}
        elif tapped and not wanted:
            del file.data["statusLine"]
        return Edit(file.is_changed, partial(installer.save, file))


def _line(command: Command | None, own: str) -> str:
    if command is None:
        return own
    tap = _TAP.format(hook=command.then("Status").posix)
    return tap + _THEN.format(own=own) if own else tap
