"""How a command stands after a script of code mode, which prints only what the model chose to print."""

import re

from msgspec.structs import replace

from handover.agents.base import Json
from handover.agents.codex.tools import Result
from handover.text import lazy_regex

# The words that a script prints before a field of the result, in a template or a concatenation.
_LABEL = lazy_regex(
    r"""(?:`(?:\\n)?([\w :=\[-]{3,30})\$\{|["'](?:\\n)?([\w :=\[-]{3,30})["'] ?\+ ?)\w+\.(session_id|exit_code)"""
)
_YIELD = lazy_regex(r"""yield_time_ms["']?\s*:\s*(\d{1,9})""")
_CTRL_C = lazy_regex(r"\\u0003|\\x03|\x03")
_TYPES_NOTHING = lazy_regex(r"""chars["']?\s*:\s*(?:""|'')""")
# In seconds. The client makes a poll that types nothing wait this long, whatever the script asks for.
_LEAST_POLL = 5
_MARGIN = 0.15


def traits(script: str) -> Json:
    """What must be remembered of a script to understand its output."""
    if "_command" not in script and "write_stdin" not in script:
        return {}
    labels = {field: template or joined for template, joined, field in _LABEL.findall(script)}
    return {**labels, "waits": _seconds_waited(script)}


def _seconds_waited(script: str) -> float:
    asked = _YIELD.search(script)
    least = _LEAST_POLL if _TYPES_NOTHING.search(script) else 0
    return max(int(asked[1]) / 1000 if asked else 0, least)


def interrupts(script: str) -> bool:
    return "write_stdin" in script and _CTRL_C.search(script) is not None


def understood(result: Result, script: Json, polled: str) -> Result:
    """Complete a result that has no status. `polled` names the process, if it was known to be running."""
    if result.exit is not None or result.running or result.refused:
        return result
    if session := _printed(result, script.get("session_id")):
        return replace(result, running=f"session:{session}")
    if exit := _printed(result, script.get("exit_code")):
        return replace(result, exit=int(exit))
    return result if _has_ended(result, script) else replace(result, running=polled)


def _has_ended(result: Result, script: Json) -> bool:
    """Either the script would have named a running process, or it returned before its wait was over."""
    if result.failed:
        return False
    returned_early = result.seconds is not None and result.seconds + _MARGIN < script.get("waits", 0)
    return "session_id" in script or returned_early


def _printed(result: Result, label: str | None) -> str:
    if label is None:
        return ""
    found = re.findall(rf"^{re.escape(label)}(-?\d{{1,9}})\b", result.output, re.MULTILINE)
    return str(found[-1]) if found else ""
