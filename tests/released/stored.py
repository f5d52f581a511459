"""Store a throwaway machine as text, and bring it back in another folder at a later time."""

import contextlib
import gzip
import hashlib
import json
import os
import re
import sqlite3
import sys
import time
import zlib
from datetime import datetime, timedelta
from pathlib import Path

import handover
from support.machine import Machine, Project

FOLDER = Path(__file__).parent
# Transcripts hold the folder's path and the database holds offsets into them, so its length must not change.
_PATH_LENGTH = 80
_EPOCH = re.compile(r"(?<![\w.])\d{10}(?=\d{9}\b|\b)")
_TIMESTAMP = re.compile(r'(?<="timestamp":")[^"]+')
_EXPONENT = re.compile(r"\d\.\d+e\+09")
_KEPT_IN_GIT = re.compile(r"HEAD|info/exclude|handover/.*|worktrees/[^/]+/(HEAD|commondir|gitdir)")
_PAGE_CODE = re.compile(r"<(style|script)>.*?</\1>", re.DOTALL)
_DATABASE = "handover.db"
_MARK_BYTES = 256
# Some files are named by a hash of one of these paths.
_HASHED = (".claude", ".codex", ".claude/settings.json", ".codex/hooks.json", ".codex/config.toml")


def machine_in(folder):
    folder = Path(folder).resolve()
    return Machine(folder / ("m" * (_PATH_LENGTH - len(str(folder)) - 1)))


def state_of(project):
    """Where the releases kept a project's state."""
    if (project.root / ".git").is_dir():
        return project.root / ".git/handover"
    folders = project.machine.home / ".local/state/handover/folders"
    return folders / project.root.relative_to(project.root.anchor) / ".state"


def sql(project, query, *values):
    """Query the database where the release left it."""
    with contextlib.closing(sqlite3.connect(state_of(project) / _DATABASE)) as database, database:
        return database.execute(query, values).fetchall()


def _placeholders(machine):
    hashes = {
        f"@HASH:{name}@": hashlib.sha256(str(machine.home / name).encode()).hexdigest()[:8]
        for name in _HASHED
    }
    return {
        "@MACHINE@": str(machine.folder),
        "@SLUG@": re.sub("[^A-Za-z0-9]", "-", str(machine.folder)),
        "@PYTHON@": sys.executable,
        "@PACKAGES@": str(Path(handover.__file__).parents[1]),
        **hashes,
    }


def store(machine, target, began, off_period):
    def write(name, text):
        for placeholder, value in _placeholders(machine).items():
            text = text.replace(value, placeholder)
        (target / name).write_text(text, "utf-8")

    for root in machine.home.glob("[a-z]*/"):
        project = Project(machine, root)
        if (state_of(project) / _DATABASE).exists():
            write(f"{root.name}.sql", _dump(state_of(project) / _DATABASE))
        if (root / ".git").is_dir():
            write(f"{root.name}.git.txt", project.git("fast-export", "--all") + "\n")
    paths = [path for path in sorted(machine.home.rglob("*")) if path.is_file() and _is_plain(path)]
    files = {
        path.relative_to(machine.home).as_posix(): {
            "changed": path.stat().st_mtime_ns,
            "mode": path.stat().st_mode & 0o777,
            "lines": _text_of(path).split("\n"),
        }
        for path in paths
    }
    home = {"began": int(began), "ended": int(time.time()) + 1, "off": off_period, "files": files}
    write("home.json", json.dumps(home, indent=1) + "\n")


def _text_of(path):
    """A page's styles and scripts are most of it, and say nothing of the project."""
    with _opened(path, "rb") as file:
        return _PAGE_CODE.sub("", file.read().decode())


def _opened(path, mode):
    return gzip.open(path, mode) if path.suffix == ".gz" else path.open(mode)


def _is_plain(path):
    """Leave out the database and git's own files, which are stored as dumps."""
    inside_git = path.as_posix().partition("/.git/")[2]
    if path.name.partition("-")[0] == _DATABASE:
        return False
    return not inside_git or _KEPT_IN_GIT.fullmatch(inside_git)


