"""Telling the user's words from the rest of what Codex files under the user's role."""

import re

from handover import config
from handover.agents import quoted
from handover.events import Plan
from handover.text import lazy_regex

KNOWN = config.load("clients/codex-records")
APPROVAL = "Implement the plan."
_INJECTED = lazy_regex(
    r"\s*(?:<([a-z_ ]+)[ >]|# AGENTS\.md instructions|The following is the Codex agent history)"
)
_REQUEST_HEADING = lazy_regex(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
_IMAGE = lazy_regex(r"<image name=[^>\n]*>|</?image>")
_APPROVALS = [re.compile(pattern, re.DOTALL) for pattern in KNOWN["approvals"]]


def typed_words(text: str) -> str:
    """What the user typed, without the wrapper of the IDE or the app. Nothing for injected text."""
    if _is_injected(text):
        return ""
    text = text[len(editor_context(text)) :]
    return quoted.with_pastes_apart(quoted.without_brief(_IMAGE.sub("", text))).strip()


def editor_context(text: str) -> str:
    """What the IDE or the app put before the user's words."""
    heading = _REQUEST_HEADING.search(text) if text.lstrip().startswith("# ") else None
    return text[: heading.end()] if heading else ""


def _is_injected(text: str) -> bool:
    start = _INJECTED.match(text)
    return start is not None and (start[1] is None or start[1].split(" ")[0] in KNOWN["injected_tags"])


def as_typed(words: str) -> str:
    """The command that the client expanded to this prompt, or else the prompt."""
    return next((name for name, start in KNOWN["expanded"].items() if words.startswith(start)), words)


def approved_plan(words: str, at: float) -> Plan | None:
    for pattern in _APPROVALS:
        if match := pattern.fullmatch(words):
            parts = match.groupdict()
            return Plan(at, parts.get("plan", "").strip(), parts.get("path", ""))
    return None
