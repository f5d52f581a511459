"""How an edit of the note is merged: the saved file is compared with its revision, block by block, and the items follow."""

import functools
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from handover import config
from handover.model.items import (
    EVERYWHERE,
    ITEM_TYPES,
    BlockItem,
    GoalItem,
    Item,
    Kind,
    Origin,
    Provenance,
    Reason,
    SectionItem,
    State,
    TodoItem,
    item_id,
    make_item,
)
from handover.model.ledger import Ledger
from handover.note import markdown
from handover.note.markdown import Block, Document, Section, plain_title
from handover.note.template import SLOTS, Template, slot_of_heading
from handover.privacy import ERASED
from handover.text import lazy_regex, one_line

_TAG = lazy_regex(r"\s\(([^()]{1,120})\)")
_DATE = r"[A-Z][a-z]{2} \d{1,2}|\d{1,2}月\d{1,2}日"
_TAG_PHRASES = ("turn", "pinned", "model", "summary", "imported", "in_progress", "picked", "doubted")
CODE = lazy_regex(r"`([^`]+)`")


class Occurrence(NamedTuple):
    """A block where it stands. Blocks that say the same are told apart by how many came before them."""

    section: Section
    block: Block
    in_section: int
    in_document: int

    @property
    def key(self) -> tuple[str, str, int]:
        return self.section.name, self.block.identity, self.in_section


class BlockItems:
    """Which items each block of a revision stands for."""

    def __init__(self, sources: Mapping[str, list[str]]) -> None:
        self._ids: dict[str, list[list[str]]] = {}
        for text, ids in sources.items():
            for block in markdown.blocks(text.rstrip(" ")):
                self._ids.setdefault(block.identity, []).append(ids)

    def __contains__(self, identity: object) -> bool:
        return identity in self._ids

    def __bool__(self) -> bool:
        return bool(self._ids)

    def ids(self, block: Block, nth: int = 0) -> list[str]:
        alike = self._ids.get(block.identity, [])
        return alike[nth] if nth < len(alike) else []


class NoteMerge(Struct):
    """Reads a note's lines back as items: what hand edits and imports have in common."""

    ledger: Ledger
    template: Template
    branch: str
    origin: Origin
    at: float
    # For a hand edit the revision that it was made on; for an import where the file came from.
    came_from: str
    agent: str = ""

    def _next_source(self) -> Provenance:
        """Each is a little later than the last, so that the items keep the order of their lines."""
        self.at += 1e-4
        return Provenance(self.agent, at=self.at)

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

    def _line_item(self, section: Section, block: Block) -> Item:
        kind = SLOTS[self._slot(section) or "state"]
        if block.checkbox is not None:
            kind = Kind.DONE if block.checkbox else Kind.TODO
        heading = section.heading
        if block.checkbox and self._slot(section) == "todos":
            heading = ""
        written = untagged(block.markdown)[0]
        details = {"section": heading, "markdown": written, "came_from": self.came_from}
        return make_item(
            ITEM_TYPES[kind], words_of(block), self.branch, self.origin, self._next_source(), **details
        )

    def _section_item(self, section: Section) -> Item:
        text = f"{section.heading}\n{section.body}"
        details = {"section": section.heading, "markdown": section.body or " ", "came_from": self.came_from}
        return make_item(SectionItem, text, self.branch, self.origin, self._next_source(), **details)

    def _own_section(self, section: Section) -> Item | None:
        kept = self.ledger.of(SectionItem, self.branch)
        return next((item for item in kept if markdown.heading_name(item.section) == section.name), None)

    def _tick(self, block: Block) -> bool:
        todo = self.ledger.get(TodoItem, self.branch, item_id(Kind.TODO, words_of(block)))
        if todo:
            self.ledger.finish(todo, Reason.TICKED, self._next_source())
        return todo is not None

    def _front_items(self, front: Mapping[str, str], old: Mapping[str, str]) -> Iterator[Item]:
        for kind in (Kind.ISSUE, Kind.PR):
            if (number := front.get(kind, "").lstrip("#")) and front[kind] != old.get(kind):
                yield make_item(ITEM_TYPES[kind], number[:200], self.branch, self.origin, self._next_source())
        if front.get("status", "").lower() == "blocked" and old.get("status") != "blocked":
            yield make_item(BlockItem, "see the note", self.branch, self.origin, self._next_source())


