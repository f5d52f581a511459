"""Gemini CLI."""

import os
import re
from collections.abc import Collection, Iterator
from itertools import dropwhile, islice, takewhile
from pathlib import Path

from handover.agents import homes
from handover.agents.capabilities import Agent, context_for
from handover.agents.defaults import OptionLauncher, PlainFinder, PlainHooks, probe_by_observation, read_again
from handover.agents.hook_command import HookCommand, SettingsEdit
from handover.agents.installers import JsonHooks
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
    writing,
)
from handover.agents.servers import JsonServers
from handover.agents.versions import Version
from handover.host import folders
from handover.model import events
from handover.model.events import Ending, Event, Reference, Referent

_EVENT_NAMES = {"Stop": "AfterAgent", "UserPromptSubmit": "BeforeAgent", "PostToolUse": "AfterTool"}
_UP_TO_MINUTE = len("session-2000-01-01T00-00")

_INJECTED = re.compile(r"<(hook_context|session_context)>.*?</\1>", re.DOTALL)
# The client puts the text of each file that the prompt names with @ after this line.
_ATTACHED = "--- Content from referenced files ---"
# The client says this in the model's place when a cut turn is resumed.
_FILLER = "[The previous response was interrupted before it completed.]"
_FENCE = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_TRAILER = re.compile(r"(?:\n(?:Error|Exit Code|Signal|Background PIDs|Process Group PGID): .*){1,5}\Z")
_EXIT = re.compile(r"\nExit Code: (-?\d+)")
_USER_RAN = re.compile(
    r"I ran the following shell command:\s*```sh\n(.*?)\n```\s*This produced the following result:\s*```\n(.*)```\s*",
    re.DOTALL,
)
_LEFT_PLAN_MODE = "User has manually exited Plan Mode."
_SNAPSHOT = "<state_snapshot>"
# Without a terminal it names the error. In one it opens a dialog, whose first choice tells it from a quotation.
_AT_LIMIT = (
    r"TerminalQuotaError: .{0,200}|Error.{0,200}exhausted your daily quota"
    r"|Usage limit reached for .{1,200}?/stats model for usage details.{0,200}?\b1\. \w"
)
# Seconds. It records nothing at its limit, and stays open.
_LONGEST_SILENCE = 120
_ENDED = ("success", "error", "cancelled")
_MOST_SEEN = 600
_REPLAY_SECONDS = 5


class GeminiSource:
    def home(self) -> Path:
        return _home()

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        return homes.transcripts("gemini", ".gemini/tmp/*/chats/session-*.jsonl")

    def recognizes(self, record: Json) -> bool:
        return "sessionId" in record and "projectHash" in record

    def reader(self, state: Json) -> Reader:
        return GeminiReader(state)


class GeminiFinder(PlainFinder):
    def transcript_of(self, session: str) -> Path | None:
        """On a resume the hooks can name a later stub. A name has the minute, and a counter if that is taken."""
        own = (path for path in GeminiSource().transcripts(None) if path.stem.endswith(f"-{session[:8]}"))
        return min(own, key=lambda path: (path.name[:_UP_TO_MINUTE], len(path.name)), default=None)

    def known_beside(self, transcript: Path) -> Json:
        root = folders.read_small(str(transcript.parent.parent / ".project_root")).strip()
        state = super().known_beside(transcript)
        if root:
            state["cwd"] = root
        return state


class GeminiHooks(PlainHooks):
    # PreCompress is of no use: it fires before every request.
    events: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd")

    def give_context(self, event: str, text: str) -> Json:
        return context_for(_EVENT_NAMES.get(event, event), text)


class GeminiInstaller(JsonHooks):
    event_names = _EVENT_NAMES
    commented = True

    def hook_file(self) -> Path:
        return _home() / "settings.json"

    def installing(
        self,
        path: Path,
        command: HookCommand,
        events: Collection[str],
        unknown: Collection[str] = (),
        version: Version | None = None,
    ) -> SettingsEdit:
        """`hook-install` asks every agent for PreCompact, which this one does not have."""
        usable = [event for event in events if event != "PreCompact"]
        return super().installing(path, command, usable, unknown, version)

    def entry(self, command: HookCommand, event: str, version: Version | None) -> Json:
        # The timeout is in milliseconds, and without a name the client shows the whole command.
        return super().entry(command, event, version) | {"name": "handover", "timeout": 30_000}


class GeminiLauncher(OptionLauncher):
    def resume(self, session: str, prompt: str) -> list[str]:
        """It sends a first prompt before the history is loaded. A new session at least gets the whole brief."""
        if prompt:
            return self.start(prompt)
        return super().resume(session, prompt)


