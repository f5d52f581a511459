"""The table of items, and how a `Ledger` is loaded from it and saved to it."""

import contextlib
import json
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import astuple
from peewee import SQL, SqliteDatabase, chunked, fn

from handover.model import item_row
from handover.model.items import (
    EVERYWHERE,
    BindingItem,
    ConstraintItem,
    Item,
    Kind,
    Origin,
    Reason,
    RuleStatus,
    State,
    item_id,
    only,
)
from handover.model.ledger import Ledger
from handover.store import journal, queries
from handover.store.queries import Queries
from handover.store.tables import ItemTable, TopicTable
from handover.store.worktrees import Worktrees
from handover.text import fold

# In the order of `ItemRow`'s fields. Items are many, and a row is made much faster by position.
_COLUMNS = SQL(", ".join(f'"{name}"' for name in item_row.ItemRow.__struct_fields__))
_OPEN = ItemTable.state == State.OPEN
_CHOSEN = (ItemTable.origin == Origin.HAND) | ItemTable.reason.in_(journal.BY_HAND)


class Items(Queries):
    """Every list of items has the newest first."""

    def __init__(self, db: SqliteDatabase, journaled: str = "") -> None:
        """`journaled` is the state folder whose journal gets the user's choices."""
        super().__init__(db)
        self._journaled = journaled

    def stored_like(self, item: Item) -> Item | None:
        same = (ItemTable.id == item.id, ItemTable.branch == item.branch, ItemTable.topic == item.topic)
        return next(iter(self.where(*same)), None)

    def where(self, *conditions: Any, limit: int | None = None) -> list[Item]:
        query = ItemTable.select(_COLUMNS).order_by(ItemTable.at.desc()).limit(limit)
        if conditions:
            query = query.where(*conditions)
        return list(map(_item, self.db.execute(query)))

    def open_in(self, branch: str = EVERYWHERE, topic: str = "") -> list[Item]:
        return self.where(_OPEN, _in_view(branch, topic))

    def in_topics(self, topics: list[str]) -> list[Item]:
        """In any state."""
        return self.where(ItemTable.topic.in_(topics))

    def own_open(self, topic: str) -> list[Item]:
        if not topic:
            return []
        sql = f"select {_COLUMNS.sql} from item where state = ? and topic = ? order by at desc"
        return list(map(_item, self.db.execute_sql(sql, (State.OPEN, topic))))

    def at_rows(self, rows: list[int]) -> dict[int, Item]:
        rowid = SQL("rowid")
        listed = SQL("rowid in (select value from json_each(?))", [json.dumps(rows)])
        found = self.db.execute(ItemTable.select(rowid, _COLUMNS).where(listed))
        return {row[0]: _item(row[1:]) for row in found}

    def changes_of(self, name: str) -> list[Item]:
        """The files whose path has this as whole parts: at its end, or as a folder. With "." that is all."""
        conditions = [ItemTable.kind == Kind.FILE, ItemTable.topic != ""]
        if name != ".":
            conditions.append(fn.instr(fn.printf("/%s/", ItemTable.text), f"/{name}/") > 0)
        return self.where(*conditions)

    def ended_in(self, branch: str, topic: str) -> list[Item]:
        return self.where(~_OPEN, _in_view(branch, topic))

    def of_kind(self, kind: Kind) -> list[Item]:
        return self.where(ItemTable.kind == kind)

    def open_of_kind(self, kind: Kind) -> list[Item]:
        return self.where(ItemTable.kind == kind, _OPEN)

    def titles(self, topics: Iterable[str]) -> dict[str, str]:
        goals = self.where(_OPEN, ItemTable.topic.in_(list(topics)), ItemTable.kind == Kind.GOAL)
        return {goal.topic: goal.text for goal in reversed(goals)}

    def first_request(self, topic: str) -> Item | None:
        query = ItemTable.select(_COLUMNS).where(
            _OPEN, ItemTable.topic == topic, ItemTable.kind == Kind.REQUEST
        )
        return next(map(_item, self.db.execute(query.order_by(ItemTable.at).limit(1)).fetchall()), None)

    def withdrawn(self, withdrawal: str) -> list[BindingItem]:
        """What the user's words have ended, by the start of its `withdrawal`."""
        bound = ItemTable.kind.in_([Kind.RULE, Kind.CONSTRAINT]) & (ItemTable.reason == Reason.WITHDRAWN)
        return only(BindingItem, self.where(bound, ItemTable.outcome.startswith(withdrawal)))

    def candidates(self) -> list[ConstraintItem]:
        """The constraints that sound lasting, or that a person gave in several topics."""
        attended = ItemTable.topic.in_(TopicTable.select(TopicTable.id).where(TopicTable.attended))
        said = (ItemTable.kind == Kind.CONSTRAINT) & (ItemTable.origin == Origin.USER) & attended
        live = said & ItemTable.reason.in_(["", Reason.OLD, Reason.RESOLVED])
        repeated = (
            ItemTable.select(ItemTable.id)
            .where(live)
            .group_by(ItemTable.id)
            .having(fn.count(ItemTable.id) > 1)
        )
        return only(
            ConstraintItem,
            self.where(live, (ItemTable.status == RuleStatus.CANDIDATE) | ItemTable.id.in_(repeated)),
        )

    def with_id(self, start: str) -> list[Item]:
        return self.where(fn.substr(ItemTable.id, 1, len(start)) == start.lower())

    def containing(self, *words: str, limit: int | None = None) -> list[Item]:
        """Items in any state that hold all the words, also inside other words, in any case or width."""
        whole = fn.fold(
            ItemTable.text.concat(" ").concat(ItemTable.context).concat(" ").concat(ItemTable.outcome)
        )
        return self.where(*(fn.instr(whole, fold(word)) > 0 for word in words), limit=limit)

    def has_held(self, item: Item, topic: str = "") -> bool:
        """Tell whether a topic's ledger has ever held this item, open or not."""
        return self._exists(
            ItemTable.select(ItemTable.id).where(ItemTable.id == item.id, _in_view(item.branch, topic))
        )

    def noted_branches(self) -> list[str]:
        """The branches with open lines that belong to no topic. A rule that is pinned to a branch is none."""
        noted = (
            _OPEN & (ItemTable.topic == "") & (ItemTable.branch != EVERYWHERE) & (ItemTable.kind != Kind.RULE)
        )
        return self._column(ItemTable.select(ItemTable.branch).where(noted).distinct())

    def any_open_on(self, branch: str) -> bool:
        return self._exists(
            ItemTable.select(ItemTable.id).where(_OPEN, ItemTable.topic == "", ItemTable.branch == branch)
        )

    def put(self, items: Iterable[Item]) -> None:
        """Store items as they are, whichever topics they are in."""
        sql = queries.insertion(ItemTable, queries.columns(ItemTable), "insert or replace")
        with self.db.atomic():
            self.db.cursor().executemany(sql, [astuple(item_row.to_row(item)) for item in items])

    def remove(self, item: Item) -> None:
        self.db.execute(
            ItemTable.delete().where(
                ItemTable.id == item.id, ItemTable.branch == item.branch, ItemTable.topic == item.topic
            )
        )

    def save(self, ledger: Ledger) -> None:
        """Write a ledger's changes. Call this inside the transaction that loaded it."""
        chosen: list[Item] = []
        for branch in {branch for branch, _ in ledger.changes}:
            for ids in chunked((id for where, id in ledger.changes if where == branch), 500):
                old = (
                    ItemTable.id.in_(ids)
                    & (ItemTable.branch == branch)
                    & ItemTable.topic.in_([ledger.topic, ""])
                )
                chosen += self.where(old, _CHOSEN)
                self.db.execute(ItemTable.delete().where(old))
            if branch == EVERYWHERE:
                Worktrees(self.db).outdate_all()
        self.put(filter(None, ledger.changes.values()))
        self._keep_choices(ledger, {item.key: item for item in chosen})
        ledger.changes.clear()

    def _keep_choices(self, ledger: Ledger, chosen: dict[tuple[str, str], Item]) -> None:
        """Journal what a person decided, and whatever then became of the items that they had decided on."""
        entries = []
        ticked = {
            item_id(Kind.DONE, item.text)
            for item in ledger.changes.values()
            if item and item.reason == Reason.TICKED
        }
        for key, item in ledger.changes.items():
            before = chosen.get(key)
            if item == before:
                continue
            if item is None:
                entries.append(journal.item_entry(chosen[key], is_gone=True))
            elif before or item.id in ticked or journal.is_chosen(item):
                entries.append(journal.item_entry(item))
        journal.keep_choices(self._journaled, entries)

    def save_own(self, ledger: Ledger) -> None:
        """Like `save`, for a ledger that holds nothing but its topic's items."""
        self.db.execute_sql(
            "delete from item where topic = ? and id in (select value from json_each(?))",
            (ledger.topic, json.dumps([id for _, id in ledger.changes])),
        )
        self.put(filter(None, ledger.changes.values()))
        ledger.changes.clear()

    def ledger(self, branch: str, topic: str = "") -> Ledger:
        return Ledger(self.open_in(branch, topic), topic)

    @contextlib.contextmanager
    def editing(self, branch: str = EVERYWHERE, topic: str = "") -> Iterator[Ledger]:
        """Load, change and save in one transaction."""
        with self.db.atomic():
            ledger = self.ledger(branch, topic)
            yield ledger
            self.save(ledger)


def _item(row: tuple[Any, ...]) -> Item:
    return item_row.from_row(item_row.ItemRow(*row))


def _in_view(branch: str, topic: str) -> Any:
    """A topic's own items, those of its branch as a whole, and those of the project."""
    return ItemTable.topic.in_([topic, ""]) & ItemTable.branch.in_([branch, EVERYWHERE])
