"""Saving what can be read of a damaged database.

Indexes are derived, and are made anew with the new file. If the topics, turns, items and sessions can be read
whole, that is all. If not, the transcripts are read again first, and the old rows fill in what they no longer tell.
"""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peewee import SqliteDatabase

from handover.model.events import Ending
from handover.model.job import JobState
from handover.store import queries
from handover.store.rows import CallState
from handover.store.tables import TABLES

Row = dict[str, Any]

# These are taken over together, or not at all.
_CORE_TABLES = ("topic", "turn", "item", "session")
# The user is told if one of these is lost. The rest is derived, or written again soon.
_WORTH_NAMING = {
    "topic": "topics",
    "turn": "turns",
    "item": "lines of the note",
    "session": "reading positions",
    "revision": "versions of the note",
    "job": "queued jobs",
    "run": "records of model calls",
    "brief": "briefs that were given",
}
_DERIVED = ("vector", "body")
_STATES = {"job": ("state", JobState), "run": ("state", CallState), "turn": ("ending", Ending)}
_OLDEST_READABLE_FORMAT = 3
# How far apart the rows are sought that may follow a damaged page, and how often.
_STRIDE, _MOST_TRIES = 8, 20_000
_LOST_TOPICS = """insert or ignore into topic (id, branch, started, updated, agent, session, asked, ending, resets,
    "commit", attended, closed, closed_at, joined, handed_to, handed_at, began, received, reported)
    select topic, branch, at, max(at), agent, session, at, coalesce(nullif(ending, ''), 'answered'), 0, "commit", 1,
    '', 0, '', '', 0, at, at, strftime('%s', 'now') from turn where topic != '' group by topic"""


class _DamagedDatabase:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self.incomplete: set[str] = set()

    def rows(self, table: str) -> Iterator[Row]:
        """Step over each stretch that cannot be read."""
        sql = f'select rowid, * from "{table}" not indexed where rowid > ? order by rowid limit ?'
        position, failures = 0, 0
        while failures < _MOST_TRIES:
            # Python reads one row ahead, and drops the current one if that fails. So a failure is retraced.
            one_by_one = table in self.incomplete
            limit = 1 if one_by_one else -1
            try:
                cursor = self.connection.execute(sql, (position, limit))
                names = [column[0] for column in cursor.description[1:]]
                start = position
                for position, *values in cursor:  # noqa: B007
                    failures = 0
                    yield dict(zip(names, values, strict=True))
                if not one_by_one or position == start:
                    return
            except (sqlite3.Error, UnicodeDecodeError):
                if one_by_one:
                    position += min(failures + 1, _STRIDE)
                failures += 1
                self.incomplete.add(table)


def begin(db: SqliteDatabase, damaged: Path) -> tuple[bool, list[str]]:
    """Fill a new database. Returns whether the core tables came over whole, and what could not all be read."""
    with _opened(damaged) as old, db.atomic():
        if old is None:
            return False, list(_WORTH_NAMING.values())
        with db.savepoint() as attempt:
            for table in _CORE_TABLES:
                for row in old.rows(table):
                    _insert(db, table, row)
            is_whole = not old.incomplete
            if not is_whole:
                attempt.rollback()
        for table in (model._meta.table_name for model in TABLES):
            if table not in (*_CORE_TABLES, *_DERIVED):
                for row in old.rows(table):
                    _insert(db, table, row)
        if not is_whole:
            # Each note file is then taken in as a whole, since it may have items that were lost.
            db.execute_sql("delete from note_file")
            db.execute_sql("update revision set revision = ''")
        return is_whole, [words for table, words in _WORTH_NAMING.items() if table in old.incomplete]


def fill_in(db: SqliteDatabase, damaged: Path) -> None:
    """After the transcripts were read again: add the sessions that have none, and what the model wrote."""
    with _opened(damaged) as old, db.atomic():
        if old is None:
            return
        reread = {(session, number): topic for session, number, topic in _turns(db)}
        sessions = {session for session, _ in reread}
        for turn in old.rows("turn"):
            if turn["session"] not in sessions:
                _insert(db, "turn", {**turn, "id": None, "digest": "", "job": None})
        needed = {topic for _, _, topic in _turns(db)} - set(reread.values())
        for topic in old.rows("topic"):
            if topic["id"] in needed or topic["joined"] in needed or not topic["session"]:
                _insert(db, "topic", topic)
        db.execute_sql(_LOST_TOPICS)
        for item in old.rows("item"):
            if item["session"] not in sessions:
                _insert(db, "item", item)
            elif item["origin"] not in ("user", "extracted"):
                id = item["topic"] and reread.get((item["session"], item["turn"]), item["topic"])
                _insert(db, "item", {**item, "topic": id})


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[_DamagedDatabase | None]:
    with contextlib.closing(sqlite3.connect(path)) as connection:
        try:
            connection.execute("pragma writable_schema = on")  # This also opens a file that was cut short.
            connection.execute("select count(*) from sqlite_master").fetchall()
            is_readable = connection.execute("pragma user_version").fetchone()[0] >= _OLDEST_READABLE_FORMAT
        except sqlite3.Error:
            is_readable = False
        yield _DamagedDatabase(connection) if is_readable else None


def _insert(db: SqliteDatabase, table: str, row: Row) -> None:
    """A damaged page can give a row with any values, so one that does not fit is passed over."""
    model = next(model for model in TABLES if model._meta.table_name == table)
    if table == "topic" and "received" not in row:  # From format 3.
        row = {**row, "began": row["started"], "received": row["updated"], "reported": time.time()}
    if table in _STATES:  # A state that is garbled gives way to the column's default.
        column, states = _STATES[table]
        row = {name: value for name, value in row.items() if name != column or value in list(states)}
    names = [name for name in queries.columns(model) if name in row]
    db.execute_sql(queries.insertion(model, names, "insert or ignore"), [row[name] for name in names])


def _turns(db: SqliteDatabase) -> list[tuple[str, int, str]]:
    return list(db.execute_sql("select session, number, topic from turn"))
