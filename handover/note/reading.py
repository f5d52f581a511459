"""Reading a note's lines back as items: what hand edits and imports have in common."""

import functools
import re
from collections.abc import Iterator, Mapping

from msgspec import Struct

from handover import config
from handover.items import (
    ITEM_TYPES,
    BlockItem,
    Item,
    Kind,
    Ledger,
    Origin,
    Reason,
    SectionItem,
    Source,
    TodoItem,
    item_id,
    make_item,
)
from handover.note import markdown
from handover.note.markdown import Block, Section
from handover.note.template import SLOTS, Template, slot_of_heading
from handover.text import lazy_regex, one_line

_TAG = lazy_regex(r"\s\(([^()]{1,120})\)")
_DATE = r"[A-Z][a-z]{2} \d{1,2}|\d{1,2}月\d{1,2}日"
_MARKS = ("turn", "pinned", "model", "summary", "imported", "in_progress", "picked", "doubted")
CODE = lazy_regex(r"`([^`]+)`")


@functools.cache
def _phrase(key: str) -> str:
    """A pattern for one of the note's own phrases, in any of its languages."""
    wording = config.load("wording")
    return "|".join(re.sub(r"\\\{\w+\\\}", ".*", re.escape(wording[name][key])) for name in ("en", "ja"))


def is_phrase(text: str, *keys: str) -> bool:
    return len(text) < 3000 and any(re.fullmatch(_phrase(key), text) for key in keys)


def untagged(text: str) -> tuple[str, str]:
    """Take out the "(pinned, Dec 18)" that the note adds to a line, also where words were put after it."""
    for tag in reversed(list(_TAG.finditer(text))):
        parts = one_line(tag[1]).split(", ")
        marks = (*map(_phrase, _MARKS), *([_DATE] if tag.end() == len(text) or len(parts) > 1 else []))
        if all(re.fullmatch("|".join(marks), part) for part in parts):
            return text[: tag.start()] + text[tag.end() :], ", ".join(parts)
    return text, ""


def words_of(block: Block) -> str:
    text = one_line(untagged(block.text)[0])
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text


class Reading(Struct):
    """Applies one version of a note to the ledger."""

    ledger: Ledger
    template: Template
    branch: str
    origin: Origin
    at: float
    # For a hand edit the revision that it was made on; for an import where the file came from.
    came_from: str
    agent: str = ""

    def _source(self) -> Source:
        self.at += 1e-4
        return Source(self.agent, at=self.at)

    def _slot(self, section: Section) -> str | None:
        part = self.template.part(section.name)
        if not section.heading:
            return "state"
        if part is None:
            return slot_of_heading(section.name)
        if "state" in part.slots:  # A summary: its other slots do not say what a line in it is.
            return "state"
        lines = [slot for slot in part.slots if SLOTS[slot] is not Kind.NOTE]
        return next(iter(lines or part.slots), "state")

    def _item(self, section: Section, block: Block) -> Item:
        kind = SLOTS[self._slot(section) or "state"]
        if block.box is not None:
            kind = Kind.DONE if block.box else Kind.TODO
        written = untagged(block.markdown)[0]
        section_name = "" if block.box and self._slot(section) == "todos" else section.heading
        details = {"section": section_name, "markdown": written, "came_from": self.came_from}
        return make_item(
            ITEM_TYPES[kind], words_of(block), self.branch, self.origin, self._source(), **details
        )

    def _whole(self, section: Section) -> Item:
        text = f"{section.heading}\n{section.body}"
        details = {"section": section.heading, "markdown": section.body or " ", "came_from": self.came_from}
        return make_item(SectionItem, text, self.branch, self.origin, self._source(), **details)

    def _own_section(self, section: Section) -> Item | None:
        kept = self.ledger.of(SectionItem, self.branch)
        return next((item for item in kept if markdown.heading_name(item.section) == section.name), None)

    def _tick(self, block: Block) -> bool:
        todo = self.ledger.get(TodoItem, self.branch, item_id(Kind.TODO, words_of(block)))
        if todo:
            self.ledger.finish(todo, Reason.TICKED, self._source())
        return todo is not None

    def _front(self, front: Mapping[str, str], old: Mapping[str, str]) -> Iterator[Item]:
        for kind in (Kind.ISSUE, Kind.PR):
            if (number := front.get(kind, "").lstrip("#")) and front[kind] != old.get(kind):
                yield make_item(ITEM_TYPES[kind], number[:200], self.branch, self.origin, self._source())
        if front.get("status", "").lower() == "blocked" != old.get("status"):
            yield make_item(BlockItem, "see the note", self.branch, self.origin, self._source())
