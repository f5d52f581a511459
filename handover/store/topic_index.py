"""What a prompt is looked up in: the words of each whole topic, and the terms of decisions and failed attempts.

Triggers only note which topics have changed; `catch_up` indexes those. `pipeline.recall` reads the result.
"""

from peewee import SqliteDatabase

from handover.items import Kind, Origin
from handover.store import wording
from handover.text import digest

# How much of one item and of one topic is indexed.
_OF_AN_ITEM, _OF_A_TOPIC = 1500, 12_000
# What a topic is about, with its first request, and what else was said in it.
_CORE = (Kind.GOAL, Kind.SUMMARY, Kind.DECISION, Kind.ATTEMPT, Kind.DONE, Kind.FILE)
_REST = (Kind.REQUEST, Kind.PLAN, Kind.REPLY)
_OF_A_FIRST_REQUEST = 500
_TABLES = {
    "topic_words": """virtual table topic_words
        using fts5(core, rest, topic unindexed, tokenize = 'porter unicode61 remove_diacritics 2')""",
    "term": "table term (term text, topic text, id text, primary key (term, topic, id)) without rowid",
    "changed_topic": "table changed_topic (id text primary key) without rowid",
}
_CHANGES = {"insert": ("new",), "delete": ("old",), "update of topic, text, state": ("old", "new")}


def create_triggers(db: SqliteDatabase) -> None:
    for number, (change, rows) in enumerate(_CHANGES.items()):
        notes = "".join(
            f"insert into changed_topic select {row}.topic "
            f"where not exists (select 1 from changed_topic where id = {row}.topic);"
            for row in rows
        )
        db.execute_sql(f"create trigger topic_changed_{number} after {change} on item begin {notes} end")


def begin_anew(db: SqliteDatabase) -> None:
    for name, definition in _TABLES.items():
        db.execute_sql(f"drop table if exists {name}")
        db.execute_sql(f"create {definition}")
    db.execute_sql("create index term_topic on term (topic)")
    db.execute_sql("insert into changed_topic select id from topic union select ''")


def catch_up(db: SqliteDatabase) -> None:
    """Only what has changed so far, or steady work would never let this end. Each transaction is short."""
    for (topic,) in db.execute_sql("select id from changed_topic").fetchall():
        terms = _terms(db, topic)  # This may load a dictionary, so not in the transaction.
        with db.atomic():
            if terms.keys() == _recalled(db, topic).keys():
                _renew(db, topic, terms)


def _recalled(db: SqliteDatabase, topic: str) -> dict[str, str]:
    """A user's choice in a dialog is about its question too."""
    rows = db.execute_sql(
        "select id, text || iif(origin = ?, '. ' || context, '') from item "
        "where topic = ? and kind in (?, ?) and state = 'open' and origin not in (?, ?) and status = ''",
        (Origin.USER, topic, Kind.DECISION, Kind.ATTEMPT, Origin.IMPORTED, Origin.EXTRACTED),
    )
    return dict(rows)


def _terms(db: SqliteDatabase, topic: str) -> dict[str, set[str]]:
    if not (texts := _recalled(db, topic)):
        return {}
    from handover.facts import subjects

    return {id: subjects.terms_of(text) for id, text in texts.items()}


def _renew(db: SqliteDatabase, topic: str, terms: dict[str, set[str]]) -> None:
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
    core, rest = (
        [text for wanted in kinds for kind, text in items if kind == wanted] for kinds in (_CORE, _REST)
    )
    if core or rest:
        db.execute_sql(
            "insert into topic_words (rowid, core, rest, topic) values (?, ?, ?, ?)",
            (row, _indexed([first, *core]), _indexed(rest), topic),
        )


def _indexed(texts: list[str]) -> str:
    text = "\n".join(texts)[:_OF_A_TOPIC]
    return f"{wording.separated(text)} {wording.unseparated(text)}"
