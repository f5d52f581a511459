"""What a request to Codex only points at."""

import re
from collections.abc import Iterator

from handover.agents.base import Json, table, text_of
from handover.agents.codex.prompts import editor_context
from handover.events import Reference, Referent
from handover.text import lazy_regex

_LABEL = lazy_regex(r"\[Image #\d+\]")
_SKILL = lazy_regex(r"<skill>\s*<name>(.+?)</name>\s*<path>(.+?)</path>\s*(.*?)\s*</skill>\s*\Z", re.DOTALL)
_ACTIVE = lazy_regex(r"^## Active file: (.+)$", re.MULTILINE)
_SELECTION = lazy_regex(
    r"^## Active selection of the file:\n(.*?)(?=^## Open tabs:|^# Files mentioned|\Z)",
    re.MULTILINE | re.DOTALL,
)
_MENTIONED = lazy_regex(r"^## [^\n]+?: (\S.*)$", re.MULTILINE)


def in_message(message: Json, text: str, at: float) -> Iterator[Reference]:
    content = message.get("content")
    parts = list(map(table, content)) if isinstance(content, list) else []
    pictures = [text_of(part.get("path")) for part in parts if part.get("type") in ("local_image", "image")]
    pictures += map(text_of, message.get("local_images") or [])
    labels = list(dict.fromkeys(_LABEL.findall(text))) if pictures else []
    for index, path in enumerate(pictures):
        label = labels[index] if len(labels) == len(pictures) else f"[Image #{index + 1}]"
        yield Reference(at, Referent.PICTURE, label, path, index=index)
    for part in parts:
        if part.get("type") == "mention" and "://" not in (path := text_of(part.get("path"))):
            yield Reference(at, Referent.FILE, "", path)
    yield from _in_editor_context(editor_context(text).rpartition("## My request")[0], pictures, at)


def in_skill(text: str, at: float) -> Iterator[Reference]:
    if skill := _SKILL.match(text):
        yield Reference(at, Referent.TEXT, f"${skill[1]}", skill[2], skill[3])


def _in_editor_context(context: str, pictures: list[str], at: float) -> Iterator[Reference]:
    active, selection = _ACTIVE.search(context), _SELECTION.search(context)
    if active and selection:
        yield Reference(at, Referent.SELECTION, "", active[1], selection[1].strip("\n"))
    elif active:
        yield Reference(at, Referent.OPEN, "", active[1])
    for path in _MENTIONED.findall(context.partition("# Files mentioned by the user:")[2]):
        if path not in pictures:
            yield Reference(at, Referent.FILE, "", path)
