"""Templates: Markdown whose `{{slots}}` the items fill. A section with no slot is the model's."""

import functools
import re

from msgspec import Struct

from handover import config
from handover.errors import HandoverError
from handover.model.items import Kind
from handover.note import markdown
from handover.text import lazy_regex

TEMPLATE, PROMPT = "template.md", "prompt.md"
# Each slot, and the kind that a line gets when a person adds it there.
SLOTS = {
    "goal": Kind.NOTE,
    "state": Kind.NOTE,
    "rules": Kind.RULE,
    "constraints": Kind.CONSTRAINT,
    "todos": Kind.TODO,
    "failures": Kind.FAILURE,
    "attempts": Kind.ATTEMPT,
    "decisions": Kind.DECISION,
    "reply": Kind.NOTE,
    "done": Kind.DONE,
    "files": Kind.NOTE,
    "commands": Kind.NOTE,
    "requests": Kind.NOTE,
    "plan": Kind.NOTE,
    "cut": Kind.NOTE,
    "checks": Kind.NOTE,
    "facts": Kind.FACT,
    "others": Kind.NOTE,
}
VALUES = ("title", "updated", "agent", "branch")
PLACEHOLDER = lazy_regex(r"\{\{\s*(\w+)\s*\}\}")
_COMMENT = lazy_regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)


class Part(Struct, frozen=True):
    heading: str
    slots: tuple[str, ...]
    # Before the first heading: lines that every note repeats. In a model's section: what to write there.
    text: str

    @property
    def name(self) -> str:
        return markdown.heading_name(self.heading)


class Template(Struct, frozen=True):
    title: str
    parts: tuple[Part, ...]
    language: str

    def part(self, name: str) -> Part | None:
        return next((part for part in self.parts if part.name == name), None)

    @property
    def model_parts(self) -> list[Part]:
        return [part for part in self.parts if part.heading and not part.slots]


@functools.lru_cache(maxsize=256)
def slot_of_heading(name: str) -> str | None:
    headings = config.load("wording")["headings"]
    return next((slot for slot, pattern in headings.items() if re.fullmatch(pattern, name)), None)


def parse(text: str, where: object = "the template") -> Template:
    document = markdown.outline(_COMMENT.sub("", text))
    if unknown := [name for name in PLACEHOLDER.findall(text) if name.lower() not in (*SLOTS, *VALUES)]:
        raise HandoverError(f"{where}: there is no slot {{{{{unknown[0]}}}}}. Use one of {', '.join(SLOTS)}.")
    parts = _parts(document.sections)
    return Template(document.title, tuple(parts), document.front.get("language", _language_of(parts)).lower())


def _has_any(text: str, *ranges: str) -> bool:
    """Each range is its first and last character. A pattern with such ranges is slow to compile."""
    return not text.isascii() and any(span[0] <= char <= span[1] for span in ranges for char in text)


def _parts(sections: tuple[markdown.Section, ...]) -> list[Part]:
    named = {slot for section in sections for slot in _slots_in(section)}
    parts = []
    for section in sections:
        slots = _slots_in(section)
        if not slots and section.heading:
            implied = slot_of_heading(section.name)
            if implied and implied not in named:
                slots = (implied,)
        named.update(slots)
        rest = PLACEHOLDER.sub(_unless_a_slot, section.body)
        parts.append(Part(section.heading, slots, rest.strip().removesuffix("-").strip()))
    if "state" not in named:  # No template should have to remember the unfinished request.
        parts[0] = Part("", ("state", *parts[0].slots), parts[0].text)
    return parts


def _slots_in(section: markdown.Section) -> tuple[str, ...]:
    return tuple(name.lower() for name in PLACEHOLDER.findall(section.body) if name.lower() in SLOTS)


def _unless_a_slot(placeholder: re.Match[str]) -> str:
    if placeholder[1].lower() in SLOTS:
        return ""
    return placeholder[0]


def _language_of(parts: list[Part]) -> str:
    japanese = sum(_has_any(part.heading, "ぁヿ", "一鿿") for part in parts)
    has_kana = any(_has_any(part.heading, "ぁヿ") for part in parts)
    if has_kana and japanese * 2 >= len(parts) - 1:
        return "ja"
    return "en"
