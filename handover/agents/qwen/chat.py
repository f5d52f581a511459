"""Qwen Code's chat file."""

import os
import re
from collections.abc import Iterator

from handover import events
from handover.agents.base import Json, UnknownRecordError, number, table, text_of, whole
from handover.agents.reading import Call, CallReader, failure, said, writing
from handover.agents.todos import todo_list
from handover.events import Event

_INJECTED = re.compile(r"<(qwen:[\w-]+|system-reminder)>.*?</\1>", re.DOTALL)
_PLACE = {"session": "sessionId", "cwd": "cwd"}


class QwenReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        readers = {
            "user": self._user,
            "assistant": self._reply,
            "tool_result": self._result,
            "system": _system,
        }
        if record["type"] not in readers:
            raise UnknownRecordError
        for key, field in _PLACE.items():
            self.state[key] = self.state.get(key) or text_of(record.get(field))
        if branch := text_of(record.get("gitBranch")):
            self.state["branch"] = branch
        return readers[record["type"]](record, at)

    def _user(self, record: Json, at: float) -> Iterator[Event]:
        if record.get("provenance") == "real_user":
            typed = text_of(table(record.get("systemPayload")).get("displayText"))
            words = typed or _INJECTED.sub("", text_of(record["message"]["parts"]))
            yield from self.request(at, words, str(record["uuid"]))

    def _reply(self, record: Json, at: float) -> Iterator[Event]:
        parts = [part for part in record["message"]["parts"] if not part.get("thought")]
        calls = [part["functionCall"] for part in parts if "functionCall" in part]
        yield from said(at, text_of(parts), final=not calls)
        if tokens := whole(table(record.get("usageMetadata")).get("totalTokenCount")):
            yield events.Usage(at, tokens, model=text_of(record.get("model")))
        for call in calls:
            yield from self.begin(at, call["id"], _call(call["name"], table(call.get("args"))))

    def _result(self, record: Json, at: float) -> Iterator[Event]:
        result = record["toolCallResult"]
        shown, failed = table(result.get("resultDisplay")), result.get("status") != "success"
        exit, output = number(shown.get("exitCode")), text_of(shown.get("output"))
        yield from self.finish(at, self.take(result["callId"]), failed, exit, output)
        if "todos" in shown and not failed:
            yield todo_list(at, ((todo["content"], todo["status"]) for todo in shown["todos"]))


def _system(record: Json, at: float) -> Iterator[Event]:
    payload = table(record.get("systemPayload"))
    event = table(payload.get("uiEvent"))
    if history := payload.get("compressedHistory"):
        yield events.Compaction(at, text_of(history[0]["parts"]))
    # A failed call outside the turn does not cut it.
    elif event.get("event.name") == "qwen-code.api_error" and _is_of_a_turn(event, record):
        yield failure(at, text_of(event.get("error_message")))


def _is_of_a_turn(event: Json, record: Json) -> bool:
    return text_of(event.get("prompt_id")).startswith(f"{record['sessionId']}##")


def _call(tool: str, arguments: Json) -> Call:
    if tool == "run_shell_command":
        return Call(line=text_of(arguments.get("command")))
    if tool == "save_memory":
        folder = "" if arguments.get("scope") == "project" else os.environ.get("QWEN_HOME") or "~/.qwen"
        return writing(os.path.join(folder, "QWEN.md"), arguments)
    return (
        writing(text_of(arguments.get("file_path")), arguments) if tool in ("write_file", "edit") else Call()
    )
