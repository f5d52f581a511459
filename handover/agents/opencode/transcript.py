"""OpenCode's database, and for each session an index that stands in for a transcript.

The database also holds logins, so it is opened read-only and only the tables named here are read. Its rows
change in place. An index only grows: it lists the ids of the rows that are final, and none of their content.
"""

import contextlib
import json
import os
import re
import sqlite3
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from handover import config
from handover.agents.opencode import data_folder, index_folder
from handover.agents.readers import (
    CallReader,
    Json,
    ToolCall,
    UnknownRecordError,
    failure,
    number,
    said,
    table,
    text_of,
    todo_list,
    whole,
    without_brief,
    writing,
)
from handover.errors import HandoverError
from handover.host import files
from handover.host.json_decoder import decode_json
from handover.model import events
from handover.model.events import Ending, Event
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

# The client stores a prompt that was an argument of `run` in quotes.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_EXIT_LINE = re.compile(r"\n*Exited with code \d+\Z")
_QUIET = (
    *("idle", "synthetic", "system", "compaction", "shell", "skill"),
    *("agent-switched", "model-switched", "location-switched"),
)
# The requests from one message up to another, in each version.
_TAIL_1 = (
    "select id from message where session_id = (select session_id from message where id = ?2) "
    "and id >= ?1 and id < ?2 and json_extract(data, '$.role') = 'user' order by id"
)
_TAIL_2 = (
    "select json_extract(m.data, '$.text') from session_message m, session_message a, session_message z "
    "where a.id = ? and z.id = ? and m.session_id = z.session_id and m.type = 'user' "
    "and m.seq between a.seq and z.seq order by m.seq"
)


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


def _updated(session: str, table: str, folder: str) -> Path:
    messages, final = _VERSIONS[table]
    path, rows = (
        index_folder() / f"{session}.jsonl",
        [(id, max(whole(at), 0)) for id, at in query(final, session)],
    )
    records = [{"type": "opencode", "session": session, "cwd": folder}]
    records += [{"type": messages, "id": id, "timestamp": iso(at / 1000)} for id, at in rows]
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with files.locked(path.with_name("lock")):
        if _append_new(path, [json.dumps(record) + "\n" for record in records]) and rows:
            os.utime(path, (rows[-1][1] / 1000,) * 2)  # Sessions are ordered by this.
    return path


def note_wait(index: Path, until: float) -> None:
    """Only a provider's limit makes the client wait for long."""
    if until - time.time() > config.load("agents")["opencode"]["longest_backoff"]:
        # In whole seconds it could look older than the last reply, which would then lift the limit.
        record = {"type": "wait", "timestamp": datetime.now(UTC).isoformat(), "until": until}
        with files.locked(index.with_name("lock")):
            _append_new(index, [json.dumps(record) + "\n"])


def _append_new(path: Path, lines: list[str]) -> bool:
    with open(path, "a+", encoding="ascii", newline="") as file:
        file.seek(0)
        known = set(file)
        return file.write("".join(line for line in lines if line not in known)) > 0


# MERGED: The messages that an index names, in the forms of OpenCode 1 and 2.


class OpenCodeReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind = record["type"]
        if kind == "opencode":
            self.state.update(session=str(record["session"]), cwd=str(record["cwd"]))
        elif kind == "message":
            yield from self._of_version_1(record["id"], at)
        elif kind == "session_message":
            yield from self._of_version_2(record["id"], at)
        elif kind == "wait":
            yield events.Ended(at, Ending.LIMIT, resets=float(record["until"]))
        else:
            raise UnknownRecordError

    def _of_version_1(self, id: str, at: float) -> Iterator[Event]:
        for (data,) in query("select data from message where id = ?", id):
            message, parts = decode_json(data), _parts(id)
            if message["role"] == "user":
                text = _words(parts)
                yield from self._asked(_time(message, at), text, id, self._was_sent_by_run(text))
            elif message.get("summary") is True and not message.get("error"):
                yield events.Compaction(at, _words(parts), _kept_by_version_1(message["parentID"]))
            else:
                yield from self._reply(message, parts, _time(message, at))

    def _of_version_2(self, id: str, at: float) -> Iterator[Event]:
        for kind, data in query("select type, data from session_message where id = ?", id):
            message = decode_json(data)
            if kind == "user":
                yield from self._asked(
                    _time(message, at), text_of(message["text"]), id, _is_argument(message)
                )
            elif kind == "assistant":
                yield from self._reply(message, message["content"], _time(message, at))
            elif kind == "compaction" and message.get("summary"):
                yield events.Compaction(at, text_of(message["summary"]), _kept_by_version_2(id, message))
            elif kind not in _QUIET:
                raise UnknownRecordError

    def _was_sent_by_run(self, text: str) -> bool:
        """In a session that `opencode run` made, the model may not ask questions. A person can resume it."""
        if "attended" in self.state and not _QUOTED.fullmatch(text):
            return False
        rows = query("select permission from session where id = ?", self.state.get("session", ""))
        rules = [rule for (text,) in rows for rule in decode_json(text or "[]")]
        return {"permission": "question", "pattern": "*", "action": "deny"} in rules

    def _asked(self, at: float, text: str, id: str, is_scripted: bool) -> Iterator[Event]:
        if text:
            self.state["attended"] = not is_scripted
            yield from self.request(at, _unquoted(text), id)

    def _reply(self, message: Json, parts: list[Json], at: float) -> Iterator[Event]:
        yield from said(at, _words(parts), final=message.get("finish") == "stop")
        for part in parts:
            if part.get("type") == "tool":
                yield from self._tool(part.get("tool") or part["name"], part["state"], at)
        tokens = table(message.get("tokens"))
        if used := whole(tokens.get("input")) + whole(table(tokens.get("cache")).get("read")):
            yield events.Usage(at, used)
        if error := table(message.get("error")):
            yield _end(error, at)

    def _tool(self, name: str, state: Json, at: float) -> Iterator[Event]:
        given, failed = table(state.get("input")), state.get("status") != "completed"
        output = _EXIT_LINE.sub("", text_of(state.get("output", state.get("content"))))
        exit = number(table(state.get("metadata")).get("exit"))
        yield events.Working(at)
        yield from self.finish(at, _call(name, given), failed, exit, output)
        if name == "todowrite" and not failed:
            yield todo_list(at, ((todo["content"], todo["status"]) for todo in given["todos"]))


def _parts(message: str) -> list[Json]:
    return [
        decode_json(data)
        for (data,) in query("select data from part where message_id = ? order by id", message)
    ]


def _is_argument(message: Json) -> bool:
    """A person can use quotes too, but the terminal lists the agents that a prompt mentions, even if none."""
    return "agents" not in message and bool(_QUOTED.fullmatch(text_of(message["text"])))


def _kept_by_version_1(asking: str) -> tuple[str, ...]:
    """The requests that stay in the context beside a summary. The message that asked for it names the first."""
    starts = [part["tail_start_id"] for part in _parts(asking) if part.get("tail_start_id")]
    return tuple(
        without_brief(_words(_parts(id))) for start in starts for (id,) in query(_TAIL_1, start, asking)
    )


def _kept_by_version_2(id: str, compaction: Json) -> tuple[str, ...]:
    start = text_of(table(compaction.get("metadata")).get("keepID"))
    return tuple(without_brief(text_of(text)) for (text,) in query(_TAIL_2, start, id))


def _time(message: Json, otherwise: float) -> float:
    times = table(message.get("time"))
    return whole(times.get("completed", times.get("created"))) / 1000 or otherwise


def _words(parts: list[Json]) -> str:
    return text_of([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].replace('\\"', '"') if quoted else text


def _call(tool: str, given: Json) -> ToolCall:
    if tool in ("bash", "shell"):
        return ToolCall(line=text_of(given.get("command")))
    return (
        writing(text_of(given.get("filePath", given.get("path"))), given)
        if tool in ("write", "edit")
        else ToolCall()
    )


def _end(error: Json, at: float) -> events.Ended:
    if "abort" in text_of(error.get("name", error.get("type"))).lower():
        return events.Ended(at, Ending.INTERRUPTED)
    end = failure(at, text_of(table(error.get("data", error)).get("message")))
    if error.get("type") != "provider.quota":
        return end
    wait = whole(error.get("retryAfterMs")) / 1000
    is_reset = wait > config.load("agents")["opencode"]["longest_backoff"]
    return replace(end, how=Ending.LIMIT, resets=at + wait if is_reset else 0.0)
