"""How a note from another clone or another tool is merged."""

import math
import re
from collections.abc import Callable, Container, Iterator
from typing import Any

from msgspec import field
from msgspec.structs import replace

from handover.model.events import Ending
from handover.model.items import (
    EVERYWHERE,
    ITEM_TYPES,
    BlockItem,
    FailureItem,
    FileItem,
    GoalItem,
    Item,
    Kind,
    Origin,
    Outcome,
    Reason,
    RequestItem,
    RuleItem,
    item_id,
    make_item,
    only,
)
from handover.note import markdown, render, tracked
from handover.note.markdown import Block, Document, Section
from handover.note.merge_edit import CODE, NoteMerge, is_phrase, record_source, untagged
from handover.privacy import ERASED
from handover.text import lazy_regex, one_line

_MOST_BLOCKS = 2000
_FILE_LISTS = ("uncommitted_files", "committed_files", "changed_files", "missing_files", "deleted_files")
_FAILURE = lazy_regex(r"`([^`]+)`(?:(?: exits | は終了コード )(-?\d{1,20})| failed| は失敗)")
# The slots whose lines only restate a session. They are of no use without it.
_RETOLD = ("goal", "plan", "cut", "reply", "requests", "others", "commands")
_RESTATED = (Kind.REQUEST, Kind.DECISION, Kind.DONE, Kind.FAILURE, Kind.ATTEMPT, Kind.REMARK, Kind.COMMAND)
_OWN_PHRASES = (
    "working",
    "answered",
    "interrupted",
    "limit",
    "error",
    "shared_unfinished",
    "shared_answered",
    "shared_working",
    "left_out",
    "in_answer",
    "list_is_older",
    "pr",
    "issue",
    "check_passed",
    "check_unknown",
    "check_running",
    "other",
)