class NoteEdit(NoteMerge):
    """A saved file, compared with the revision that its editor had before."""

    # What people have deleted, and the lines that showed it: a line that comes back brings its item back.
    deleted: Sequence[Item] = ()
    once_shown: Mapping[str, list[str]] = {}
    # With this, only what it holds too counts as removed. A stale copy lacks the rest without meaning to.
    removable: Document | None = None
    # For each line of the saved file, the ids of its items.
    sources: dict[str, list[str]] = field(default_factory=dict)
    # A line with something erased is new only if it replaces another such. Otherwise it is from a stale copy.
    rewords_erased: bool = False

    def apply(self, new: Document, base: Document, sources: Mapping[str, list[str]]) -> None:
        """`sources` has the items of each line of `base`."""
        shown = BlockItems(sources)
        old_sections = {section.name: section for section in base.sections}
        own = [section for section in new.sections if self._is_whole(section, old_sections)]

        before = {line.key: line for line in occurrences(base.sections)}
        kept_whole = set(own)
        now = occurrences(section for section in new.sections if section not in kept_whole)
        added = [line for line in now if line.key not in before]
        renamed = [section for section in own if section.name not in old_sections]
        for line in self._removed(before, new, renamed):
            added = self._remove(line, shown.ids(line.block, line.in_document), added)
        self._keep_or_add(now, before, shown, added)

        for section in own:
            self._apply_own_section(section, old_sections.get(section.name))
        gone = {section.name for section in (self.removable or base).sections}
        gone -= {section.name for section in new.sections}
        for section in base.sections:
            if section.name in gone and (known := self._own_section(section)):
                self._dismiss(known)

        self._apply_title_and_front(new, base)

    def _is_whole(self, section: Section, old_sections: Mapping[str, Section]) -> bool:
        """A section of the user's own is kept as it is written, not line by line."""
        if not section.heading or self.template.part(section.name):
            return False
        return section.name not in old_sections or self._own_section(section) is not None

    def _removed(
        self, before: Mapping[tuple[str, str, int], Occurrence], new: Document, renamed: list[Section]
    ) -> list[Occurrence]:
        """Lines under a heading that was only renamed are still wanted."""
        gone = before.keys() - {line.key for line in occurrences(new.sections)}
        if self.removable:
            gone &= {line.key for line in occurrences(self.removable.sections)}
        moved = {line.block.identity for line in occurrences(renamed)}
        return [line for key, line in before.items() if key in gone and line.block.identity not in moved]

    def _remove(self, line: Occurrence, ids: list[str], added: list[Occurrence]) -> list[Occurrence]:
        """Dismiss a block's items, and return the added blocks that this does not explain."""
        items = [item for item in self._open_items(ids) if item.kind is not Kind.SECTION]
        shortened = _shortened_list(line.block, items, added)
        if shortened:
            taken_out = _file_names(line.block) - _file_names(shortened.block)
            items = [item for item in items if item.text in taken_out]
        for item in items:
            self._dismiss(item)
            self.rewords_erased |= ERASED in item.text
        return [other for other in added if other is not shortened]

    def _open_items(self, ids: list[str]) -> list[Item]:
        keys = product(dict.fromkeys(ids), ITEM_TYPES.values(), dict.fromkeys((self.branch, EVERYWHERE)))
        return [item for id, item_type, branch in keys if (item := self.ledger.get(item_type, branch, id))]

    def _dismiss(self, item: Item) -> None:
        """An agent cannot end what the user said."""
        is_users = item.pinned or item.kind in (Kind.RULE, Kind.CONSTRAINT)
        if self.origin is Origin.HAND or not is_users:
            self.ledger.close(item, Reason.DELETED)

    def _keep_or_add(
        self,
        now: list[Occurrence],
        before: Mapping[tuple[str, str, int], Occurrence],
        shown: BlockItems,
        added: list[Occurrence],
    ) -> None:
        """Go through the lines in their order, so that each written one knows which it follows."""
        once_shown = BlockItems({})
        if added:  # Parsing all those lines takes a while.
            once_shown = BlockItems(self.once_shown)
        new = {line.key for line in added}
        last: dict[str, str] = {}
        for line in now:
            ids: list[str] = []
            if old := before.get(line.key):
                ids = self._apply_checkbox(line, old, shown.ids(old.block, old.in_document))
            elif line.key in new:
                ids = self._bring_back(once_shown.ids(line.block)) or self._add(line)
            self._set_after(ids, last.get(line.section.name, ""))
            if ids:
                last[line.section.name] = ids[0]
            record_source(self.sources, line.block.markdown, ids)

    def _set_after(self, ids: list[str], after: str) -> None:
        for item in self._open_items(ids):
            if item.markdown and item.after != after and item.id != after:
                self.ledger.put(replace(item, after=after))

    def _apply_checkbox(self, line: Occurrence, old: Occurrence, ids: list[str]) -> list[str]:
        """A line that was there before can only have had its checkbox changed."""
        if line.block.checkbox is None or line.block.checkbox == old.block.checkbox:
            return ids
        for item in self._open_items(ids):
            if line.block.checkbox and isinstance(item, TodoItem):
                self.ledger.finish(item, Reason.TICKED, self._next_source())
                return [item_id(Kind.DONE, item.text)]
            if item.kind is Kind.DONE:
                self.ledger.close(item, Reason.DELETED)
            else:
                self.ledger.close(item, Reason.REPLACED)
        return self._add(line)

    def _bring_back(self, ids: list[str]) -> list[str]:
        back = [item for item in self.deleted if item.id in ids and item.key not in self.ledger.changes]
        for item in back:
            self.ledger.put(replace(item, state=State.OPEN, reason=None))
        return [item.id for item in back]

    def _add(self, line: Occurrence) -> list[str]:
        block = line.block
        if (ERASED in block.text and not self.rewords_erased) or is_phrase(block.text, "left_out"):
            return []
        if block.checkbox and self._tick(block):
            return [item_id(Kind.DONE, words_of(block))]
        item = self._line_item(line.section, block)
        if line.in_document:  # A line that stands twice is two items.
            item = replace(item, id=item_id(item.kind, f"{item.text} ({line.in_document})"))
        known = self.ledger.get(type(item), item.branch, item.id)
        if known is None or (self.origin is Origin.HAND and not known.pinned):
            self.ledger.put(item)
        return [item.id]

    def _apply_own_section(self, section: Section, old: Section | None) -> None:
        if old is not None and _same_body(old, section):
            return
        if known := self._own_section(section):
            paragraphs = filter(None, [section.body, *_unseen(known, section, old)])
            section = replace(section, body="\n\n".join(paragraphs))
            self.ledger.close(known, Reason.REPLACED)
        self.ledger.put(self._section_item(section))

    def _apply_title_and_front(self, new: Document, base: Document) -> None:
        if new.title and Block(new.title).identity != Block(base.title).identity and ERASED not in new.title:
            text = plain_title(new.title) or new.title
            self.ledger.replace_all(
                make_item(GoalItem, text, self.branch, self.origin, self._next_source(), markdown=new.title)
            )
        for item in self._front_items(new.front, base.front):
            self.ledger.replace_all(item)
        was_blocked = base.front.get("status", "").lower() == "blocked"
        if was_blocked and new.front.get("status", "").lower() == "active":
            for block in self.ledger.of(BlockItem, self.branch):
                self.ledger.close(block, Reason.DELETED)


