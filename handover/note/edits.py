"""What an edited note means for the ledger."""

import functools
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import filterfalse, product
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
_MARKS = ("turn", "pinned", "model", "summary", "imported", "in_progress", "picked", "doubted")
CODE = lazy_regex(r"`([^`]+)`")


# MERGED: How one saved version of a note differs from another, block by block.


class Spot(NamedTuple):
    """A block in its place. Blocks that say the same are told apart by how many came before them."""

    section: Section
    block: Block
    in_section: int
    in_document: int

    @property
    def key(self) -> tuple[str, str, int]:
        return self.section.name, self.block.identity, self.in_section


class BlockItems:
    """Which items each block of a version stands for."""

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


# MERGED: Reading a note's lines back as items: what hand edits and imports have in common.


class NoteMerge(Struct):
    """Applies one version of a note to the ledger."""

    ledger: Ledger
    template: Template
    branch: str
    origin: Origin
    at: float
    # For a hand edit the revision that it was made on; for an import where the file came from.
    came_from: str
    agent: str = ""

    def _source(self) -> Provenance:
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


class NoteEdit(NoteMerge):
    """A saved file, compared with the version that its editor had before."""

    # What people have deleted, and the lines that showed it: a line that comes back brings its item back.
    deleted: Sequence[Item] = ()
    once_shown: Mapping[str, list[str]] = {}
    # With this, only what it holds too counts as removed. A stale copy lacks the rest without meaning to.
    removable: Document | None = None
    # For each line of the saved file, the ids of its items.
    sources: dict[str, list[str]] = field(default_factory=dict)
    # A line with something erased is new only in place of another such. Otherwise it is from a stale copy.
    rewords_erased: bool = False

    def apply(self, new: Document, base: Document, sources: Mapping[str, list[str]]) -> None:
        shown, old_sections = BlockItems(sources), {section.name: section for section in base.sections}
        own = [section for section in new.sections if self._is_whole(section, old_sections)]
        before = {spot.key: spot for spot in spots(base.sections)}
        now = spots(filterfalse(set(own).__contains__, new.sections))
        added = [spot for spot in now if spot.key not in before]
        for spot in self._removed(before, new, [s for s in own if s.name not in old_sections]):
            added = self._remove(spot, shown.ids(spot.block, spot.in_document), added)
        self._walk(now, before, shown, added)
        self._sections(own, old_sections)
        self._drop_sections(new, base)
        self._header(new, base)

    def _sections(self, own: list[Section], old_sections: Mapping[str, Section]) -> None:
        for section in own:
            self._section(section, old_sections.get(section.name))

    def _is_whole(self, section: Section, old_sections: Mapping[str, Section]) -> bool:
        """A section of the user's own is kept as it is written, not line by line."""
        if not section.heading or self.template.part(section.name):
            return False
        return section.name not in old_sections or self._own_section(section) is not None

    def _removed(
        self, before: Mapping[tuple[str, str, int], Spot], new: Document, renamed: list[Section]
    ) -> list[Spot]:
        """Lines under a heading that was only renamed are still wanted."""
        gone = before.keys() - {spot.key for spot in spots(new.sections)}
        if self.removable:
            gone &= {spot.key for spot in spots(self.removable.sections)}
        moved = {spot.block.identity for spot in spots(renamed)}
        return [spot for key, spot in before.items() if key in gone and spot.block.identity not in moved]

    def _remove(self, spot: Spot, ids: list[str], added: list[Spot]) -> list[Spot]:
        """Dismiss a block's items, and return the added blocks that this does not explain."""
        items = [item for item in self._held(ids) if item.kind is not Kind.SECTION]
        shortened = _shortened_list(spot.block, items, added)
        if shortened:
            taken_out = _names(spot.block) - _names(shortened.block)
            items = [item for item in items if item.text in taken_out]
        for item in items:
            self._dismiss(item)
            self.rewords_erased |= ERASED in item.text
        return [other for other in added if other is not shortened]

    def _held(self, ids: list[str]) -> list[Item]:
        places = product(dict.fromkeys(ids), ITEM_TYPES.values(), dict.fromkeys((self.branch, EVERYWHERE)))
        return [item for id, item_type, branch in places if (item := self.ledger.get(item_type, branch, id))]

    def _dismiss(self, item: Item) -> None:
        """An agent cannot end what the user said."""
        is_users = item.pinned or item.kind in (Kind.RULE, Kind.CONSTRAINT)
        if self.origin is Origin.HAND or not is_users:
            self.ledger.close(item, Reason.DELETED)

    def _walk(
        self,
        now: list[Spot],
        before: Mapping[tuple[str, str, int], Spot],
        shown: BlockItems,
        added: list[Spot],
    ) -> None:
        """Go through the lines in their order, so that each written one knows which it follows."""
        once_shown = BlockItems(self.once_shown if added else {})
        new = {spot.key for spot in added}
        last: dict[str, str] = {}
        for spot in now:
            ids: list[str] = []
            if old := before.get(spot.key):
                ids = self._kept(spot, old, shown.ids(old.block, old.in_document))
            elif spot.key in new:
                ids = self._bring_back(once_shown.ids(spot.block)) or self._add(spot)
            self._worktree(ids, last.get(spot.section.name, ""))
            if ids:
                last[spot.section.name] = ids[0]
            note_source(self.sources, spot.block.markdown, ids)

    def _worktree(self, ids: list[str], after: str) -> None:
        for item in self._held(ids):
            if item.markdown and item.after != after and item.id != after:
                self.ledger.put(replace(item, after=after))

    def _kept(self, spot: Spot, old: Spot, ids: list[str]) -> list[str]:
        """A line that was there before can only have had its box changed."""
        if spot.block.box is None or spot.block.box == old.block.box:
            return ids
        for item in self._held(ids):
            if spot.block.box and isinstance(item, TodoItem):
                self.ledger.finish(item, Reason.TICKED, self._source())
                return [item_id(Kind.DONE, item.text)]
            self.ledger.close(item, Reason.DELETED if item.kind is Kind.DONE else Reason.REPLACED)
        return self._add(spot)

    def _bring_back(self, ids: list[str]) -> list[str]:
        back = [item for item in self.deleted if item.id in ids and item.key not in self.ledger.changes]
        for item in back:
            self.ledger.put(replace(item, state=State.OPEN, reason=None))
        return [item.id for item in back]

    def _add(self, spot: Spot) -> list[str]:
        block = spot.block
        if (ERASED in block.text and not self.rewords_erased) or is_phrase(block.text, "left_out"):
            return []
        if block.box and self._tick(block):
            return [item_id(Kind.DONE, words_of(block))]
        item = self._numbered(spot)
        known = self.ledger.get(type(item), item.branch, item.id)
        if known is None or (self.origin is Origin.HAND and not known.pinned):
            self.ledger.put(item)
        return [item.id]

    def _numbered(self, spot: Spot) -> Item:
        """A line that stands twice is two items."""
        item = self._item(spot.section, spot.block)
        return (
            replace(item, id=item_id(item.kind, f"{item.text} ({spot.in_document})"))
            if spot.in_document
            else item
        )

    def _section(self, section: Section, old: Section | None) -> None:
        if old is not None and same_body(old, section):
            return
        if known := self._own_section(section):
            section = replace(
                section, body="\n\n".join(filter(None, [section.body, *_unseen(known, section, old)]))
            )
            self.ledger.close(known, Reason.REPLACED)
        self.ledger.put(self._whole(section))

    def _drop_sections(self, new: Document, base: Document) -> None:
        gone = {section.name for section in (self.removable or base).sections} - {
            s.name for s in new.sections
        }
        for section in base.sections:
            if section.name in gone and (known := self._own_section(section)):
                self._dismiss(known)

    def _header(self, new: Document, base: Document) -> None:
        if new.title and Block(new.title).identity != Block(base.title).identity and ERASED not in new.title:
            text = plain_title(new.title) or new.title
            self.ledger.replace_all(
                make_item(GoalItem, text, self.branch, self.origin, self._source(), markdown=new.title)
            )
        for item in self._front(new.front, base.front):
            self.ledger.replace_all(item)
        if (base.front.get("status", "").lower(), new.front.get("status", "").lower()) == (
            "blocked",
            "active",
        ):
            for block in self.ledger.of(BlockItem, self.branch):
                self.ledger.close(block, Reason.DELETED)


