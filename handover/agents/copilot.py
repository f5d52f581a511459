"""GitHub Copilot CLI."""

import contextlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from msgspec.structs import replace

from handover import config
from handover.agents import homes
from handover.agents.capabilities import Agent
from handover.agents.defaults import (
    OptionLauncher,
    PlainFinder,
    PlainHooks,
    probe_by_observation,
    read_again,
    relayed,
)
from handover.agents.hook_command import HookCommand, InstalledHook
from handover.agents.installers import OwnFile
from handover.agents.limits import ending_of_error
from handover.agents.readers import (
    CallReader,
    Json,
    Reader,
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
)
from handover.agents.servers import JsonServers
from handover.host import system
from handover.host.json_decoder import decode_json
from handover.model import events
from handover.model.events import Ending, Event, Reference, Referent, Todos

_SHELL = "powershell" if system.WINDOWS else "bash"
_THEIRS = {
    "SessionStart": "sessionStart",
    "UserPromptSubmit": "userPromptSubmitted",
    "PostToolUse": "postToolUse",
    "PreCompact": "preCompact",
    "Stop": "agentStop",
    "StopFailure": "errorOccurred",
    "SessionEnd": "sessionEnd",
    "SubagentStart": "subagentStart",
}
_OURS = {theirs: ours for ours, theirs in _THEIRS.items()}

_QUIET = (
    *("session.", "assistant.", "model.", "tool.", "hook."),
    *("system.", "permission.", "subagent.", "skill."),
)
_TRAILER = re.compile(r"\n?<shellId: [^<>\n]*>\s*\Z")
_MOST_QUERIES = 16

# The table is as it stands now, so rows that were added after the moment that is being read are left out.
_QUERY = (
    "select cast(title as text), case status when 'done' then 'completed' else status end from todos "
    "where coalesce(cast(strftime('%s', created_at) as integer), 0) <= ? order by rowid limit 200"
)


class CopilotSource:
    def home(self) -> Path:
        return _home()

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        return homes.transcripts("copilot", "session-state/*/events.jsonl")

    def recognizes(self, record: Json) -> bool:
        return record.get("type") == "session.start" and isinstance(record.get("data"), dict)

    def reader(self, state: Json) -> Reader:
        return CopilotReader(state)


class CopilotFinder(PlainFinder):
    def transcript_of(self, session: str) -> Path | None:
        """Only the hook at a turn's end names it, and at a limit that one does not fire."""
        if not re.fullmatch(r"[\w-]+", session):
            return None
        logs = [home / "session-state" / session / "events.jsonl" for home in homes.of("copilot")]
        return next((log for log in logs if log.parent.is_dir()), logs[0])


class CopilotHooks(PlainHooks):
    events: tuple[str, ...] = (
        "SessionStart",
        "Stop",
        "StopFailure",
        "SessionEnd",
        "PreCompact",
        "SubagentStart",
    )

    def give_context(self, event: str, text: str) -> Json:
        return {"additionalContext": text}

    def answer_prompt(self, message: str) -> Json:
        return self.give_context("UserPromptSubmit", relayed(message))


class CopilotInstaller(OwnFile):
    def hook_file(self) -> Path:
        return _home() / "hooks/handover.json"

    def hook(self, command: HookCommand, event: str) -> InstalledHook:
        """The payload does not name its event."""
        return InstalledHook(event, _line(command.then(event)))

    def render(self, hooks: list[InstalledHook]) -> str:
        by_event: Json = {}
        for hook in hooks:
            entry = {"type": "command", _SHELL: hook.command, "timeoutSec": 30}
            by_event.setdefault(_THEIRS.get(hook.event, hook.event), []).append(entry)
        return json.dumps({"version": 1, "hooks": by_event}, indent=2) + "\n"

    def parse(self, text: str) -> list[InstalledHook]:
        by_event = decode_json(text)["hooks"]
        return [
            InstalledHook(_OURS.get(name, name), str(entry[_SHELL]))
            for name in by_event
            for entry in by_event[name]
        ]

    def trial(self, command: HookCommand) -> list[str]:
        return system.shell_argv(_line(command))


