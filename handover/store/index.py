"""The full-text indexes: one of items and prompts, and one of whole topics and the terms of decisions.

In the first, a row has its item's rowid, or minus its turn's id. `recall` looks a prompt up in the second.
Triggers only note which rows and topics have changed, so that any program can write to the tables;
`Index.catch_up` indexes those.
"""

import re
from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from peewee import SqliteDatabase

from handover.extract import search_words
from handover.extract.terms import terms_of
from handover.model.items import Kind, Origin
from handover.store.queries import Queries
from handover.text import digest, lazy_regex

_BATCH_ROWS, _BATCH_TOPICS = 1000, 200
_MOST_RANKED = 2000
_ITEM_TEXT = (
    "text || coalesce(' → ' || nullif(context, ''), '') || coalesce(' → ' || nullif(outcome, ''), '')"
)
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

# How much of one item and of one topic is indexed.
_OF_AN_ITEM, _OF_A_TOPIC = 1500, 12_000
# What a topic is about, with its first request, and what else was said in it.
_CORE = (Kind.GOAL, Kind.SUMMARY, Kind.DECISION, Kind.ATTEMPT, Kind.DONE, Kind.FILE)
_REST = (Kind.REQUEST, Kind.PLAN, Kind.REPLY)
_OF_A_FIRST_REQUEST = 500
_TOPIC_TABLES = {
    "topic_words": """virtual table topic_words
        using fts5(core, rest, topic unindexed, tokenize = 'porter unicode61 remove_diacritics 2')""",
    "term": "table term (term text, topic text, id text, primary key (term, topic, id)) without rowid",
    "changed_topic": "table changed_topic (id text primary key) without rowid",
}
_TOPIC_CHANGES = {"insert": ("new",), "delete": ("old",), "update of topic, text, state": ("old", "new")}


class Match(NamedTuple):
    row: int
    # BM25, with the better one higher.
    score: float


def create(db: SqliteDatabase) -> None:
    db.execute_sql("create table unindexed (row integer not null)")
    for name, body in _TRIGGERS.items():
        db.execute_sql(f"create trigger {name} after {body}; end")
    Index(db).begin_anew()


def create_topic_triggers(db: SqliteDatabase) -> None:
    for number, (change, rows) in enumerate(_TOPIC_CHANGES.items()):
        notes = "".join(
            f"insert into changed_topic select {row}.topic "
            f"where not exists (select 1 from changed_topic where id = {row}.topic);"
            for row in rows
        )
        db.execute_sql(f"create trigger topic_changed_{number} after {change} on item begin {notes} end")