def _names(block: Block) -> set[str]:
    return set(CODE.findall(block.text))


def _shortened_list(block: Block, items: list[Item], added: list[Spot]) -> Spot | None:
    """The same list of files with some taken out."""
    if not items or items[0].kind is not Kind.FILE:
        return None
    return next((spot for spot in added if set() < _names(spot.block) < _names(block)), None)


def _unseen(known: Item, saved: Section, old: Section | None) -> list[str]:
    """What was added to a section since the version that this editor saw, and so is kept too."""
    seen = {block.identity for section in (saved, old) if section for block in section.blocks}
    return [block.markdown for block in Section("", known.markdown).blocks if block.identity not in seen]


def spots(sections: Iterable[Section]) -> list[Spot]:
    found, in_document = [], Counter[str]()
    for section in sections:
        in_section = Counter[str]()
        for block in section.blocks:
            found.append(Spot(section, block, in_section[block.identity], in_document[block.identity]))
            in_section[block.identity] += 1
            in_document[block.identity] += 1
    return found


def note_source(sources: dict[str, list[str]], text: str, ids: list[str]) -> None:
    """Remember what a line stands for. A repeated one is kept apart by spaces, which change nothing in it."""
    if text in sources:
        text += " " * bisect_left(
            range(len(sources)), True, key=lambda spaces: text + " " * spaces not in sources
        )
    sources[text] = ids


def distance(first: Document, second: Document) -> float:
    """From 0 for two versions with the same blocks to 1 for two that share none."""
    ours, theirs = (
        {spot.block.identity for spot in spots(document.sections)} for document in (first, second)
    )
    return len(ours ^ theirs) / max(len(ours | theirs), 1)


def same_body(first: Section, second: Section) -> bool:
    return [(b.identity, b.box) for b in first.blocks] == [(b.identity, b.box) for b in second.blocks]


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