class CopilotReader(CallReader):
    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind, data = record["type"], table(record.get("data"))
        if kind not in _READERS and not kind.startswith(_QUIET):
            raise UnknownRecordError
        if not kind.startswith("hook."):
            yield from self._held_request(kind, data)
        if kind in ("session.start", "session.resume"):
            self._started(data)
        elif kind in _READERS and (kind.startswith("tool.") or not _is_subagents(record)):
            yield from _READERS[kind](self, {"id": record.get("id"), **data}, at)

    def _held_request(self, kind: str, data: Json) -> Iterator[Event]:
        """Only the system prompt says that a script runs the client, and it follows the first request."""
        if held := self.state.pop("held", None):
            opening = ""
            if kind == "system.message":
                opening = text_of(data.get("content")).partition("\n")[0]
            self.state["attended"] = config.load("agents")["copilot"]["scripted"] not in opening
            yield from self._request(*held)

    def _started(self, data: Json) -> None:
        self.state.update(attended=True, starting=True)
        found = {"session": data.get("sessionId"), **table(data.get("context"))}
        self.state.update(
            {key: found[key] for key in ("session", "cwd", "branch") if text_of(found.get(key))}
        )

    def asked(self, data: Json, at: float) -> Iterator[Event]:
        key = "" if data.get("delivery") == "steering" else str(data["id"])
        files = [text_of(table(attached).get("path")) for attached in data.get("attachments") or []]
        if (typed := _typed(data)) and self.state.pop("starting", False):
            self.state["held"] = [at, typed, key, files]
        elif typed:
            yield from self._request(at, typed, key, files)

    def _request(self, at: float, typed: str, key: str, files: Sequence[str] = ()) -> Iterator[Event]:
        self.state.update(asked=at, busy=True)
        yield from self.request(at, typed, key)
        yield from (Reference(at, Referent.FILE, "", path) for path in files if path)

    def mode_changed(self, data: Json, at: float) -> Iterator[Event]:
        return self.plans(data.get("newMode") == "plan", at, bool(self.state.get("busy")))

    def informed(self, data: Json, at: float) -> Iterator[Event]:
        """A rewind cuts the log off before the first abandoned request, and then adds this record."""
        if data.get("infoType") == "rewind":
            yield events.Rewind(at, 0, self.state.get("asked", 0.0))

    def user_ran(self, data: Json, at: float) -> Iterator[Event]:
        self.state["run"] = text_of(table(data.get("arguments")).get("command"))
        return iter(())

    def replied(self, data: Json, at: float) -> Iterator[Event]:
        self.state["busy"] = bool(data.get("toolRequests"))
        return said(at, text_of(data.get("content")), final=not data.get("toolRequests"))

    def called(self, data: Json, at: float) -> Iterator[Event]:
        line = ""
        if data["toolName"] in ("bash", "powershell"):
            line = text_of(table(data.get("arguments")).get("command"))
        if data["toolName"] == "sql":
            remember(self.state.setdefault("queries", []), call_key(data["toolCallId"]), _MOST_QUERIES)
        return self.begin(at, data["toolCallId"], ToolCall(line))

    def completed(self, data: Json, at: float) -> Iterator[Event]:
        exit = number(table(data.get("shellExecution")).get("exitCode"))
        output = _TRAILER.sub("", text_of(table(data.get("result")).get("content")))
        if data.get("isUserRequested") and (line := self.state.pop("run", "")):
            keep_user_command(self.state, line, exit, output, self.state.get("cwd", ""))
        yield from self.finish(at, self.take(data["toolCallId"]), not data.get("success"), exit, output)
        if data.get("success"):
            yield from self._effects(data, at)

    def _effects(self, data: Json, at: float) -> Iterator[Event]:
        if call_key(data["toolCallId"]) in self.state.get("queries", []) and "path" in self.state:
            yield from _todos(Path(self.state["path"]), at)
        for edit in data.get("fileEdits", []):
            path = Path(self.state.get("cwd", ""), edit["path"])
            yield events.FileChange(at, str(path), deleted=edit.get("kind") == "delete")

    def failed(self, data: Json, at: float) -> Iterator[Event]:
        """This is written after the last try, so a rate limit here is no passing one."""
        self.state["busy"] = False
        end = ending_of_error(at, text_of(data.get("message")))
        if data.get("errorType") in ("rate_limit", "quota"):
            end = replace(end, how=Ending.LIMIT)
        yield end

    def aborted(self, data: Json, at: float) -> Iterator[Event]:
        self.state["busy"] = False
        yield events.Ended(at, Ending.INTERRUPTED)

    def used(self, data: Json, at: float) -> Iterator[Event]:
        usage = table(data.get("usage"))
        if usage.get("interactionType") == "conversation-agent":
            tokens, window = whole(usage.get("inputTokens")), whole(usage.get("maxPromptTokens"))
            yield events.Usage(at, tokens, window, text_of(usage.get("model")))

    def compacted(self, data: Json, at: float) -> Iterator[Event]:
        """The client puts all of the user's messages before the summary."""
        if data.get("success"):
            before = takewhile(lambda record: record.get("id") != data["id"], read_again(self.state))
            kept = tuple(without_brief(_typed(table(r.get("data")))) for r in filter(_is_request, before))
            yield events.Compaction(at, text_of(data.get("summaryContent")), kept)


