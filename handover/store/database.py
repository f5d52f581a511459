"""Opening a project's database: for real, or as a copy in memory where it cannot be written."""

import contextlib
import os
import sqlite3
import time
from pathlib import Path

import peewee

from handover.errors import HandoverError
from handover.host import files, folders, journal, log, side_files
from handover.project import Project
from handover.store import inbox, migrations, salvage
from handover.store.flags import ANY_SESSION, Flags
from handover.store.tables import TABLES
from handover.text import fold

ERRORS = (peewee.PeeweeException, sqlite3.Error)
# The first flag is set from the moment that the items are found lost until the note is taken back in, and holds what
# could not be read. The second then says how the rebuild went.
REBUILDING, REBUILT = "rebuilding", "rebuilt"
# Up to format 3 these files held what the database and the log hold now.
_SIDE_FILES = (
    "accounts",
    "fired",
    "heard",
    "notices",
    "watched",
    "wake-at",
    "rebuilding",
    "migrated",
    "legacy-taken",
    "hooks.log",
    "hooks.log.1",
)
# Without recursive triggers, a row that is replaced would stay in the index.
_PRAGMAS = {"synchronous": "full", "secure_delete": 1, "recursive_triggers": 1}


def is_corruption(error: BaseException) -> bool:
    signs = (
        "malformed",
        "not a database",
        "no such table",
        "vtable constructor failed",
        "fts5: corrupt",
        "invalid fts5",
    )
    return isinstance(error, ERRORS) and any(sign in str(error) for sign in signs)


def handle_for(project: Project) -> peewee.SqliteDatabase:
    """A handle that connects when it is first used, once in each thread."""
    name = ":memory:"
    if project.writable:
        name = str(project.database)
    # A deferred transaction that reads and then writes fails at once under contention.
    db = peewee.SqliteDatabase(name, lock_type="IMMEDIATE", timeout=10, pragmas=_PRAGMAS)
    db.register_function(fold, "fold", 1)
    return db


def prepare(db: peewee.SqliteDatabase, project: Project) -> None:
    """Make the database ready for use: created, or copied, and in the current format."""
    path = project.database
    if not project.writable:
        _copy_to_memory(db, path)
        migrations.migrate(db, project)
    elif _is_missing(path) or migrations.version(db, path) != inbox.SCHEMA_VERSION:
        with files.locked(project.state / "repair.lock"):
            if _is_missing(path):
                _create_file(project)
            db.close()  # SQLite's journal mode cannot change under another connection.
            _create_queue_if_missing(project)
            if migrations.version(db, path):
                _migrate_with_copy(db, project)
            else:
                _create_tables(db, project)
    elif _is_shared(project) and db.journal_mode == "wal":
        choose_journal_mode(db, project)


def choose_journal_mode(db: peewee.SqliteDatabase, project: Project) -> None:
    """For a database that was made elsewhere. Under another connection that fails, and is tried again later."""
    with contextlib.suppress(peewee.OperationalError):
        db.journal_mode = _journal_mode(project)


def end_rebuild(flags: Flags, project: Project, unreadable: str, outcome: str) -> None:
    """Say how it went. The damaged file is kept if anything in it could not be read."""
    damaged = damaged_file(project)
    report = f"The database was damaged, and was rebuilt. {outcome}"
    if not damaged.exists():
        report = f"The database was missing, and was rebuilt. {outcome}"
    elif unreadable:
        report += f" Not all could be read of its {unreadable}. The old file is {_retire(project)}."
    else:
        for path in project.state.glob(damaged.name + "*"):
            path.unlink()
    flags.put(REBUILT, report)
    flags.drop(REBUILDING)
    if not unreadable:
        log.trace(project.worktree.state, "repaired", report)
        return
    notice = "handover: its database was lost or damaged. `handover doctor` says what that cost."
    flags.notify(ANY_SESSION, notice)
    log.trace(project.worktree.state, "rebuilt", report)


def remove_leftovers(project: Project) -> None:
    """What a finished migration has replaced."""
    copies = (copy.name for copy in project.state.glob(f"{folders.DATABASE}.format-*"))
    side_files.remove(project.state, (*copies, *_SIDE_FILES))


def damaged_file(project: Project) -> Path:
    """Where a damaged database lies while it is being saved."""
    return Path(f"{project.database}.damaged")


def move_aside(project: Project) -> None:
    path = project.database
    with files.locked(project.state / "repair.lock"):
        if path.exists() and integrity(path):  # Another process may have been quicker.
            if damaged_file(project).exists():
                _retire(project)
            _rename(path, damaged_file(project))


def set_aside_files(project: Project) -> list[Path]:
    return sorted(project.state.glob(folders.DATABASE + ".*"))


