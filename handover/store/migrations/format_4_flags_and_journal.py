"""From format 3 to 4: flags, notices and accounts come in from their files, and the choices go to the journal."""

import contextlib
import time
from pathlib import Path

from peewee import SchemaManager, SqliteDatabase

from handover.host import folders, journal, log
from handover.host.json_decoder import decode_json
from handover.model.items import Closed
from handover.project import Project
from handover.store import bodies, flags, inbox, index
from handover.store.items import Items
from handover.store.journal import is_chosen, item_entry, keep_choices, topic_entry
from handover.store.tables import TABLES, AccountTable, FlagTable


def migrate(db: SqliteDatabase, project: Project) -> None:
    state = project.state
    _complete_tables(db)
    for (trigger,) in db.execute_sql("select name from sqlite_master where name glob 'unready_*'").fetchall():
        db.execute_sql(f'drop trigger "{trigger}"')
    db.execute_sql("drop table if exists ready")
    db.execute_sql("drop index if exists topic_branch_updated")
    db.execute_sql(
        "update topic set began = min(started, :now), received = min(updated, :now), reported = :now, handed_to = '', "
        "was_cut = ending in ('limit', 'error'), root = coalesce((select root from session where id = topic.session), '')",
        {"now": time.time()},
    )
    sessions = {inbox.file_name(id): id for id in (flags.ANY_SESSION, *journal.sessions(str(state)))}
    _take_accounts(db, state, sessions)
    _take_flags(db, state, sessions)
    if project.writable:
        keep_choices(str(state), _choices(db))
        _take_hooks_log(state)
    index.reset_topics(db)
    create_triggers(db)


def create_triggers(db: SqliteDatabase) -> None:
    flags.create_triggers(db.connection())
    bodies.create_triggers(db.connection())
    index.create_topic_triggers(db)


def _complete_tables(db: SqliteDatabase) -> None:
    """Add the tables, columns and indexes that are missing. Each new column has a default."""
    for table in TABLES:
        name = table._meta.table_name
        SchemaManager(table, db).create_table()
        present = {column.name for column in db.get_columns(name)}
        for field in table._meta.sorted_fields:
            if field.column_name not in present:
                context = db.get_sql_context()
                definition, _ = context.sql(field.ddl(context)).query()
                db.execute_sql(f'alter table "{name}" add column {definition}')
        SchemaManager(table, db).create_indexes()


def _take_accounts(db: SqliteDatabase, state: Path, sessions: dict[str, str]) -> None:
    for path in state.glob("accounts/*"):
        if path.name in sessions:
            db.execute(AccountTable.insert(session=sessions[path.name], marks=folders.read_small(str(path))))


def _take_flags(db: SqliteDatabase, state: Path, sessions: dict[str, str]) -> None:
    stored = flags.Flags(db.connection())
    for path in (*state.glob("fired/*"), *state.glob("migrated"), *state.glob("legacy-taken")):
        if not path.name.startswith("once-") and path.suffix != ".lock":
            value = folders.read_small(str(path))
            db.execute(FlagTable.insert(name=path.name, value=value, at=path.stat().st_mtime))
    for path in sorted(state.glob("notices/*.json*")):
        with contextlib.suppress(ValueError, KeyError, TypeError):
            session = sessions[path.name.partition(".")[0]]
            stored.notify(session, decode_json(path.read_bytes())["systemMessage"])
    if (state / "rebuilding").exists():
        stored.put("rebuilding")
    stored.put(flags.WAKE_AT, "0")


def _take_hooks_log(state: Path) -> None:
    with contextlib.suppress(OSError):
        for line in (state / "hooks.log").read_text("utf-8", "replace").splitlines():
            when, action, detail, *_ = *line.split(" ", 2), "", ""
            log.trace(str(state), action, detail, when)


def _choices(db: SqliteDatabase) -> list["journal.Entry"]:
    closed = db.execute_sql(
        "select id, (select key from turn where topic = topic.id order by id desc), closed, closed_at from topic "
        "where closed in (?, ?) or (closed = ? and closed_at > updated)",
        (Closed.DONE, Closed.RESOLVED, Closed.HISTORY),
    )
    return [
        *(item_entry(item) for item in reversed(Items(db).where()) if is_chosen(item)),
        *(topic_entry(id, turn or "", how, at) for id, turn, how, at in closed),
    ]
