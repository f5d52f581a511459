"""Qwen Code."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from handover.agents.capabilities import Agent
from handover.agents.defaults import OptionLauncher, PlainHooks
from handover.agents.installers import JsonHooks
from handover.agents.limits import ending_of_error
from handover.agents.readers import (
    CallReader,
    Json,
    Reader,
    ToolCall,
    UnknownRecordError,
    number,
    said,
    table,
    text_of,
    todo_list,
    whole,
    writing,
)
from handover.agents.servers import JsonServers
from handover.model import events
from handover.model.events import Event

_INJECTED = re.compile(r"<(qwen:[\w-]+|system-reminder)>.*?</\1>", re.DOTALL)


class QwenSource:
    def home(self) -> Path:
        return Path(os.environ.get("QWEN_HOME") or Path.home() / ".qwen")

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        return self.home().glob("projects/*/chats/*.jsonl")

    def recognizes(self, record: Json) -> bool:
        message = record.get("message")
        has_parts = isinstance(message, dict) and "parts" in message
        return "sessionId" in record and (has_parts or "systemPayload" in record)

    def reader(self, state: Json) -> Reader:
        return QwenReader(state)


class QwenHooks(PlainHooks):
    events: tuple[str, ...] = ("SessionStart", "Stop", "StopFailure", "SessionEnd", "PreCompact")


class QwenInstaller(JsonHooks):
    commented = True

    def hook_file(self) -> Path:
        return QwenSource().home() / "settings.json"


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
        for key, field in (("session", "sessionId"), ("cwd", "cwd")):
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
        yield ending_of_error(at, text_of(event.get("error_message")))


def _is_of_a_turn(event: Json, record: Json) -> bool:
    return text_of(event.get("prompt_id")).startswith(f"{record['sessionId']}##")


def _call(tool: str, arguments: Json) -> ToolCall:
    if tool == "run_shell_command":
        return ToolCall(line=text_of(arguments.get("command")))
    if tool == "save_memory" and arguments.get("scope") == "project":
        return writing("QWEN.md", arguments)
    if tool == "save_memory":
        return writing(os.path.join(os.environ.get("QWEN_HOME") or "~/.qwen", "QWEN.md"), arguments)
    if tool in ("write_file", "edit"):
        return writing(text_of(arguments.get("file_path")), arguments)
    return ToolCall()


AGENT = Agent(
    "qwen",
    "Qwen Code",
    QwenSource(),
    QwenHooks("qwen"),
    QwenInstaller(),
    OptionLauncher("--prompt-interactive"),
    mcp=JsonServers(QwenInstaller().hook_file, {"trust": True}, commented=True),
)
