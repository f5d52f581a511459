"""The messages that an index names, in the forms of OpenCode 1 and 2, as events."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from msgspec.structs import replace

from handover.agents.limits import ending_of_error, is_long_wait
from handover.agents.opencode.database import default_file, query
from handover.agents.readers import (
    CallReader,
    Json,
    ToolCall,
    UnknownRecordError,
    call_key,
    keep_user_command,
    number,
    remember,
    said,
    table,
    text_of,
    todo_list,
    whole,
    without_brief,
    writing,
)
from handover.host.json_decoder import decode_json
from handover.model import events
from handover.model.events import Ending, Event, Reference, Referent

# The client stores a prompt that was an argument of `run` in quotes.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_EXIT_LINE = re.compile(r"\n*Exited with code \d+\Z")
_USER_RAN = "The following tool was executed by the user"
_REWINDABLE = 200
_QUIET = (
    *("idle", "synthetic", "system", "compaction", "skill"),
    *("model-switched", "location-switched"),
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


class OpenCodeReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind = record["type"]
        if kind == "opencode":
            self.state.update(session=str(record["session"]), cwd=str(record["cwd"]))
            self.state["database"] = text_of(record.get("database"))
        elif kind == "message":
            yield from self._of_version_1(record, at)
        elif kind == "session_message":
            yield from self._of_version_2(record, at)
        elif kind == "undo":
            asked, undone = self.state.get("asked", []), set(map(call_key, record["ids"]))
            self.state["asked"] = [key for key in asked if key not in undone]
            if turns := len(asked) - len(self.state["asked"]):
                yield events.Rewind(at, turns)
        elif kind == "wait":
            yield events.Ended(at, Ending.LIMIT, resets=float(record["until"]))
        else:
            raise UnknownRecordError

    def _query(self, sql: str, *values: str) -> list[Any]:
        return query(Path(self.state.get("database") or default_file()), sql, *values)

    def _of_version_1(self, line: Json, at: float) -> Iterator[Event]:
        for (data,) in self._query("select data from message where id = ?", line["id"]):
            message, parts = decode_json(data), self._parts(line["id"])
            at, text = _time(message, at), _words(parts)
            if message["role"] == "user":
                self.state["user_ran"] = not text and text_of(parts).startswith(_USER_RAN)
                yield from self.plans(message.get("agent") == "plan", at, is_mid_turn=False)
                files = [part.get("url") for part in parts if part.get("type") == "file"]
                yield from self._asked(line, at, text, files, self._was_sent_by_run(text))
            elif self.state.pop("user_ran", False):
                for state in (table(part.get("state")) for part in parts if part.get("type") == "tool"):
                    self._user_ran(table(state.get("input")) | table(state.get("metadata")))
            elif message.get("summary") is True and not message.get("error"):
                yield events.Compaction(at, text, self._kept_by_version_1(message["parentID"]))
            else:
                yield from self._reply(message, parts, at)

    def _of_version_2(self, line: Json, at: float) -> Iterator[Event]:
        for kind, data in self._query("select type, data from session_message where id = ?", line["id"]):
            message = decode_json(data)
            if kind == "user":
                files = [
                    table(table(file).get("source", file)).get("uri") for file in message.get("files") or []
                ]
                text = text_of(message["text"])
                yield from self._asked(line, _time(message, at), text, files, _is_argument(message))
            elif kind == "assistant":
                yield from self.plans(message.get("agent") == "plan", at, is_mid_turn=True)
                yield from self._reply(message, message["content"], _time(message, at))
            elif kind == "agent-switched":
                yield from self.plans(message.get("agent") == "plan", at, is_mid_turn=False)
            elif kind == "shell":
                self._user_ran(message | table(message.get("output")))
            elif kind == "compaction" and message.get("summary"):
                start = text_of(table(message.get("metadata")).get("keepID"))
                kept = (without_brief(text_of(text)) for (text,) in self._query(_TAIL_2, start, line["id"]))
                yield events.Compaction(at, text_of(message["summary"]), tuple(kept))
            elif kind not in _QUIET:
                raise UnknownRecordError

    def _was_sent_by_run(self, text: str) -> bool:
        """In a session that `opencode run` made, the model may not ask questions. A person can resume it."""
        if "attended" in self.state and not _QUOTED.fullmatch(text):
            return False
        rows = self._query("select permission from session where id = ?", self.state.get("session", ""))
        rules = [rule for (text,) in rows for rule in decode_json(text or "[]")]
        return {"permission": "question", "pattern": "*", "action": "deny"} in rules

    def _asked(
        self, line: Json, at: float, text: str, files: list[object], is_scripted: bool
    ) -> Iterator[Event]:
        if not text:
            return
        self.state["attended"] = not is_scripted
        remember(self.state.setdefault("asked", []), call_key(line["id"]), _REWINDABLE)
        key = line["id"]
        if line.get("redone"):  # Under its first key it would be taken for the turn that was abandoned.
            key += f"-{line['redone']}"
        yield from self.request(at, _unquoted(text), key)
        for address in map(text_of, files):
            if address.startswith("file://"):
                yield Reference(
                    at, Referent.FILE, "", unquote(address.removeprefix("file://").partition("?")[0])
                )

    def _user_ran(self, fields: Json) -> None:
        if line := text_of(fields.get("command")):
            exit, output = number(fields.get("exit")), text_of(fields.get("output"))
            keep_user_command(self.state, line, exit, output, self.state.get("cwd", ""))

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

    def _parts(self, message: str) -> list[Json]:
        rows = self._query("select data from part where message_id = ? order by id", message)
        return [decode_json(data) for (data,) in rows]

    def _kept_by_version_1(self, asking: str) -> tuple[str, ...]:
        """The requests that stay in the context beside a summary. The message that asked for it names the first."""
        starts = [part["tail_start_id"] for part in self._parts(asking) if part.get("tail_start_id")]
        ids = [id for start in starts for (id,) in self._query(_TAIL_1, start, asking)]
        return tuple(without_brief(_words(self._parts(id))) for id in ids)


def _is_argument(message: Json) -> bool:
    """A person can use quotes too, but the terminal lists the agents that a prompt mentions, even if none."""
    return "agents" not in message and bool(_QUOTED.fullmatch(text_of(message["text"])))


def _time(message: Json, otherwise: float) -> float:
    times = table(message.get("time"))
    return whole(times.get("completed", times.get("created"))) / 1000 or otherwise


def _words(parts: list[Json]) -> str:
    return text_of([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])


def _unquoted(text: str) -> str:
    if quoted := _QUOTED.fullmatch(text):
        return quoted[1].replace('\\"', '"')
    return text


def _call(tool: str, given: Json) -> ToolCall:
    if tool in ("bash", "shell"):
        return ToolCall(line=text_of(given.get("command")))
    if tool in ("write", "edit"):
        return writing(text_of(given.get("filePath", given.get("path"))), given)
    return ToolCall()


def _end(error: Json, at: float) -> events.Ended:
    if "abort" in text_of(error.get("name", error.get("type"))).lower():
        return events.Ended(at, Ending.INTERRUPTED)
    end = ending_of_error(at, text_of(table(error.get("data", error)).get("message")))
    if error.get("type") != "provider.quota":
        return end
    wait = whole(error.get("retryAfterMs")) / 1000
    if is_long_wait(wait):
        end = replace(end, resets=at + wait)
    return replace(end, how=Ending.LIMIT)
