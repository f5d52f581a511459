"""Items between the database and the ledger in memory."""

import contextlib
from collections.abc import Collection, Iterator
from typing import Any

from peewee import chunked, fn

from handover.items import EVERYWHERE, Item, Kind, Ledger, Origin, Source, State
from handover.store.queries import Queries
from handover.store.tables import ItemRow
from handover.store.worktrees import Worktrees
from handover.text import fold

_OPEN = ItemRow.state == State.OPEN


def _item(*row: Any) -> Item:
    id, kind, text, branch, origin = row[:5]
    state, reason, status, context, outcome, current, *rest = row[9:]
    details: tuple[Any, ...] = (reason, status, context, outcome, bool(current), *rest)
    return Item(id, Kind(kind), text, branch, Origin(origin), Source(*row[5:9]), State(state), *details)


def _row(item: Item) -> tuple[Any, ...]:
    source = item.source
    identity = (item.id, item.kind, item.text, item.branch, item.origin)
    place = (source.agent, source.session, source.turn, source.at)
    details = (item.status, item.context, item.outcome, item.current, item.runs, item.resets)
    return (*identity, *place, item.state, item.reason, *details, item.section, item.markdown)


class Items(Queries):
    """Every list of items has the newest first."""

    def where(self, *conditions: Any, limit: int | None = None) -> list[Item]:
        query = ItemRow.select().order_by(ItemRow.at.desc()).limit(limit)
        return self._all(_item, query.where(*conditions) if conditions else query)

    def open_on(self, *branches: str) -> list[Item]:
        """What is open on these branches, and everywhere."""
        return self.where(_OPEN, ItemRow.branch.in_([*branches, EVERYWHERE]))

    def ended_on(self, branch: str, ids: Collection[str]) -> list[Item]:
        return self.where(~_OPEN, ItemRow.branch.in_([branch, EVERYWHERE]), ItemRow.id.in_(list(ids)))

    def of_kind(self, kind: Kind) -> list[Item]:
        return self.where(ItemRow.kind == kind)

    def with_id(self, start: str) -> list[Item]:
        return self.where(fn.substr(ItemRow.id, 1, len(start)) == start.lower())

    def containing(self, *words: str, limit: int | None = None) -> list[Item]:
        """Items in any state that hold all the words, also inside other words, in any case or width."""
        whole = fn.fold(ItemRow.text.concat(" ").concat(ItemRow.context).concat(" ").concat(ItemRow.outcome))
        return self.where(*(fn.instr(whole, fold(word)) > 0 for word in words), limit=limit)

    def has_held(self, item: Item) -> bool:
        """Tell whether the ledger has ever held this item, open or not."""
        return self._exists(
            ItemRow.select(ItemRow.id).where(ItemRow.id == item.id, ItemRow.branch == item.branch)
        )

    def open_branches(self) -> list[str]:
        """The branches with open work. A rule that is pinned to a branch is none."""
        work = _OPEN & (ItemRow.branch != EVERYWHERE) & (ItemRow.kind != Kind.RULE)
        return self._column(ItemRow.select(ItemRow.branch).where(work).distinct())

    def any_open_on(self, branch: str) -> bool:
        return self._exists(ItemRow.select(ItemRow.id).where(_OPEN, ItemRow.branch == branch))

    def ended_ids(self, branch: str, unless: Collection[str]) -> set[str]:
        """The ids of what was closed, for any reason but these."""
        ended = ~_OPEN & ItemRow.branch.in_([branch, EVERYWHERE]) & ItemRow.reason.not_in(list(unless))
        return set(self._column(ItemRow.select(ItemRow.id).where(ended)))

    def save(self, ledger: Ledger) -> None:
        """Write a ledger's changes. Call this inside the transaction that loaded it."""
        for (branch, id), item in ledger.changes.items():
            if item is None:
                self.db.execute(ItemRow.delete().where(ItemRow.id == id, ItemRow.branch == branch))
        for rows in chunked(map(_row, filter(None, ledger.changes.values())), 40):
            self.db.execute(ItemRow.insert_many(rows, ItemRow._meta.sorted_fields).on_conflict_replace())
        if any(branch == EVERYWHERE for branch, _ in ledger.changes):
            Worktrees(self.db).outdate_all()
        ledger.changes.clear()

    @contextlib.contextmanager
    def editing(self, *branches: str) -> Iterator[Ledger]:
        """Load, change and save in one transaction."""
        with self.db.atomic():
            ledger = Ledger(self.open_on(*branches))
            yield ledger
            self.save(ledger)
