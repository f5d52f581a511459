"""What an edited note means for the ledger."""

import difflib
from collections.abc import Mapping
from dataclasses import replace

from handover.items import Kind, Origin, Reason, item_id, make_item
from handover.note.markdown import Block, Document, Section, plain_title
from handover.note.reading import CODE, Reading, is_phrase, words_of
from handover.privacy import ERASED


class Edit(Reading):
    """A file that names a revision of ours, compared with that revision."""

    def apply(self, new: Document, base: Document, sources: Mapping[str, list[str]]) -> None:
        was = {(section.name, block.identity): block for section in base.sections for block in section.blocks}
        now = {(section.name, block.identity): block for section in new.sections for block in section.blocks}
        old_names = {section.name: section for section in base.sections}
        whole = [section for section in new.sections if self._is_whole(section, old_names)]
        lined = [section for section in new.sections if section not in whole]
        # Lines under a heading that was only renamed are still wanted.
        moved = {
            block.identity for section in whole if section.name not in old_names for block in section.blocks
        }
        added = [(s, block) for s in lined for block in s.blocks if (s.name, block.identity) not in was]
        removed = [block for key, block in was.items() if key not in now and block.identity not in moved]
        for block in removed:
            added = self._remove(block, sources.get(block.identity, []), added)
        for key, block in now.items():
            if key in was and block.box != was[key].box and (block.box is False or not self._tick(block)):
                added += [(s, block) for s in lined if s.name == key[0] and block.box is False]
                if done := self.ledger.get(Kind.DONE, self.branch, item_id(Kind.DONE, words_of(block))):
                    if block.box is False:
                        self.ledger.close(done, Reason.DELETED)
        present = {item_id(self._item(s, block).kind, words_of(block)) for s, block in added}
        for section, block in added:
            self._add(section, block, present)
        for section in whole:
            self._section(section, old_names.get(section.name))
        self._header(new, base)

    def _is_whole(self, section: Section, old_names: Mapping[str, Section]) -> bool:
        """A section of the user's own is kept as it is written, not line by line."""
        if not section.heading or self.template.part(section.name):
            return False
        return section.name not in old_names or self._own_section(section) is not None

    def _remove(
        self, block: Block, ids: list[str], added: list[tuple[Section, Block]]
    ) -> list[tuple[Section, Block]]:
        """Dismiss a block's items, and return the added blocks that this does not explain."""
        items = [item for item in self.ledger.all() if item.id in ids and item.kind is not Kind.SECTION]
        if items and items[0].kind is Kind.FILE:
            names = set(CODE.findall(block.text))
            for pair in added:
                left = set(CODE.findall(pair[1].text))
                if left and left < names:  # A list of files with some taken out.
                    items = [item for item in items if item.text in names - left]
                    added = [other for other in added if other is not pair]
                    break
        for item in items:
            users = item.pinned or item.kind in (Kind.RULE, Kind.CONSTRAINT)
            if self.origin is Origin.HAND or not users:  # An agent cannot end what the user said.
                self.ledger.close(item, Reason.DELETED)
        return added

    def _add(self, section: Section, block: Block, present: set[str]) -> None:
        if ERASED in block.text or is_phrase(block.text, "left_out") or (block.box and self._tick(block)):
            return
        item = self._item(section, block)
        known = self.ledger.get(item.kind, item.branch, item.id)
        if known and (known.pinned or self.origin is not Origin.HAND):
            return
        # An editor that saves one buffer twice names the same revision twice: a line that is
        # nearly one from the first save, which is now gone, is that line corrected.
        for earlier in self.ledger.of(item.kind, self.branch):
            if earlier.markdown and earlier.context == self.context and earlier.id not in present:
                if difflib.SequenceMatcher(None, earlier.text[:500], item.text[:500]).ratio() > 0.9:
                    self.ledger.close(earlier, Reason.REPLACED)
        self.ledger.put(item)

    def _section(self, section: Section, old: Section | None) -> None:
        if old is not None and old.body == section.body:
            return
        if known := self._own_section(section):
            # Lines that were added since the revision that this editor saw are kept too.
            seen = {*(old.body.split("\n") if old else ()), *section.body.split("\n")}
            newer = [line for line in known.markdown.split("\n") if line.strip() and line not in seen]
            section = replace(section, body="\n".join([section.body, *newer]))
            self.ledger.close(known, Reason.REPLACED)
        self.ledger.put(self._whole(section))

    def _header(self, new: Document, base: Document) -> None:
        for section in base.sections:
            gone = all(other.name != section.name for other in new.sections)
            if (
                gone
                and (known := self._own_section(section))
                and (self.origin is Origin.HAND or not known.pinned)
            ):
                self.ledger.close(known, Reason.DELETED)
        if new.title and new.title != base.title and ERASED not in new.title:
            text = plain_title(new.title) or new.title
            self.ledger.replace_all(
                make_item(Kind.GOAL, text, self.branch, self.origin, self._source(), markdown=new.title)
            )
        for item in self._front(new.front, base.front):
            self.ledger.replace_all(item)
        if base.front.get("status") == "blocked" and new.front.get("status", "").lower() == "active":
            for block in self.ledger.of(Kind.BLOCK, self.branch):
                self.ledger.close(block, Reason.DELETED)
