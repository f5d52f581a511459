"""Qwen Code."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from handover import config
from handover.agents import homes
from handover.agents.capabilities import Agent
from handover.agents.defaults import OptionLauncher, PlainHooks, probe_by_observation
from handover.agents.installers import JsonHooks
from handover.agents.limits import ending_of_error
from handover.agents.readers import (
    CallReader,
    Json,
    Reader,
    ToolCall,
    UnknownRecordError,
    call_key,
    number,
    remember,
    said,
    table,
    text_of,
    todo_list,
    whole,
    writing,
)
from handover.agents.servers import JsonServers
from handover.host import observed
from handover.model import events
from handover.model.events import Ending, Event

_INJECTED = re.compile(r"<(qwen:[\w-]+|system-reminder)>.*?</\1>", re.DOTALL)
# The client puts the text of each file that the prompt names with @ after this line.
_ATTACHED = "--- Content from referenced files ---"
_REWINDABLE = 200
# Seconds. It records no interruption.
_LONGEST_SILENCE = 600


class QwenSource:
    def home(self) -> Path:
        return Path(os.environ.get("QWEN_HOME") or Path.home() / ".qwen")

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        return homes.transcripts("qwen", "projects/*/chats/*.jsonl")

    def recognizes(self, record: Json) -> bool:
        message = record.get("message")
        has_parts = isinstance(message, dict) and "parts" in message
        return "sessionId" in record and (has_parts or "systemPayload" in record)

    def reader(self, state: Json) -> Reader:
        return QwenReader(state)


class QwenHooks(PlainHooks):
    # What SubagentStart prints reaches only a subagent whose own prompt has `${hook_context}`. The others get the
    # rules with the result of their first tool.
    events: tuple[str, ...] = (
        *("SessionStart", "Stop", "StopFailure", "SessionEnd", "PreCompact"),
        *("SubagentStart", "PostToolUse"),
    )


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
            "system": self._system,
        }
        if record["type"] not in readers:
            raise UnknownRecordError
        for key, field in (("session", "sessionId"), ("cwd", "cwd")):
            self.state[key] = self.state.get(key) or text_of(record.get(field))
        if branch := text_of(record.get("gitBranch")):
            self.state["branch"] = branch
        yield from self.observed_ends(at)
        if record["type"] != "system":  # A try has gone through, or a new turn begins.
            self.state.pop("error", None)
            self.state["has_ended"] = False
        yield from readers[record["type"]](record, at)

    def _user(self, record: Json, at: float) -> Iterator[Event]:
        if record.get("provenance") != "real_user":
            return
        typed = text_of(table(record.get("systemPayload")).get("displayText"))
        words = typed or _INJECTED.sub("", text_of(record["message"]["parts"])).partition(_ATTACHED)[0]
        if record.get("subtype") == "mid_turn_user_message":
            yield from self.request(at, words, "")
        elif words.strip():
            remember(self.state.setdefault("parents", []), call_key(record.get("parentUuid")), _REWINDABLE)
            yield from self.follow_observed_mode(at)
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
        tools = [table(part.get("functionResponse")).get("name") for part in record["message"]["parts"]]
        if not failed and "enter_plan_mode" in tools:
            yield from self.plans(True, at, is_mid_turn=True)
        elif not failed and "exit_plan_mode" in tools and not shown.get("rejected"):
            yield from self.plans(False, at, is_mid_turn=True)
        if "todos" in shown and not failed:
            yield todo_list(at, ((todo["content"], todo["status"]) for todo in shown["todos"]))

    def _system(self, record: Json, at: float) -> Iterator[Event]:
        payload = table(record.get("systemPayload"))
        event = table(payload.get("uiEvent"))
        # A failed call outside the turn does not cut it.
        is_of_a_turn = text_of(event.get("prompt_id")).startswith(f"{record['sessionId']}##")
        if record.get("subtype") == "rewind":
            yield from self._rewound(record.get("parentUuid"), at)
        elif history := payload.get("compressedHistory"):
            yield events.Compaction(at, text_of(history[0]["parts"]))
        elif event.get("event.name") == "qwen-code.api_error" and is_of_a_turn:
            yield from self._failed(text_of(event.get("error_message")), whole(event.get("status_code")), at)

    def _rewound(self, parent: object, at: float) -> Iterator[Event]:
        """The record hangs where the first abandoned request does, or nowhere if that was the session's first."""
        parents = self.state.get("parents", [])
        kept = len(parents) if parent else 0
        if call_key(parent) in parents:
            kept = parents.index(call_key(parent))
        if kept < len(parents):
            yield events.Rewind(at, len(parents) - kept)
            del parents[kept:]

    def _failed(self, error: str, status: int, at: float) -> Iterator[Event]:
        """Every try that fails is recorded, and after most the client tries again."""
        is_refused = 400 <= status < 500 and status != 429
        if is_refused or re.search(config.load("agents")["qwen"]["final"], error, re.IGNORECASE | re.DOTALL):
            self.state["has_ended"] = True
            yield ending_of_error(at, error)
        else:
            self.state["error"] = [ending_of_error(at, error).message, status]

    def gave_up(self, entry: Json) -> Iterator[Event]:
        message, status = self.state.pop("error", ("", 0))
        if self.state.get("has_ended") or not (message or entry[observed.GAVE_UP]):
            return
        self.state["has_ended"] = True
        end = ending_of_error(entry["at"], message)
        if status == 429 or entry[observed.GAVE_UP] == "limit":  # It has outlasted all of the client's tries.
            end = replace(end, how=Ending.LIMIT)
        yield end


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
    keeps_brief=False,
    probe=probe_by_observation(_LONGEST_SILENCE),
    mcp=JsonServers(QwenInstaller().hook_file, {"trust": True}, commented=True),
)