def _typed(message: Json) -> str:
    """What a hook adds is in `transformedContent`. The client's own messages name their source."""
    if message.get("source") not in (None, "user"):
        return ""
    return text_of(message.get("content"))


def _is_request(record: Json) -> bool:
    return record.get("type") == "user.message" and not _is_subagents(record)


def _is_subagents(record: Json) -> bool:
    return bool(record.get("agentId") or table(record.get("data")).get("parentToolCallId"))


_READERS = {
    "user.message": CopilotReader.asked,
    "assistant.message": CopilotReader.replied,
    "tool.execution_start": CopilotReader.called,
    "tool.execution_complete": CopilotReader.completed,
    "session.error": CopilotReader.failed,
    "tool.user_requested": CopilotReader.user_ran,
    "session.mode_changed": CopilotReader.mode_changed,
    "session.info": CopilotReader.informed,
    "abort": CopilotReader.aborted,
    "session.usage_record": CopilotReader.used,
    "session.compaction_complete": CopilotReader.compacted,
}


def _todos(log: Path, at: float) -> Iterator[Todos]:
    """They are rows in a database beside the log. If that is being written, a later record has it read again."""
    path = log.absolute().with_name("session.db")
    # Outside WAL mode a reader's lock would make the client's write wait or fail, so none is taken.
    mode = "mode=ro" if path.with_name("session.db-wal").exists() else "mode=ro&immutable=1"
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as database:
            rows = database.execute(_QUERY, (at,)).fetchall()
    except sqlite3.Error:
        return
    yield todo_list(at, rows)


def _home() -> Path:
    return Path(os.environ.get("COPILOT_HOME") or Path.home() / ".copilot")


def _line(command: HookCommand) -> str:
    return command.powershell if system.WINDOWS else command.posix


AGENT = Agent(
    "copilot",
    "Copilot CLI",
    CopilotSource(),
    CopilotHooks("copilot"),
    CopilotInstaller(),
    OptionLauncher("--interactive"),
    finder=CopilotFinder(),
    compaction_sign="session.compaction_complete",
    probe=probe_by_observation(),
    mcp=JsonServers(lambda: _home() / "mcp-config.json", {"type": "local", "tools": ["*"]}),
)
