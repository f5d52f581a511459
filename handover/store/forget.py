"""What `forget` erases from the database and the journal. Every text column of every table is covered, whenever it was added."""

import contextlib
import json
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from handover.extract import requests
from handover.host import journal, spellings
from handover.model import item_row
from handover.model.items import Item, Kind, Origin, item_id
from handover.note import markdown
from handover.note.merge_edit import BlockItems
from handover.privacy import ERASED, erase
from handover.privacy.forget import Eraser, is_ours, without_halves
from handover.project import Project
from handover.store import exchanges
from handover.store.queries import LARGEST_ID
from handover.store.rows import Revision
from handover.store.store import Store
from handover.store.tables import CallTable, ItemTable, NoteFileTable, RevisionTable, TurnTable
from handover.text import digest

# Made from the rest, and in forms that no search finds.
_DERIVED = ("vector", "brief", "body", "notice")
# These name tasks, files, flags and accounts, and would no longer work with a word missing.
_POINTERS = ("task.data", "schedule.data", "note_file.path", "flag.name", "account.marks")
_NUMBERS = ("vector.data",)
_ERASED_LINE = "erased line "
_AFTER_MARKER = re.compile(r"^(\s*(?:[-*>#]+ |\d+\. )*).*")


class _Cell(NamedTuple):
    table: str
    column: str
    # The condition that finds its row, and that condition's values.
    where: str
    key: list[Any]
    value: str | bytes

    @property
    def text(self) -> str:
        if isinstance(self.value, bytes):
            return self.value.decode("utf-8", "surrogateescape")
        return self.value


def holds(store: Store, eraser: Eraser) -> bool:
    return any(map(eraser.found_in, _texts(store)))


def is_emptied(text: str, left: str) -> bool:
    """Whether an erasure has taken all of a text's words."""
    return left != text and not spellings.letters(left.replace(ERASED, ""))


def prepare(store: Store, eraser: Eraser) -> None:
    """Tell the eraser how the passages stand here, and what becomes of the items' ids and of halved texts."""
    for text in _texts(store):
        eraser.found_in(text)
    items = store.items.where()
    by_turn = _passages_by_turn(store, items, eraser)
    for item in items:
        if passages := by_turn.get((item.source.session, item.source.turn)):
            row = item_row.to_row(item)
            for text in filter(None, (row.text, row.context, row.outcome)):
                whole = erase(text, eraser.marks)
                if (halved := without_halves(whole, passages)) != whole:
                    eraser.halved[whole] = halved
        if title := _new_title(store, item, eraser):
            eraser.halved[erase(item.text, eraser.marks)] = title
    for item in items:
        _note_new_id(eraser, item.id, item.kind, item.text)


def erase_all(store: Store, eraser: Eraser, ids: Collection[str]) -> None:
    """Delete these items, and take the passages out of all the rest. Call this in a transaction, after `prepare`."""
    items = store.items.where()
    gone = [item for item in items if item.id in ids or is_emptied(item.text, eraser.text(item.text))]
    cut = {item.id for item in gone}
    cut |= {item.id for item in items if eraser.halved and erase(item.text, eraser.marks) in eraser.halved}
    for item in gone:
        store.db.execute(ItemTable.delete().where(ItemTable.id == item.id))
        if item.kind is Kind.REQUEST:
            of_turn = (TurnTable.session == item.source.session) & (TurnTable.number == item.source.turn)
            store.db.execute(TurnTable.update(prompt=ERASED, digest="").where(of_turn))
            store.db.execute(CallTable.update(prompt="", answer="", dropped=""))
    for revision in store.revisions.newest(LARGEST_ID):
        _erase_from_revision(store, revision, eraser, cut)
    for (path,) in store.db.execute(NoteFileTable.select(NoteFileTable.path)).fetchall():
        if eraser.found_in(os.path.basename(path)):  # A branch's note, which gets another name.
            store.db.execute(NoteFileTable.delete().where(NoteFileTable.path == path))
    for table in _tables(store).keys() & _DERIVED:
        store.db.execute_sql(f'delete from "{table}"')
    store.flags.drop_derived()
    for cell in _cells(store):
        if (text := eraser.stored(cell.text, cell.column)) != cell.text:
            value: str | bytes = text
            if isinstance(cell.value, bytes):
                value = text.encode("utf-8", "surrogateescape")
            update = f'update or replace "{cell.table}" set "{cell.column}" = ? where {cell.where}'
            store.db.execute_sql(update, (value, *cell.key))
    store.index.begin_anew()
    store.worktrees.outdate_all()


def erase_from_journal(project: Project, eraser: Eraser, ids: Collection[str]) -> None:
    """Call this in the transaction, in which no other process can make a choice."""

    # A pulled turn has the whole prompt, of which a deleted request's marks know only the gist.
    gone_turns = {
        (item.source.session, item.source.turn)
        for item, _ in exchanges.pulled_work(project).items.values()
        if item.kind is Kind.REQUEST and (item.id in ids or is_emptied(item.text, eraser.text(item.text)))
    }
    state = project.worktree.state

    def erased(entry: dict[str, Any]) -> dict[str, Any] | None:
        if entry["kind"] == journal.FORGOTTEN:
            return entry if entry.get("mark") else None
        with contextlib.suppress(KeyError, TypeError, ValueError):  # Most entries are of no item.
            id, kind, text = (entry["item"][name] for name in ("id", "kind", "text"))
            if id in ids or is_emptied(text, eraser.text(text)):
                return None
            _note_new_id(eraser, id, Kind(kind), text)
        with contextlib.suppress(KeyError, TypeError):
            if (entry["turn"]["session"], entry["turn"]["number"]) in gone_turns:
                entry["turn"]["prompt"] = ERASED
        return dict(eraser.value(entry))

    if damaged := journal.damaged_lines(state):  # They go, and one may have said that recording was off.
        journal.append(state, journal.entry(journal.PAUSE, agent="", start=0.0, end=max(damaged.values())))
    journal.rewrite(state, erased)