class NoteImport(NoteMerge):
    """A file from elsewhere. It adds what the ledger has never held, and pins and removes nothing."""

    is_known: Callable[[Item], bool] = lambda _: False
    # The lines that this clone has written itself, in whatever form, and that are only coming back.
    familiar: Container[str] = ()
    # After the loss of the database, lines marked as pinned are the user's own.
    recovering: bool = False
    # Take even the lines that a note of ours composes from its items as they stand.
    literal: bool = False
    # For each line, the ids of the items that it stands for.
    sources: dict[str, list[str]] = field(default_factory=dict)
    # Its latest request takes the place of the topic's own only if that is no later than this.
    latest_until: float = math.inf

    def apply(self, document: Document) -> None:
        ours = "revision" in document.front and not self.literal
        sections, quoted = list(document.sections), list[Item]()
        if ours and document.front["revision"] == render.SHARED:
            sections, quoted = self._split_dialogue(document)
        found = [*quoted, *(item for section in sections for item in self._items_in(section, ours))]
        kinds = {item.kind for item in found}
        found += [item for item in self._front_items(document.front, {}) if item.kind not in kinds]
        title = markdown.plain_title(document.title)
        if title not in ("", document.front.get("branch")) and not self.ledger.of(GoalItem, self.branch):
            found.append(self._made(GoalItem, title))
        for item in found:
            if self._is_new(item):
                self.ledger.add(self._merged(replace(item, came_from=self.came_from)))

    def claims(self, document: Document) -> tracked.Claims:
        claims = tracked.Claims(markdown.plain_title(document.title))
        for section in document.sections:
            slot = self._slot(section)
            for block in section.blocks[:_MOST_BLOCKS] if slot else ():
                text = one_line(untagged(block.text)[0])
                if block.markdown.startswith(">"):
                    continue
                if is_phrase(text, "left_out"):
                    claims.is_whole = False
                elif slot == "rules" or block.checkbox is False:
                    claims.ids.add(self._line_item(section, block).id)
                    claims.has_todos |= block.checkbox is False
                elif result := tracked.result_in(text):
                    claims.results[result[0]] = result[1]
                elif slot == "state":
                    claims.ending = tracked.ending_in(text) or claims.ending
        return claims

    def _split_dialogue(self, document: Document) -> tuple[list[Section], list[Item]]:
        """With `share.prompts` a tracked note quotes the dialogue. Returns the sections without it, and its items."""
        sections, quoted = [], []
        for section in document.sections:
            if self._slot(section) in ("state", *_RETOLD):
                found, others = tracked.split_dialogue(section.blocks[:_MOST_BLOCKS])
                quoted += found
                if len(others) < len(section.blocks):
                    section = Section(section.heading, "\n\n".join(block.markdown for block in others))
            sections.append(section)

        stated = self.claims(document).ending
        asked = [quotation for _, quotation in quoted if quotation.kind is Kind.REQUEST]
        latest = [quotation for quotation in asked if quotation.is_current] or asked[:1]
        items: list[Item] = []
        # The latest request comes after the earlier ones, and before what was said about it.
        first = next((index for index, (_, quotation) in enumerate(quoted) if quotation in latest), 0)
        earlier = [pair for pair in quoted[first:] if pair[1] in asked and pair[1] not in latest]
        for block, quotation in (
            *quoted[:first],
            *earlier,
            *(pair for pair in quoted[first:] if pair not in earlier),
        ):
            item = self._made(ITEM_TYPES[quotation.kind], quotation.text)
            if isinstance(item, RequestItem) and quotation in latest:
                item = replace(item, current=True, ending=stated.ending if stated else Ending.ANSWERED)
            if quotation.text and not self._is_back(block):
                record_source(self.sources, block.markdown, [item.id])
                items.append(item)
        return sections, self._with_one_latest_turn(items)

    def _with_one_latest_turn(self, items: list[Item]) -> list[Item]:
        if not any(item.current and self._is_new(item) for item in only(RequestItem, items)):
            return items
        ids = {item.id for item in only(RequestItem, items) if item.current}
        own = [
            item for item in self.ledger.of(RequestItem, self.branch) if item.current and item.id not in ids
        ]
        if any(request.source.at > self.latest_until for request in own):
            return [replace(item, current=False) if item.id in ids else item for item in items]
        for request in own:
            self.ledger.put(replace(request, current=False))
        return items

    def _is_new(self, item: Item) -> bool:
        if ERASED in item.text or self.is_known(item):
            return False
        if item.kind is Kind.CONSTRAINT:
            return self.ledger.get(RuleItem, EVERYWHERE, item_id(Kind.RULE, item.text)) is None
        return True

    def _made(self, item_type: type[Item], text: str, **more: Any) -> Item:
        return make_item(item_type, text, self.branch, self.origin, self._next_source(), **more)

    def _merged(self, item: Item) -> Item:
        """A section that both sides have keeps the lines of both."""
        if item.kind is not Kind.SECTION:
            return item
        known = self._own_section(Section(item.section, ""))
        if known is None:
            return item
        lines = item.markdown.split("\n")
        kept = [line for line in known.markdown.split("\n") if line.strip() and line not in lines]
        self.ledger.close(known, Reason.REPLACED)
        return self._section_item(Section(item.section, "\n".join([*lines, *kept])))

    def _items_in(self, section: Section, ours: bool) -> Iterator[Item]:
        if self._slot(section) is None:
            if section.blocks:
                yield self._section_item(section)
            return
        for block in section.blocks[:_MOST_BLOCKS]:
            if (block.checkbox and self._tick(block)) or self._is_back(block):
                continue
            if ours:
                items = self._items_of_our_line(section, block)
            else:
                items = self._items_of_any_line(section, block)
            record_source(self.sources, block.markdown, [item.id for item in items])
            yield from items

    def _is_back(self, block: Block) -> bool:
        """A topic that is new here needs its lines, even those that another topic had too."""
        if block.identity not in self.familiar:
            return False
        return not self.ledger.topic or any(item.topic for item in self.ledger.all())

    def _items_of_any_line(self, section: Section, block: Block) -> list[Item]:
        text, tag = untagged(block.text)
        if is_phrase(text, "blocked"):
            return [self._made(BlockItem, text.partition("** ")[2])]
        item = self._line_item(section, block)
        if self.recovering and is_phrase(tag, "pinned"):
            item = replace(item, origin=Origin.HAND)
        return [item]

    def _items_of_our_line(self, section: Section, block: Block) -> list[Item]:
        text = one_line(untagged(block.text)[0])
        label, _, rest = text.partition(": ")
        if is_phrase(label, *_FILE_LISTS):
            deleted = is_phrase(label, "deleted_files")
            return [self._made(FileItem, name, deleted=deleted) for name in CODE.findall(rest)]
        if self._is_composed(section, block, text):
            return []
        if failure := _FAILURE.match(text):  # As a command, so that a pass here ends it.
            exit_code = int(failure[2]) if failure[2] else None
            return [self._made(FailureItem, failure[1], outcome=Outcome.FAILED, exit_code=exit_code)]
        return self._items_of_any_line(section, block)

    def _is_composed(self, section: Section, block: Block, text: str) -> bool:
        """Whether a block of ours only restates the session, or items that the ledger holds in another form."""
        if self._slot(section) in _RETOLD or block.markdown.startswith(">") or self._is_header(section, text):
            return True
        if any(is_phrase(part, *_OWN_PHRASES) for part in _openings(text)):
            return True
        if is_phrase(text.partition(": ")[0], "outside_files", "later_files"):
            return True
        for item in self.ledger.all():
            is_restated = item.kind in _RESTATED and not item.markdown and item.origin is not Origin.IMPORTED
            if is_restated and len(item.text) > 5 and one_line(item.text)[:40] in text:
                return True
        return False

    def _is_header(self, section: Section, text: str) -> bool:
        """Whether it is one of the lines that the template has before its first heading."""
        if section.heading:
            return False
        labels = (line.partition("{{")[0] for line in self.template.parts[0].text.split("\n"))
        return any(label and text.startswith(label) for label in labels)


def _openings(text: str) -> list[str]:
    """A composed line may begin with a bold word, and go on after its first sentence."""
    plain = re.sub(r"^\*\*[^*]+\*\* ", "", text)
    ends = (match.end() for match in re.finditer(r"[.:。](?= |$)", plain[:600]))
    return [
        plain,
        *(plain[:end] for end in ends),
        plain.partition(": ")[0],
        plain.partition(". ")[0].rstrip("."),
    ]
