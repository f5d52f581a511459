"""OpenCode's database, and for each session an index that stands in for a transcript.

The database also holds logins, so it is opened read-only and only the tables named here are read. Its rows
change in place. An index only grows: it lists the ids of the rows that are final, and none of their content.
"""

import contextlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from handover import config
from handover.agents.readers import whole
from handover.errors import HandoverError
from handover.host import files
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


def query(sql: str, *values: str) -> list[Any]:
    """A database or a table that is not there has no rows."""
    path = data_folder() / "opencode.db"
    if not path.is_file():
        return []
    try:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            return database.execute(sql, values).fetchall()
    except sqlite3.Error as error:
        if "no such table" in str(error):
            return []
        raise HandoverError(f"{path} cannot be read ({error}).") from None


def indexes(root: Path | None = None, session: str = "") -> Iterator[Path]:
    """Bring the indexes up to date: of one session, of those under `root`, or of all. Subagents have none.

    The latest session comes first.
    """
    found = {
        id: (changed, table, folder)
        for table in _VERSIONS
        for id, folder, changed in query(
            f"select id, directory, time_updated from {table} where parent_id is null and ? in ('', id)",
            session,
        )
    }
    for id, (_, table_name, folder) in sorted(found.items(), key=lambda entry: entry[1], reverse=True):
        if id.isidentifier() and (root is None or Path(folder).is_relative_to(root)):
            yield _updated(id, table_name, folder)


def note_wait(index: Path, until: float) -> None:
    """Only a provider's limit makes the client wait for long."""
    if until - time.time() > config.load("agents")["opencode"]["longest_backoff"]:
        # In whole seconds it could look older than the last reply, which would then lift the limit.
        record = {"type": "wait", "timestamp": datetime.now(UTC).isoformat(), "until": until}
        with files.locked(index.with_name("lock")):
            _append_new(index, [json.dumps(record) + "\n"])


def _updated(session: str, table: str, folder: str) -> Path:
    messages, final = _VERSIONS[table]
    path = index_folder() / f"{session}.jsonl"
    rows = [(id, max(whole(at), 0)) for id, at in query(final, session)]
    records = [{"type": "opencode", "session": session, "cwd": folder}]
    records += [{"type": messages, "id": id, "timestamp": iso(at / 1000)} for id, at in rows]
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with files.locked(path.with_name("lock")):
        if _append_new(path, [json.dumps(record) + "\n" for record in records]) and rows:
            os.utime(path, (rows[-1][1] / 1000,) * 2)  # Sessions are ordered by this.
    return path


def _append_new(path: Path, lines: list[str]) -> bool:
    with open(path, "a+", encoding="ascii", newline="") as file:
        file.seek(0)
        known = set(file)
        return file.write("".join(line for line in lines if line not in known)) > 0