def _dump(path):
    """SQLite's own dump loses the rowids, by which the search index names its rows."""
    with contextlib.closing(sqlite3.connect(path)) as database:
        lines = [
            f"PRAGMA {name} = {database.execute(f'pragma {name}').fetchone()[0]};"
            for name in ("journal_mode", "user_version")
        ]
        lines.append("BEGIN;")
        own = "sql is not null and name not like 'sqlite%' and name not glob 'passage_*'"
        schema = f"select type, name, sql from sqlite_master where {own} order by type != 'table', rowid"
        for type, name, statement in database.execute(schema).fetchall():
            lines.append(statement + ";")
            if type == "table":
                lines += _inserts(database, name)
    return _EXPONENT.sub(lambda found: repr(float(found[0])), "\n".join([*lines, "COMMIT;", ""]))


def _inserts(database, table):
    named = database.execute("select name from pragma_table_info(?)", [table])
    columns = ["rowid", *(f'"{name}"' for (name,) in named)]
    rows = database.execute(f'select {", ".join(f"quote({column})" for column in columns)} from "{table}"')
    if values := ",\n".join(f"({','.join(row)})" for row in rows):
        return [f'INSERT INTO "{table}" ({",".join(columns)}) VALUES\n{values};']
    return []


def restore(machine, release):
    """Fill the machine as the release left it, with its clocks moved up so that nothing has aged.

    Returns the projects by the names of their folders.
    """

    def read(name):
        text = (release / name).read_text("utf-8")
        for placeholder, value in _placeholders(machine).items():
            text = text.replace(placeholder, value)
        return text

    def later(text):
        return _EPOCH.sub(
            lambda found: str(int(found[0]) + shift) if int(found[0]) in period else found[0], text
        )

    home = json.loads(read("home.json"))
    period, shift = range(home["began"], home["ended"] + 1), int(time.time()) - home["ended"] - 1
    for path in release.glob("*.git.txt"):
        project = machine.project(path.name.removesuffix(".git.txt"), commit=False)
        project.call(["git", "fast-import", "--quiet"], read(path.name))
    for name, file in json.loads(later(read("home.json")))["files"].items():
        _write_file(machine.home / name, file)
    for path in machine.home.rglob("*.jsonl") if "off" in home else ():
        _move_turns(path, shift, *home["off"])
    _add_siblings(machine.home / ".local/share/handover/launcher.py")
    for link in machine.home.glob("*/.git"):
        Project(machine, link.parent).git("read-tree", "HEAD")
    projects = {root.name: Project(machine, root) for root in machine.home.glob("[a-z]*/")}
    for name, project in projects.items():
        if (release / f"{name}.sql").exists():
            with contextlib.closing(sqlite3.connect(state_of(project) / _DATABASE)) as database:
                database.executescript("PRAGMA synchronous = off;" + later(read(f"{name}.sql")))
            _renew_checksums(project)
            _move_unread_turns(project, shift, period)
    return projects


def _write_file(path, file):
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _opened(path, "wb") as opened:
        opened.write("\n".join(file["lines"]).encode())
    path.chmod(file["mode"])
    os.utime(path, ns=(file["changed"], file["changed"]))


def _renew_checksums(project):
    """A cursor's checksum covers bytes that hold the folder's path."""
    for id, transcript, text in sql(
        project, "select id, transcript, cursor from session where cursor != '{}'"
    ):
        cursor = json.loads(text)
        seen = Path(transcript).read_bytes()[: cursor["offset"]]
        cursor["mark"] = zlib.crc32(seen[:_MARK_BYTES] + seen[-_MARK_BYTES:])
        sql(project, "update session set cursor = ? where id = ?", json.dumps(cursor), id)


def _move_unread_turns(project, shift, period):
    spooled = {json.loads(job.read_bytes())["transcript"] for job in state_of(project).glob("spool/*")}
    for path in spooled | {path for (path,) in sql(project, "select transcript from job where not read")}:
        _move_turns(Path(path), shift, period.start, period.stop)


def _move_turns(path, shift, start, end):
    """Only for turns that were not read: the keys of the others are made from their timestamps."""

    def moved(found):
        moment = datetime.fromisoformat(found[0])
        if start <= moment.timestamp() <= end:
            return (moment + timedelta(seconds=shift)).isoformat()
        return found[0]

    status = path.stat()
    path.write_bytes(_TIMESTAMP.sub(moved, path.read_text()).encode())
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _add_siblings(launcher):
    """For an editable install, the release would have named the folder that holds `hooks` and the like."""
    packages = Path(handover.__file__).parents[1]
    if (packages / "hooks").is_dir():
        launcher.write_text(launcher.read_text().replace("extend([])", f"extend({[str(packages)]!r})"))
