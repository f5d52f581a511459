"""The messages that an index names, in the forms of OpenCode 1 and 2."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from handover import events
from handover.agents.base import Json, UnknownRecordError, number, table, text_of, whole
from handover.agents.opencode.database import query
from handover.agents.reading import Call, CallReader, failure, said
from handover.agents.todos import todo_list
from handover.events import Ending, Event

# Version 1 stores a prompt that was an argument of `run` in quotes.
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
_EXIT_LINE = re.compile(r"\n*Exited with code \d+\Z")


class OpenCodeReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind = record["type"]
        if kind == "opencode":
            self.state.update(session=str(record["session"]), cwd=str(record["cwd"]))
        elif kind == "message":
            yield from self._of_version_1(record["id"], at)
        elif kind == "session_message":
            yield from self._of_version_2(record["id"], at)
        else:
            raise UnknownRecordError

    def _of_version_1(self, id: str, at: float) -> Iterator[Event]:
        for (data,) in query("select data from message where id = ?", id):
            message, parts = json.loads(data), _parts(id)
            if message["role"] == "user":
                yield from self.request(_time(message, at), _unquoted(_words(parts)), id)
            elif message.get("summary") is True and not message.get("error"):
                yield events.Compaction(at, _words(parts))
            else:
                yield from self._reply(message, parts, _time(message, at))

    def _of_version_2(self, id: str, at: float) -> Iterator[Event]:
        for kind, data in query("select type, data from session_message where id = ?", id):
            message = json.loads(data)
            if kind == "user":
                yield from self.request(_time(message, at), _unquoted(text_of(message["text"])), id)
            elif kind == "assistant":
                yield from self._reply(message, message["content"], _time(message, at))
            elif kind == "compaction" and message.get("summary"):
                yield events.Compaction(at, text_of(message["summary"]))
            elif kind not in ("idle", "synthetic", "system", "compaction"):
                raise UnknownRecordError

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
        json.loads(data)
        for (data,) in query("select data from part where message_id = ? order by id", message)
    ]


def _time(message: Json, otherwise: float) -> float:
    times = table(message.get("time"))
    return whole(times.get("completed", times.get("created"))) / 1000 or otherwise


def _words(parts: list[Json]) -> str:
    return text_of([part for part in parts if part.get("type") == "text" and not part.get("synthetic")])


def _unquoted(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    return quoted[1].replace('\\"', '"') if quoted else text


def _call(tool: str, given: Json) -> Call:
    if tool in ("bash", "shell"):
        return Call(line=text_of(given.get("command")))
    return (
        Call(path=text_of(given.get("filePath", given.get("path")))) if tool in ("write", "edit") else Call()
    )


def _end(error: Json, at: float) -> events.Ended:
    if "abort" in text_of(error.get("name", error.get("type"))).lower():
        return events.Ended(at, Ending.INTERRUPTED)
    end = failure(at, text_of(table(error.get("data", error)).get("message")))
    return replace(end, how=Ending.LIMIT) if error.get("type") == "provider.quota" else end