def reset_topics(db: SqliteDatabase) -> None:
    for name, definition in _TOPIC_TABLES.items():
        db.execute_sql(f"drop table if exists {name}")
        db.execute_sql(f"create {definition}")
    db.execute_sql("create index term_topic on term (topic)")
    db.execute_sql("insert into changed_topic select id from topic union select ''")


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
            reset_topics(self.db)

    def catch_up(self) -> None:
        """Only what has changed so far, or steady work would never let this end. A hook never waits long."""
        self._catch_up_with_rows()
        for (topic,) in self._rows("select id from changed_topic"):
            terms = _terms(self.db, topic)  # This may load a dictionary, so not in the transaction.
            with self.db.atomic():
                if terms.keys() == _decisions_and_attempts(self.db, topic).keys():
                    _renew_topic(self.db, topic, terms)

    def catch_up_in_little_memory(self) -> None:
        """Leaves the topics that need the dictionary."""
        self._catch_up_with_rows()
        with self.db.atomic():
            for (topic,) in self._rows("select id from changed_topic limit ?", _BATCH_TOPICS):
                if not _decisions_and_attempts(self.db, topic):
                    _renew_topic(self.db, topic, {})

    def _catch_up_with_rows(self) -> None:
        ((waiting,),) = self._rows("select count(*) from unindexed")
        for _ in range(0, waiting, _BATCH_ROWS):
            with self.db.atomic():
                changed = self._rows("select rowid, row from unindexed order by rowid limit ?", _BATCH_ROWS)
                self._renew({row for _, row in changed})
                self.db.execute_sql(
                    f"delete from unindexed where rowid in ({_listed(id for id, _ in changed)})"
                )

    def _renew(self, rows: set[int]) -> None:
        self.db.execute_sql(f"delete from passage where rowid in ({_listed(rows)})")
        self.db.execute_sql(f"delete from vector where row in ({_listed(rows)})")
        texts = self._rows(
            f"select -id, prompt from turn where id in ({_listed(-row for row in rows)}) union all "
            f"select rowid, {_ITEM_TEXT} from item where rowid in ({_listed(rows)}) order by 1"
        )
        normal = ((row, search_words.normalized(text)) for row, text in texts if text)
        self.db.cursor().executemany(
            "insert into passage (rowid, text, joined) values (?, ?, ?)",
            [(row, *search_words.indexed(text)) for row, text in normal],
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
        each = " and ".join(f"replace(text, '{search_words.GAP}', '') like ? escape '\\'" for _ in texts)
        patterns = ["%" + re.sub(r"[\\%_]", r"\\\g<0>", text) + "%" for text in texts]
        sql = f"select rowid, 1 from passage where {each} {_among(among)} order by rowid desc limit ?"
        return [Match(*row) for row in self._rows(sql, *patterns, limit)]

    def forms(self, query: str, among: Collection[int]) -> set[str]:
        """The words of these rows that a query matches, as they are written there."""
        sql = f"select highlight(passage, 0, char(2), char(3)) from passage(?) where true {_among(among)}"
        marked = (form for (text,) in self._rows(sql, query) for form in _MARKED.findall(text))
        return {form.replace(search_words.GAP, "") for form in marked}

    def rows_of(self, topics: Collection[str]) -> list[int]:
        names = ", ".join("?" * len(topics))
        items = self._rows(f"select rowid from item where topic in ({names})", *topics)
        turns = self._rows(f"select -id from turn where topic in ({names})", *topics)
        return [row for (row,) in (*items, *turns)]


def _listed(rows: Iterable[int]) -> str:
    return ", ".join(str(int(row)) for row in rows)


def _among(rows: Collection[int] | None) -> str:
    """With the plus, SQLite goes through the matches once, and does not search again for each row."""
    if rows is None:
        return ""
    return f"and +rowid in ({_listed(rows)})"


def _decisions_and_attempts(db: SqliteDatabase, topic: str) -> dict[str, str]:
    """A user's choice in a dialog is about its question too."""
    rows = db.execute_sql(
        "select id, text || case when origin = ? then '. ' || context else '' end from item "
        "where topic = ? and kind in (?, ?) and state = 'open' and origin not in (?, ?) and status = ''",
        (Origin.USER, topic, Kind.DECISION, Kind.ATTEMPT, Origin.IMPORTED, Origin.EXTRACTED),
    )
    return dict(rows)


def _terms(db: SqliteDatabase, topic: str) -> dict[str, set[str]]:
    """By the id of the item that is about them."""
    return {id: terms_of(text) for id, text in _decisions_and_attempts(db, topic).items()}


def _renew_topic(db: SqliteDatabase, topic: str, terms: dict[str, set[str]]) -> None:
    row = int(digest(topic, length=12), 16)
    db.execute_sql("delete from changed_topic where id = ?", (topic,))
    db.execute_sql("delete from topic_words where rowid = ?", (row,))
    db.execute_sql("delete from term where topic = ?", (topic,))
    db.cursor().executemany(
        "insert into term values (?, ?, ?)", [(term, topic, id) for id in terms for term in terms[id]]
    )
    items = db.execute_sql(
        "select kind, substr(text, 1, ?) from item where topic = ? and topic != '' and state != 'dismissed' order by at",
        (_OF_AN_ITEM, topic),
    ).fetchall()
    first = next((text[:_OF_A_FIRST_REQUEST] for kind, text in items if kind == Kind.REQUEST), "")
    core = [text for wanted in _CORE for kind, text in items if kind == wanted]
    rest = [text for wanted in _REST for kind, text in items if kind == wanted]
    if core or rest:
        db.execute_sql(
            "insert into topic_words (rowid, core, rest, topic) values (?, ?, ?, ?)",
            (row, _indexed([first, *core]), _indexed(rest), topic),
        )


def _indexed(texts: list[str]) -> str:
    return " ".join(search_words.indexed("\n".join(texts)[:_OF_A_TOPIC]))