def occurrences(sections: Iterable[Section]) -> list[Occurrence]:
    found, in_document = [], Counter[str]()
    for section in sections:
        in_section = Counter[str]()
        for block in section.blocks:
            found.append(Occurrence(section, block, in_section[block.identity], in_document[block.identity]))
            in_section[block.identity] += 1
            in_document[block.identity] += 1
    return found


def record_source(sources: dict[str, list[str]], text: str, ids: list[str]) -> None:
    """Remember what a line stands for. A repeated one is kept apart by spaces, which change nothing in it."""
    if text in sources:
        text += " " * bisect_left(
            range(len(sources)), True, key=lambda spaces: text + " " * spaces not in sources
        )
    sources[text] = ids


def distance(first: Document, second: Document) -> float:
    """From 0 for two revisions with the same blocks to 1 for two that share none."""
    ours = {line.block.identity for line in occurrences(first.sections)}
    theirs = {line.block.identity for line in occurrences(second.sections)}
    return len(ours ^ theirs) / max(len(ours | theirs), 1)


def is_phrase(text: str, *keys: str) -> bool:
    return len(text) < 3000 and any(re.fullmatch(_phrase(key), text) for key in keys)


def untagged(text: str) -> tuple[str, str]:
    """Take out the "(pinned, Dec 18)" that the note adds to a line, also where words were put after it."""
    for tag in reversed(list(_TAG.finditer(text))):
        parts = one_line(tag[1]).split(", ")
        patterns = [_phrase(key) for key in _TAG_PHRASES]
        if tag.end() == len(text) or len(parts) > 1:
            patterns.append(_DATE)
        if all(re.fullmatch("|".join(patterns), part) for part in parts):
            return text[: tag.start()] + text[tag.end() :], ", ".join(parts)
    return text, ""


def words_of(block: Block) -> str:
    text = one_line(untagged(block.text)[0])
    if len(text) > 2 and text[0] == text[-1] == '"':
        return text[1:-1]
    return text


def _file_names(block: Block) -> set[str]:
    return set(CODE.findall(block.text))


def _shortened_list(block: Block, items: list[Item], added: list[Occurrence]) -> Occurrence | None:
    """The same list of files with some taken out."""
    if not items or items[0].kind is not Kind.FILE:
        return None
    return next((line for line in added if set() < _file_names(line.block) < _file_names(block)), None)


def _unseen(known: Item, saved: Section, old: Section | None) -> list[str]:
    """What was added to a section since the revision that this editor saw, and so is kept too."""
    seen = {block.identity for section in (saved, old) if section for block in section.blocks}
    return [block.markdown for block in Section("", known.markdown).blocks if block.identity not in seen]


def _same_body(first: Section, second: Section) -> bool:
    return [(b.identity, b.checkbox) for b in first.blocks] == [
        (b.identity, b.checkbox) for b in second.blocks
    ]


@functools.cache
def _phrase(key: str) -> str:
    """A pattern for one of the note's own phrases, in any of its languages."""
    wording = config.load("wording")
    return "|".join(re.sub(r"\\\{\w+\\\}", ".*", re.escape(wording[name][key])) for name in ("en", "ja"))
