"""Store a throwaway machine as text, and bring it back in another folder at a later time."""

import contextlib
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
PROJECTS = ("shop", "site")
# Transcripts hold the folder's path and the database holds offsets into them, so its length must not change.
_PATH_LENGTH = 80
_DATABASE = ".git/handover/handover.db"
_EPOCH = re.compile(r"(?<![\w.])\d{10}(?=\d{9}\b|\b)")
_TIMESTAMP = re.compile(r'(?<="timestamp":")[^"]+')
_EXPONENT = re.compile(r"\d\.\d+e\+09")
_MARK_BYTES = 256


def machine_in(folder):
    folder = Path(folder).resolve()
    return Machine(folder / ("m" * (_PATH_LENGTH - len(str(folder)) - 1)))


def _placeholders(machine):
    return {
        "@MACHINE@": str(machine.folder),
        "@SLUG@": re.sub("[^A-Za-z0-9]", "-", str(machine.folder)),
        "@PYTHON@": sys.executable,
        "@PACKAGES@": str(Path(handover.__file__).parents[1]),
    }


def store(machine, target, began):
    def write(name, text):
        for placeholder, value in _placeholders(machine).items():
            text = text.replace(value, placeholder)
        (target / name).write_text(text, "utf-8")

    for name in PROJECTS:
        project = Project(machine, machine.home / name)
        write(f"{name}.sql", _dump(project.root / _DATABASE))
        write(f"{name}.git.txt", project.git("fast-export", "--all") + "\n")
    paths = [path for path in sorted(machine.home.rglob("*")) if path.is_file() and _is_plain(path)]
    files = {
        path.relative_to(machine.home).as_posix(): {
            "changed": path.stat().st_mtime_ns,
            "mode": path.stat().st_mode & 0o777,
            "lines": path.read_text("utf-8").split("\n"),
        }
        for path in paths
    }
    write(
        "home.json",
        json.dumps({"began": int(began), "ended": int(time.time()) + 1, "files": files}, indent=1) + "\n",
    )


def _is_plain(path):
    """Leave out the database and git's own files, which are stored as dumps."""
    inside_git = path.as_posix().partition("/.git/")[2]
    if path.name.startswith("handover.db") or path.suffix == ".lock":
        return False
    return inside_git in ("", "HEAD", "info/exclude") or inside_git.startswith("handover/")


def _dump(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        pragmas = [
            f"PRAGMA {name} = {database.execute(f'pragma {name}').fetchone()[0]};"
            for name in ("journal_mode", "user_version")
        ]
        text = "\n".join([*pragmas, *database.iterdump(), ""])
    return _EXPONENT.sub(lambda found: repr(float(found[0])), text)


def restore(machine, release):
    """Fill the machine as the release left it, with its clocks moved up so that nothing has aged."""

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
    projects = [machine.project(name, commit=False) for name in PROJECTS]
    for name, file in json.loads(later(read("home.json")))["files"].items():
        path = machine.home / name
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes("\n".join(file["lines"]).encode())
        path.chmod(file["mode"])
        os.utime(path, ns=(file["changed"], file["changed"]))
    _add_siblings(machine.home / ".local/share/handover/launcher.py")
    for project in projects:
        project.call(["git", "fast-import", "--quiet"], read(f"{project.root.name}.git.txt"))
        project.git("read-tree", "HEAD")
        with contextlib.closing(sqlite3.connect(project.root / _DATABASE)) as database:
            database.executescript(later(read(f"{project.root.name}.sql")))
        _renew_checksums(project)
        _move_unread_turns(project, timedelta(seconds=shift))
    return projects


def _renew_checksums(project):
    """A cursor's checksum covers bytes that hold the folder's path."""
    for id, transcript, text in project.sql(
        "select id, transcript, cursor from session where cursor != '{}'"
    ):
        cursor = json.loads(text)
        seen = Path(transcript).read_bytes()[: cursor["offset"]]
        cursor["mark"] = zlib.crc32(seen[:_MARK_BYTES] + seen[-_MARK_BYTES:])
        project.sql("update session set cursor = ? where id = ?", json.dumps(cursor), id)


def _move_unread_turns(project, shift):
    """Turns that were read keep their timestamps, because their keys are made from them."""
    for (transcript,) in project.sql("select transcript from job where not read"):
        path, status = Path(transcript), os.stat(transcript)
        text = _TIMESTAMP.sub(
            lambda found: (datetime.fromisoformat(found[0]) + shift).isoformat(), path.read_text()
        )
        path.write_bytes(text.encode())
        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def _add_siblings(launcher):
    """For an editable install, the release would have named the folder that holds `hooks` and the like."""
    packages = Path(handover.__file__).parents[1]
    if (packages / "hooks").is_dir():
        launcher.write_text(launcher.read_text().replace("extend([])", f"extend({[str(packages)]!r})"))