def without_erased_lines(text: str, revision: Revision) -> str:
    """A stale copy may hold a clipped or halved passage, which no mark recognizes. Its revision knows those lines."""
    if not any(line.startswith(_ERASED_LINE) for line in revision.sources):
        return text
    lines = text.split("\n")
    for number, line in enumerate(lines):
        if line.strip() and _line_fingerprint(line) in revision.sources:
            lines[number] = _AFTER_MARKER.sub(rf"\1{ERASED}", line, count=1)
    return "\n".join(lines)


def compact(store: Store) -> None:
    """Freed pages may hold erased text until this has run."""
    store.db.execute_sql("vacuum")
    store.index.begin_anew()  # A vacuum may give items other rowids.


def empty_log(store: Store, seconds: float) -> bool:
    """The write-ahead log holds erased text for as long as another program reads from before the erasure."""
    usual_timeout, store.db.timeout = store.db.timeout, seconds
    try:
        return not store.db.execute_sql("pragma wal_checkpoint(truncate)").fetchone()[0]
    finally:
        store.db.timeout = usual_timeout


def _tables(store: Store) -> dict[str, str]:
    """Each table's definition. The search index is left out: it is made again."""
    listed = dict(store.db.execute_sql("select name, lower(sql) from sqlite_master where type = 'table'"))
    virtual = [name for name, sql in listed.items() if sql.startswith("create virtual")]
    shadows = ("sqlite_", *(f"{name}_" for name in virtual))
    return {name: sql for name, sql in listed.items() if name not in virtual and not name.startswith(shadows)}


def _cells(store: Store) -> Iterator[_Cell]:
    for table, sql in _tables(store).items():
        columns = dict(store.db.execute_sql("select name, pk from pragma_table_info(?)", (table,)))
        keys = ["rowid"]
        if "without rowid" in sql:
            keys = [f'"{name}"' for name in columns if columns[name]]
        where = " and ".join(f"{key} = ?" for key in keys)
        for column in sorted(columns, key=columns.__getitem__):  # A key changes last.
            if f"{table}.{column}" in (*_POINTERS, *_NUMBERS):
                continue
            texts = f"""typeof("{column}") in ('text', 'blob') and length("{column}")"""
            rows = store.db.execute_sql(f'select "{column}", {", ".join(keys)} from "{table}" where {texts}')
            for value, *key in rows.fetchall():
                yield _Cell(table, column, where, key, value)


def _texts(store: Store) -> Iterator[str]:
    seen = set()
    for cell in _cells(store):
        if cell.text not in seen and not is_ours(cell.text, cell.column):
            seen.add(cell.text)
            yield cell.text


def _note_new_id(eraser: Eraser, id: str, kind: Kind, text: str) -> None:
    """An item gets the id that a rebuild would give it, so that the user's choices about it still apply then."""
    if (left := eraser.text(text)) != text and id == item_id(kind, text):
        eraser.ids[id] = item_id(kind, left)


def _passages_by_turn(store: Store, items: list[Item], eraser: Eraser) -> dict[tuple[str, int], set[str]]:
    """For each turn, the passages as they stand in it."""
    texts = [(item.source.session, item.source.turn, item.text) for item in items]
    for column in (TurnTable.prompt, TurnTable.digest):
        texts += store.db.execute(TurnTable.select(TurnTable.session, TurnTable.number, column)).fetchall()
    found: dict[tuple[str, int], set[str]] = defaultdict(set)
    for session, turn, text in texts:
        if session:
            found[session, turn].update(passage for passage in eraser.found if passage in text)
    return found


def _new_title(store: Store, item: Item, eraser: Eraser) -> str:
    """A title that was cut from a request may end inside a passage."""
    if item.kind is not Kind.GOAL or item.origin is not Origin.EXTRACTED:
        return ""
    turn = store.turns.numbered(item.source.session, item.source.turn)
    if turn is None or item.text != requests.title(requests.gist(turn.prompt)):
        return ""
    title = requests.title(requests.gist(erase(turn.prompt, eraser.marks))) or ERASED
    if title == erase(item.text, eraser.marks):
        return ""
    return title


def _erase_from_revision(store: Store, revision: Revision, eraser: Eraser, cut: set[str]) -> None:
    """The lines of the items in `cut` go whole. No changed line stays tied to its item, so no stale copy ends one."""
    text = revision.text
    gone = BlockItems({line: shown for line, shown in revision.sources.items() if not cut.isdisjoint(shown)})
    if gone:
        for block in markdown.blocks(revision.text):
            if block.identity in gone:
                text = text.replace(block.markdown, f"- {ERASED}")
    text = eraser.text(text)
    if text == revision.text:
        return
    sources = {
        line: shown
        for line, shown in revision.sources.items()
        if cut.isdisjoint(shown) and eraser.text(line) == line
    }
    stale = markdown.split_front(erase(revision.text, eraser.marks))[1]
    sources |= {_line_fingerprint(line): [] for line in set(stale.split("\n")) - set(text.split("\n"))}
    changes = RevisionTable.update(text=text, sources=json.dumps(sources, ensure_ascii=False))
    store.db.execute(changes.where(RevisionTable.id == revision.id))


def _line_fingerprint(line: str) -> str:
    return f"{_ERASED_LINE}{digest(line.strip(), length=16)}"
