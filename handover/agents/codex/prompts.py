"""The user's words among all that Codex files under the user's role, and what they point at."""

import re
from collections.abc import Iterator

from handover import config
from handover.agents import readers
from handover.agents.readers import Json, table, text_of
from handover.model.events import Plan, Reference, Referent
from handover.text import lazy_regex

KNOWN = config.load("clients/codex-records")
APPROVAL = "Implement the plan."
_INJECTED = lazy_regex(
    r"\s*(?:<([a-z_ ]+)[ >]|# AGENTS\.md instructions|The following is the Codex agent history)"
)
_REQUEST_HEADING = lazy_regex(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)
_IMAGE = lazy_regex(r"<image name=[^>\n]*>|</?image>")
_APPROVALS = [re.compile(pattern, re.DOTALL) for pattern in KNOWN["approvals"]]
_LABEL = lazy_regex(r"\[Image #\d+\]")
_SKILL = lazy_regex(r"<skill>\s*<name>(.+?)</name>\s*<path>(.+?)</path>\s*(.*?)\s*</skill>\s*\Z", re.DOTALL)
_ACTIVE = lazy_regex(r"^## Active file: (.+)$", re.MULTILINE)
_SELECTION = lazy_regex(
    r"^## Active selection of the file:\n(.*?)(?=^## Open tabs:|^# Files mentioned|\Z)",
    re.MULTILINE | re.DOTALL,
)
_MENTIONED = lazy_regex(r"^## [^\n]+?: (\S.*)$", re.MULTILINE)


def typed_words(text: str) -> str:
    """What the user typed, without the wrapper of the IDE or the app. Nothing for injected text."""
    if _is_injected(text) or text.strip() == config.load("agents")["codex"]["goes_on_with"]:
        return ""
    text = text[len(_editor_context(text)) :]
    return readers.with_pastes_apart(readers.without_brief(_IMAGE.sub("", text))).strip()


def as_typed(words: str) -> str:
    """The command that the client expanded to this prompt, or else the prompt."""
    return next((name for name, start in KNOWN["expanded"].items() if words.startswith(start)), words)


def approved_plan(words: str, at: float) -> Plan | None:
    for pattern in _APPROVALS:
        if match := pattern.fullmatch(words):
            parts = match.groupdict()
            return Plan(at, parts.get("plan", "").strip(), parts.get("path", ""))
    return None


def references_in_message(message: Json, text: str, at: float) -> Iterator[Reference]:
    content = message.get("content")
    parts = list(map(table, content)) if isinstance(content, list) else []
    pictures = [text_of(part.get("path")) for part in parts if part.get("type") in ("local_image", "image")]
    pictures += map(text_of, message.get("local_images") or [])
    labels = list(dict.fromkeys(_LABEL.findall(text)))
    if len(labels) != len(pictures):
        labels = [f"[Image #{index + 1}]" for index in range(len(pictures))]
    for index, path in enumerate(pictures):
        yield Reference(at, Referent.PICTURE, labels[index], path, index=index)
    for part in parts:
        if part.get("type") == "mention" and "://" not in (path := text_of(part.get("path"))):
            yield Reference(at, Referent.FILE, "", path)
    yield from _in_editor_context(_editor_context(text).rpartition("## My request")[0], pictures, at)


def references_in_skill(text: str, at: float) -> Iterator[Reference]:
    if skill := _SKILL.match(text):
        yield Reference(at, Referent.TEXT, f"${skill[1]}", skill[2], skill[3])


def _editor_context(text: str) -> str:
    """What the IDE or the app put before the user's words."""
    if text.lstrip().startswith("# ") and (heading := _REQUEST_HEADING.search(text)):
        return text[: heading.end()]
    return ""


def _is_injected(text: str) -> bool:
    start = _INJECTED.match(text)
    return start is not None and (start[1] is None or start[1].split(" ")[0] in KNOWN["injected_tags"])


def _in_editor_context(context: str, pictures: list[str], at: float) -> Iterator[Reference]:
    active, selection = _ACTIVE.search(context), _SELECTION.search(context)
    if active and selection:
        yield Reference(at, Referent.SELECTION, "", active[1], selection[1].strip("\n"))
    elif active:
        yield Reference(at, Referent.OPEN, "", active[1])
    for path in _MENTIONED.findall(context.partition("# Files mentioned by the user:")[2]):
        if path not in pictures:
            yield Reference(at, Referent.FILE, "", path)
