"""OpenCode's database, and for each session an index that stands in for a transcript.

The database also holds logins, so it is opened read-only and only the tables named here are read. Its rows
change in place. An index only grows: it lists the ids of the rows that are final, and none of their content.
Where the user has undone some of them, it gets a line that says which.
"""

import contextlib
import json
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from handover.agents.limits import is_long_wait
from handover.agents.readers import Json, table, text_of, whole
from handover.errors import HandoverError
from handover.host import files
from handover.host.json_decoder import decode_json
from handover.text import iso

_COMPLETED = "json_extract(data, '$.time.completed')"
# For the table of sessions in each version: that of its messages, and the query for the final ones.
_VERSIONS = {
    "session": (
        "message",
        f"select id, coalesce({_COMPLETED}, time_created) from message where session_id = ? "
        f"and ({_COMPLETED} or json_extract(data, '$.role') = 'user') order by time_created, id",
    ),
    "session_v2": (
        "session_message",
        f"select id, coalesce({_COMPLETED}, time_created) from session_message where session_id = ? "
        f"and ({_COMPLETED} or type != 'assistant') "
        "and coalesce(json_extract(data, '$.status'), '') != 'running' order by seq",
    ),
}


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")


def index_folder() -> Path:
    return data_folder() / "handover-index"


def default_file() -> Path:
    return data_folder() / "opencode.db"


def query(database: Path, sql: str, *values: str) -> list[Any]:
    """A database, a table or a column that is not there has no rows."""
    if not database.is_file():
        return []
    try:
        with contextlib.closing(
            sqlite3.connect(f"{database.absolute().as_uri()}?mode=ro", uri=True)
        ) as opened:
            return opened.execute(sql, values).fetchall()
    except sqlite3.Error as error:
        if str(error).startswith(("no such table", "no such column: revert")):
            return []
        raise HandoverError(f"{database} cannot be read ({error}).") from None


def indexes(root: Path | None = None, session: str = "") -> Iterator[Path]:
    """Bring the indexes up to date: of one session, of those under `root`, or of all. Subagents have none.

    The latest session comes first.
    """
    databases = [default_file(), data_folder() / os.environ.get("OPENCODE_DB", default_file().name)]
    if session.isidentifier():  # This process need not have the variable that the session had.
        databases += [Path(line["database"]) for line in _lines(_index_of(session))[:1] if "database" in line]
    found = {}
    for database in dict.fromkeys(databases):
        for sessions in _VERSIONS:
            sql = f"select id, directory, time_updated from {sessions} where parent_id is null and ? in ('', id)"
            for id, folder, changed in query(database, sql, session):
                found[id] = (changed, sessions, folder, database)
    for id, (_, sessions, folder, database) in sorted(
        found.items(), key=lambda entry: entry[1], reverse=True
    ):
        if id.isidentifier() and (root is None or Path(folder).is_relative_to(root)):
            yield _updated(database, sessions, id, folder)


def note_wait(index: Path, until: float) -> None:
    """Only a provider's limit makes the client wait for long."""
    if is_long_wait(until - time.time()):
        with files.locked(index.with_name("lock")):
            _append(index, [{"type": "wait", "timestamp": _now(), "until": until}])


def _updated(database: Path, sessions: str, session: str, folder: str) -> Path:
    messages, final = _VERSIONS[sessions]
    path = _index_of(session)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(path.with_name("lock")):
        times = {id: max(whole(at), 0) / 1000 for id, at in query(database, final, session)}
        # Undone rows stay until the next prompt, so that they can be redone.
        for (revert,) in query(database, f"select revert from {sessions} where id = ?", session):
            first_undone = text_of(table(decode_json(revert or "{}")).get("messageID"))
            times = dict(takewhile(lambda row: row[0] != first_undone, times.items()))  # noqa: B023
        known = _lines(path)
        added = _changes(known, messages, times)
        head = {"type": "opencode", "session": session, "cwd": folder}
        if database != default_file():
            head["database"] = str(database)
        if head not in known:
            added.insert(0, head)
        written = files.written(path)
        if added:
            _append(path, added)
        # Sessions are ordered by this time. Turns are too, so it never goes back.
        if added and added[-1]["type"] == messages:
            os.utime(path, (max(written, times[added[-1]["id"]]),) * 2)
    return path


def _changes(known: list[Json], messages: str, times: dict[str, float]) -> list[Json]:
    """The lines that bring an index to these messages, each of which has its time."""
    listed: dict[str, None] = {}
    undone: Counter[str] = Counter()
    for line in known:
        if line.get("type") == messages:
            listed[line["id"]] = None
        for id in line.get("ids", ()):
            listed.pop(id, None)
            undone[id] += 1
    added: list[Json] = []
    if gone := list(takewhile(lambda id: id not in times, reversed(listed))):
        added.append({"type": "undo", "timestamp": _now(), "ids": gone})
    for id, at in times.items():
        if id not in listed:
            added.append({"type": messages, "id": id, "timestamp": iso(at), "redone": undone[id]})
    return added


def _index_of(session: str) -> Path:
    return index_folder() / f"{session}.jsonl"


def _lines(index: Path) -> list[Json]:
    found = []
    with contextlib.suppress(FileNotFoundError):
        for line in index.read_bytes().splitlines():
            with contextlib.suppress(ValueError):
                found.append(table(decode_json(line)))
    return found


def _append(index: Path, lines: list[Json]) -> None:
    with open(index, "a", encoding="ascii", newline="") as file:
        file.write("".join(json.dumps(line) + "\n" for line in lines))


def _now() -> str:
    """In whole seconds a limit could look older than the last reply, which would then lift it."""
    return datetime.now(UTC).isoformat()