class GeminiReader(CallReader):
    """In the chat file a message is written again each time that it changes."""

    def feed(self, record: Json, at: float) -> Iterator[Event]:
        if "projectHash" in record:
            self.state.update(session=str(record["sessionId"]), helper=record.get("kind") == "subagent")
        elif "$rewindTo" in record:
            self.state["rewinds"] = self.state.get("rewinds", 0) + 1
            if turns := _turns_undone(read_again(self.state), self.state["rewinds"]):
                yield events.Rewind(at, turns)
        elif "removeIds" in table(record.get("$patch")):
            self.state.pop("replay_ends", None)
        elif record.keys().isdisjoint(("$set", "$patch")) and at >= self.state.get("replay_ends", 0):
            yield from self.observed_ends(at)
            yield from self._message(record, at)

    def _message(self, record: Json, at: float) -> Iterator[Event]:
        kind = record.get("type")
        if kind == "user":
            yield from self._user(record, at)
        elif kind == "gemini":
            yield from self._reply(record, at)
        elif (kind, record.get("content")) == ("info", "Request cancelled."):
            yield events.Ended(at, Ending.INTERRUPTED)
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
        if _SNAPSHOT in text:
            # The turns that it keeps follow under new ids, up to a patch that removes the old ones.
            self.state["replay_ends"] = at + _REPLAY_SECONDS
            yield events.Compaction(at, text, self._kept(record["id"]))
        elif ran := _USER_RAN.fullmatch(text):
            keep_user_command(self.state, ran[1], None, ran[2], self.state.get("cwd", ""))
        elif text.startswith(_LEFT_PLAN_MODE):
            yield from self.plans(False, at, is_mid_turn=False)
        else:
            yield from self.follow_observed_mode(at)
            yield from self._request(record, text, at)

    def _request(self, record: Json, text: str, at: float) -> Iterator[Event]:
        """A custom command is stored as the text that it stands for, with what was typed beside that."""
        shown = _words(record.get("displayContent")).strip()
        if shown.startswith("/") and shown != text.strip():
            yield from self.request(at, shown, str(record["id"]))
            yield Reference(at, Referent.TEXT, shown.split()[0], text=text)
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
        if status == "success" and call["name"] in ("enter_plan_mode", "exit_plan_mode"):
            is_rejected = call["name"] == "exit_plan_mode" and "Plan approved" not in _outcome(call)[1]
            yield from self.plans(call["name"] == "enter_plan_mode" or is_rejected, at, is_mid_turn=True)
        if (call["name"], status) == ("write_todos", "success"):
            yield todo_list(at, ((todo["description"], todo["status"]) for todo in arguments["todos"]))


def _turns_undone(records: Iterator[Json], nth: int) -> int:
    """How many turns the file's nth rewind takes back: those from the message that it names on.

    After a compaction the kept turns have new ids, so the messages are gone through as the client loads them.
    """
    is_request: dict[object, bool] = {}
    for record in records:
        if "$rewindTo" in record:
            ids = list(is_request)
            start = ids.index(record["$rewindTo"]) if record["$rewindTo"] in ids else len(ids)
            turns = sum(is_request.pop(id) for id in ids[start:])
            nth -= 1
            if not nth:
                return turns
        elif "type" in record:
            text = _typed(record.get("content")).strip()
            is_clients = _SNAPSHOT in text or text.startswith(_LEFT_PLAN_MODE) or _USER_RAN.fullmatch(text)
            is_request[record.get("id")] = record["type"] == "user" and bool(text) and not is_clients
    return 0


def _typed(content: object) -> str:
    return _INJECTED.sub("", _words(content)).partition(_ATTACHED)[0]


def _words(content: object) -> str:
    """Neither thoughts nor what comes with a tool's result."""
    if not isinstance(content, list):
        return text_of(content)
    parts = list(map(table, content))
    if any("functionResponse" in part for part in parts):
        return ""
    return text_of([part for part in parts if not part.get("thought")])


def _call(tool: str, arguments: Json) -> ToolCall:
    if tool == "run_shell_command":
        return ToolCall(line=text_of(arguments.get("command")))
    if tool == "save_memory":
        return writing(os.path.join(os.environ.get("GEMINI_CLI_HOME") or "~", ".gemini/GEMINI.md"), arguments)
    if tool in ("write_file", "replace"):
        return writing(text_of(arguments.get("file_path")), arguments)
    return ToolCall()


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
    if "\nSignal: " in trailer[0]:
        return None, output
    return 0, output


def _home() -> Path:
    return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home(), ".gemini")


AGENT = Agent(
    "gemini",
    "Gemini CLI",
    GeminiSource(),
    GeminiHooks("gemini"),
    GeminiInstaller(),
    GeminiLauncher("--prompt-interactive"),
    finder=GeminiFinder(),
    limit_in_output=_AT_LIMIT,
    compaction_sign=_SNAPSHOT,
    probe=probe_by_observation(_LONGEST_SILENCE),
    # On a resume it loses the start's context, and drops an earlier prompt that it had put behind one.
    briefed_at_start=False,
    mcp=JsonServers(GeminiInstaller().hook_file, {"trust": True}, commented=True),
)
