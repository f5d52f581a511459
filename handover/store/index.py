"""The full-text index of items and prompts.

A row has its item's rowid, or minus its turn's id. Triggers only note which rows have changed, so that
any program can write to the tables; `catch_up` indexes those.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from peewee import SqliteDatabase

from handover.store import topic_index, wording
from handover.store.queries import Queries
from handover.text import lazy_regex

_BATCH = 1000
_MOST_RANKED = 2000
_ITEM_TEXT = "text || iif(context = '', '', ' → ' || context) || iif(outcome = '', '', ' → ' || outcome)"
_MARKED = lazy_regex("\x02(.*?)\x03", re.DOTALL)
_PASSAGES = (
    "create virtual table passage using fts5(text, joined, tokenize = 'porter unicode61 remove_diacritics 2')"
)
_TRIGGERS = {
    "item_added": "insert on item begin insert into unindexed values (new.rowid)",
    "item_removed": "delete on item begin insert into unindexed values (old.rowid)",
    "item_changed": "update of text, context, outcome on item begin insert into unindexed values (new.rowid)",
    "turn_added": "insert on turn when new.prompt != '' begin insert into unindexed values (-new.id)",
    "turn_removed": "delete on turn begin insert into unindexed values (-old.id)",
    "turn_changed": "update on turn when new.prompt != old.prompt begin insert into unindexed values (-new.id)",
}


class Match(NamedTuple):
    row: int
    # BM25, with the better one higher.
    score: float


def create(db: SqliteDatabase) -> None:
    db.execute_sql("create table unindexed (row integer not null)")
    for name, body in _TRIGGERS.items():
        db.execute_sql(f"create trigger {name} after {body}; end")
    Index(db).begin_anew()


def _listed(rows: Iterable[int]) -> str:
    return ", ".join(str(int(row)) for row in rows)


def _among(rows: Collection[int] | None) -> str:
    """With the plus, SQLite goes through the matches once, and does not search again for each row."""
    return "" if rows is None else f"and +rowid in ({_listed(rows)})"


class Index(Queries):
    def _rows(self, sql: str, *values: Any) -> list[Any]:
        return list(self.db.execute_sql(sql, values))

    def begin_anew(self) -> None:
        """Deleting a row leaves its words in the index's older segments. Dropping the table does not."""
        with self.db.atomic():
            self.db.execute_sql("drop table if exists passage")
            self.db.execute_sql(_PASSAGES)
            self.db.execute_sql("delete from unindexed")
            self.db.execute_sql("insert into unindexed select rowid from item union all select -id from turn")
            topic_index.begin_anew(self.db)

    def catch_up(self) -> None:
        """Only what has changed so far, or steady work would never let this end. A hook never waits long."""
        ((waiting,),) = self._rows("select count(*) from unindexed")
        for _ in range(0, waiting, _BATCH):
            with self.db.atomic():
                changed = self._rows("select rowid, row from unindexed order by rowid limit ?", _BATCH)
                self._renew({row for _, row in changed})
                self.db.execute_sql(
                    f"delete from unindexed where rowid in ({_listed(id for id, _ in changed)})"
                )
        topic_index.catch_up(self.db)

    def _renew(self, rows: set[int]) -> None:
        self.db.execute_sql(f"delete from passage where rowid in ({_listed(rows)})")
        self.db.execute_sql(f"delete from vector where row in ({_listed(rows)})")
        texts = self._rows(
            f"select -id, prompt from turn where id in ({_listed(-row for row in rows)}) union all "
            f"select rowid, {_ITEM_TEXT} from item where rowid in ({_listed(rows)}) order by 1"
        )
        normal = ((row, wording.normal(text)) for row, text in texts if text)
        self.db.cursor().executemany(
            "insert into passage (rowid, text, joined) values (?, ?, ?)",
            [(row, wording.separated(text), wording.unseparated(text)) for row, text in normal],
        )

    def best(self, query: str, limit: int, among: Collection[int] | None = None) -> list[Match]:
        """Of equal ones, the later comes first."""
        sql = f"select rowid, -bm25(passage) from passage(?) where true {_among(among)} order by 2 desc, abs(rowid) desc"
        return [Match(*row) for row in self._rows(f"{sql} limit ?", query, limit)]

    def latest(self, query: str) -> list[int] | None:
        """If more rows match than are worth ranking: those at both ends, which are the latest prompts and items."""
        lowest = self._rows(
            "select rowid from passage(?) order by rowid limit ?", query, 2 * _MOST_RANKED + 1
        )
        if len(lowest) <= 2 * _MOST_RANKED:
            return None
        highest = self._rows("select rowid from passage(?) order by rowid desc limit ?", query, _MOST_RANKED)
        return [row for (row,) in (*lowest[:_MOST_RANKED], *highest)]

    def count(self, query: str) -> int:
        return int(self._rows("select count(*) from passage(?)", query)[0][0])

    def matching(self, query: str, among: Collection[int]) -> set[int]:
        return {
            row for (row,) in self._rows(f"select rowid from passage(?) where true {_among(among)}", query)
        }

    def holding(self, texts: list[str], limit: int, among: Collection[int] | None = None) -> list[Match]:
        """The rows that have all these texts anywhere, also inside a word. This reads every row."""
        each = " and ".join(f"replace(text, '{wording.GAP}', '') like ? escape '\\'" for _ in texts)
        patterns = ["%" + re.sub(r"[\\%_]", r"\\\g<0>", text) + "%" for text in texts]
        sql = f"select rowid, 1 from passage where {each} {_among(among)} order by rowid desc limit ?"
        return [Match(*row) for row in self._rows(sql, *patterns, limit)]

    def forms(self, query: str, among: Collection[int]) -> set[str]:
        """The words of these rows that a query matches, as they are written there."""
        sql = f"select highlight(passage, 0, char(2), char(3)) from passage(?) where true {_among(among)}"
        marked = (form for (text,) in self._rows(sql, query) for form in _MARKED.findall(text))
        return {form.replace(wording.GAP, "") for form in marked}

    def rows_of(self, topics: Collection[str]) -> list[int]:
        names = ", ".join("?" * len(topics))
        items = self._rows(f"select rowid from item where topic in ({names})", *topics)
        turns = self._rows(f"select -id from turn where topic in ({names})", *topics)
        return [row for (row,) in (*items, *turns)]
