"""Gemini CLI's chat file, in which a message is written again each time that it changes."""

import os
import re
from collections.abc import Iterator
from itertools import dropwhile, islice, takewhile

from handover import events
from handover.agents.base import Json, UnknownRecordError, call_key, number, remember, table, text_of, whole
from handover.agents.plain import read_again
from handover.agents.reading import Call, CallReader, said, writing
from handover.agents.todos import todo_list
from handover.events import Event

_INJECTED = re.compile(r"<(hook_context|session_context)>.*?</\1>", re.DOTALL)
# The client puts the text of each file that the prompt names with @ after this line.
_ATTACHED = "--- Content from referenced files ---"
# The client says this in the model's place when a cut turn is resumed.
_FILLER = "[The previous response was interrupted before it completed.]"
_FENCE = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_TRAILER = re.compile(r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*){1,5}\Z")
_EXIT = re.compile(r"\nExit Code: (-?\d+)")
_ENDED = ("success", "error", "cancelled")
_MOST_SEEN = 600
_REPLAY_SECONDS = 5


class GeminiReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        if "projectHash" in record:
            self.state.update(session=str(record["sessionId"]), helper=record.get("kind") == "subagent")
        elif "removeIds" in table(record.get("$patch")):
            self.state.pop("replay_ends", None)
        elif record.keys().isdisjoint(("$set", "$patch")) and at >= self.state.get("replay_ends", 0):
            yield from self._message(record, at)

    def _message(self, record: Json, at: float) -> Iterator[Event]:
        kind = record.get("type")
        if kind == "user":
            yield from self._user(record, at)
        elif kind == "gemini":
            yield from self._reply(record, at)
        elif kind not in ("info", "warning", "error"):
            raise UnknownRecordError

    def _is_new(self, what: str, id: object) -> bool:
        seen, key = self.state.setdefault("seen", []), call_key((what, id))
        if key in seen:
            return False
        remember(seen, key, _MOST_SEEN)
        return True

    def _user(self, record: Json, at: float) -> Iterator[Event]:
        text = _typed(record["content"])
        if not (text and self._is_new("request", record["id"])):
            return
        if "<state_snapshot>" in text:
            # The turns that it keeps follow under new ids, up to a patch that removes the old ones.
            self.state["replay_ends"] = at + _REPLAY_SECONDS
            yield events.Compaction(at, text, self._kept(record["id"]))
        else:
            yield from self.request(at, text, str(record["id"]))

    def _kept(self, summary: object) -> tuple[str, ...]:
        rest = dropwhile(lambda record: record.get("id") != summary, read_again(self.state))
        replayed = takewhile(lambda record: "$patch" not in record, islice(rest, 1, None))
        return tuple(_typed(record.get("content")) for record in replayed if record.get("type") == "user")

    def _reply(self, record: Json, at: float) -> Iterator[Event]:
        text, calls = _words(record.get("content")), record.get("toolCalls", [])
        if text not in ("", _FILLER) and self._is_new("reply", record["id"]):
            yield from said(at, text, final=not calls)
        tokens = whole(table(record.get("tokens")).get("total"))
        if tokens and self._is_new("usage", record["id"]):
            yield events.Usage(at, tokens, model=text_of(record.get("model")))
        for call in calls:
            yield from self._tool(call, at)

    def _tool(self, call: Json, at: float) -> Iterator[Event]:
        id, arguments, status = call["id"], table(call.get("args")), call.get("status")
        if self._is_new("call", id):
            yield from self.begin(at, id, _call(call["name"], arguments))
        if status not in _ENDED or not self._is_new("result", id):
            return
        yield from self.finish(at, self.take(id), status != "success", *_outcome(call))
        if (call["name"], status) == ("write_todos", "success"):
            yield todo_list(at, ((todo["description"], todo["status"]) for todo in arguments["todos"]))


def _typed(content: object) -> str:
    return _INJECTED.sub("", _words(content)).partition(_ATTACHED)[0]


def _words(content: object) -> str:
    """Neither thoughts nor what comes with a tool's result."""
    if not isinstance(content, list):
        return text_of(content)
    parts = list(map(table, content))
    is_result = any("functionResponse" in part for part in parts)
    return "" if is_result else text_of([part for part in parts if not part.get("thought")])


def _call(tool: str, arguments: Json) -> Call:
    if tool == "run_shell_command":
        return Call(line=text_of(arguments.get("command")))
    if tool == "save_memory":
        return writing(os.path.join(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini/GEMINI.md"), arguments)
    return (
        writing(text_of(arguments.get("file_path")), arguments)
        if tool in ("write_file", "replace")
        else Call()
    )


def _outcome(call: Json) -> tuple[int | None, str]:
    """A command that failed is a "success" too. Only lines after its output tell, and exit code 0 has none."""
    first = table(next(iter(call.get("result") or []), None))
    response = table(table(first.get("functionResponse")).get("response"))
    text = _FENCE.sub("", text_of(response.get("output")))
    trailer = _TRAILER.search(text)
    if trailer is None or not text.startswith("Output: "):
        return None, text
    output = text[: trailer.start()].removeprefix("Output: ")
    if codes := _EXIT.findall(trailer[0]):
        return number(codes[-1]), output
    return None if "\nSignal: " in trailer[0] else 0, output