def integrity(path: Path) -> str:
    """What is wrong with the file, or nothing."""
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=10)) as connection:
            verdict = str(connection.execute("pragma quick_check(1)").fetchone()[0])
            if connection.execute("pragma user_version").fetchone()[0] == inbox.SCHEMA_VERSION:
                for table in TABLES:
                    connection.execute(f"select 1 from {table._meta.table_name} limit 1")
                for index in ("passage", "topic_words"):
                    connection.execute(f"insert into {index} ({index}) values ('integrity-check')")
    except sqlite3.Error as error:
        if is_corruption(error):
            return str(error)
        return ""
    return "" if verdict == "ok" else verdict


def explain(error: BaseException, project: Project) -> HandoverError:
    if is_corruption(error):
        return HandoverError(f"{project.database} is damaged ({error}). `handover doctor --fix` rebuilds it.")
    if "no such module: fts5" in str(error):
        return HandoverError(
            f"This Python's SQLite {sqlite3.sqlite_version} was built without FTS5, which handover needs. "
            "Install handover with another Python, such as the one that `uv tool install --managed-python` brings."
        )
    advice = "Try again"
    if "full" in str(error) or "I/O" in str(error):
        advice = "Free some disk space"
    return HandoverError(f"{project.database} cannot be used: {error}. {advice}, or run `handover doctor`.")


def _journal_mode(project: Project) -> str:
    """WAL needs memory that all users of the file share. A network folder cannot give that, nor a container's mount."""
    if _is_shared(project) or files.is_network(project.state):
        return "delete"
    return "wal"


def _is_shared(project: Project) -> bool:
    """Whether a system with other memory may open the file too."""
    return project.state_is_in_repository or files.is_shared_with_host(project.state)


def _create_queue_if_missing(project: Project) -> None:
    """Huey makes its own tables, and retries the switch to WAL, which can fail under contention."""
    with contextlib.closing(sqlite3.connect(project.database, timeout=10)) as connection:
        if connection.execute("select 1 from sqlite_master where name = 'task'").fetchall():
            return
    from huey.storage import SqliteStorage  # Slow to import, and needed once.

    SqliteStorage(filename=str(project.database), journal_mode=_journal_mode(project)).close()


def _create_tables(db: peewee.SqliteDatabase, project: Project) -> None:
    """Make the tables, with what can be saved of a damaged file."""
    damaged = damaged_file(project)
    with db.atomic():
        migrations.migrate(db, project)
        if damaged.exists():
            is_whole, lost = salvage.begin(db, damaged)
        else:
            kinds = (journal.SESSION, journal.ITEM, journal.IMPORT, journal.PULLED)
            is_whole = not any(journal.last(project.worktree.state, kind) for kind in kinds)
            lost = ["all of it"]
        if not is_whole:
            Flags(db.connection()).put(REBUILDING, ", ".join(lost))
    if is_whole and damaged.exists():
        end_rebuild(Flags(db.connection()), project, ", ".join(lost), "Every topic was kept.")


def _migrate_with_copy(db: peewee.SqliteDatabase, project: Project) -> None:
    """The old file is kept until the steps have committed, and so stays if one fails."""
    path = project.database
    found = migrations.version(db, path)
    if found < inbox.SCHEMA_VERSION:
        copy = Path(f"{path}.format-{found}")
        copy.touch(0o600)
        with contextlib.closing(sqlite3.connect(copy)) as target:
            db.connection().backup(target)
    migrations.migrate(db, project)
    remove_leftovers(project)


def _is_missing(path: Path) -> bool:
    return not path.exists() or not path.stat().st_size


def _create_file(project: Project) -> None:
    for leftover in ("-wal", "-shm"):  # They belong to a file that is gone.
        Path(f"{project.database}{leftover}").unlink(missing_ok=True)
    os.close(os.open(project.database, os.O_CREAT | os.O_WRONLY, 0o600))


def _copy_to_memory(db: peewee.SqliteDatabase, path: Path) -> None:
    if not path.exists():
        return
    # A WAL database opens read-only only while its side files exist. Without them it is at rest.
    options = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?{options}", uri=True, timeout=10)) as source:
        source.backup(db.connection())


def _retire(project: Project) -> Path:
    """Give the damaged file a dated name. The two such files before it are kept."""
    for old in sorted(project.state.glob(folders.DATABASE + ".corrupt-*[0-9]"))[:-2]:
        for path in project.state.glob(old.name + "*"):
            path.unlink()
    kept = Path(f"{project.database}.corrupt-{time.strftime('%Y%m%dT%H%M%S', time.gmtime())}")
    _rename(damaged_file(project), kept)
    return kept


def _rename(path: Path, target: Path) -> None:
    """The latest changes are in the log beside the file."""
    Path(f"{path}-shm").unlink(missing_ok=True)
    with contextlib.suppress(FileNotFoundError):
        Path(f"{path}-wal").replace(f"{target}-wal")
    path.replace(target)
