"""pi."""

import contextlib
import os
import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from pathlib import Path

from handover.agents import homes
from handover.agents.capabilities import Agent, prompt_argument
from handover.agents.defaults import PlainFinder, PlainHooks, probe_by_observation, read_again
from handover.agents.installers import JsExtension
from handover.agents.limits import ending_of_error, reset_in_headers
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
    whole,
    without_brief,
    writing,
)
from handover.errors import HandoverError
from handover.host import files
from handover.host.json_decoder import decode_json
from handover.model import events
from handover.model.events import Ending, Event, Reference, Referent

_QUIET = (
    *("model_change", "thinking_level_change", "custom", "custom_message"),
    *("label", "session_info", "branch_summary", "usage", "context_edit"),
)
_EXIT = re.compile(r"Command exited with code (\d+)\s*\Z")
_SKILL = re.compile(r'<skill name="([^"]+)" location="([^"]+)">\n(.*?)\n</skill>(.*)', re.DOTALL)
# What the client puts before the prompt for each argument with @.
_FILE = re.compile(r'<file name="([^"]+)">.*?</file>\n?', re.DOTALL)
_MOST_ENTRIES = 500


class PiSource:
    def home(self) -> Path:
        return Path(os.path.expanduser(os.environ.get("PI_CODING_AGENT_DIR") or Path.home() / ".pi/agent"))

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        yield from homes.transcripts("pi", "sessions/*/*.jsonl")
        named = {os.environ.get("PI_CODING_AGENT_SESSION_DIR", "")}
        for settings in (self.home() / "settings.json", Path(root or "", ".pi/settings.json")):
            with contextlib.suppress(OSError, ValueError, RecursionError, HandoverError):
                named.add(text_of(table(decode_json(files.read_text(settings))).get("sessionDir")))
        for folder in filter(None, named):  # It holds the sessions of all projects side by side.
            yield from Path(root or "", os.path.expanduser(folder)).absolute().glob("*.jsonl")

    def recognizes(self, record: Json) -> bool:
        return record.get("type") == "session" and {"version", "id", "cwd"} <= record.keys()

    def reader(self, state: Json) -> Reader:
        return PiReader(state)


class PiHooks(PlainHooks):
    events: tuple[str, ...] = ("SessionStart", "Stop", "SessionEnd", "PreCompact")


class PiInstaller(JsExtension):
    script = Path(__file__).with_name("extension.js")

    def hook_file(self) -> Path:
        return PiSource().home() / "extensions/handover.js"


class PiLauncher:
    def start(self, prompt: str) -> list[str]:
        # Even after `--`, pi takes an argument that starts with @ for a file.
        if prompt.startswith("@"):
            prompt = f" {prompt}"
        return prompt_argument(prompt)

    def resume(self, session: str, prompt: str) -> list[str]:
        return ["--session", session, *self.start(prompt)]

    def unattended(self, flags: list[str], session: str, prompt: str) -> list[str]:
        if session:
            return [*flags, "-p", *self.resume(session, prompt)]
        return [*flags, "-p", *self.start(prompt)]

    def within_reach(self, program: str) -> list[str]:
        return []


class PiReader(CallReader):
    """The session file is a tree of entries, each of which names its parent."""

    def feed(self, record: Json, at: float) -> Iterator[Event]:
        kind = record["type"]
        if kind == "session":
            self.state.update(session=str(record["id"]), cwd=str(record["cwd"]))
            return
        yield from self._follow(record, at)
        if kind == "message":
            yield from self._message(record, at)
        elif kind == "compaction":
            yield events.Compaction(at, text_of(record["summary"]), self._kept(record))
        elif (kind, record.get("customType")) == ("custom", "handover"):
            self.state["attended"] = record["data"]["attended"] is not False
        elif (kind, record.get("customType")) == ("custom", "handover-headers"):
            self.state["resets"] = reset_in_headers(table(record["data"]), at)
        elif kind not in _QUIET:
            raise UnknownRecordError

    def _kept(self, compaction: Json) -> tuple[str, ...]:
        """The requests among the latest entries, which stay in the context as they are."""
        before = takewhile(lambda entry: entry.get("id") != compaction["id"], read_again(self.state))
        tail = dropwhile(lambda entry: entry.get("id") != compaction.get("firstKeptEntryId"), before)
        messages = (table(entry.get("message")) for entry in tail)
        return tuple(without_brief(text_of(m.get("content"))) for m in messages if m.get("role") == "user")

    def _follow(self, record: Json, at: float) -> Iterator[Event]:
        """An entry whose parent lies in an earlier turn abandons the turns since."""
        entries = self.state.setdefault("trail", [])
        now = entries[-1][1] if entries else 0
        then = dict(entries).get(call_key(record.get("parentId")), now)
        if record.get("parentId", "") is None:
            then = 0
        if then < now:
            yield events.Rewind(at, now - then)
        is_request = table(record.get("message")).get("role") == "user"
        remember(entries, [call_key(record.get("id")), then + is_request], _MOST_ENTRIES)

    def _message(self, record: Json, at: float) -> Iterator[Event]:
        message = record["message"]
        role = message["role"]
        if role == "user":
            yield from self._asked(text_of(message["content"]), f"{record['id']}-{at:.0f}", at)
        elif role == "bashExecution" and not message.get("excludeFromContext"):  # `!!` hides it.
            line, output = text_of(message.get("command")), text_of(message.get("output"))
            keep_user_command(
                self.state, line, number(message.get("exitCode")), output, self.state.get("cwd", "")
            )
        elif role == "assistant":
            yield from self._reply(message, at)
        elif role == "toolResult":
            yield from self._result(message, at)

    def _asked(self, text: str, key: str, at: float) -> Iterator[Event]:
        """The client has put the text of skills and files into the message."""
        references = []
        while attached := _FILE.match(text):
            references.append(Reference(at, Referent.FILE, "", attached[1]))
            text = text[attached.end() :]
        if skill := _SKILL.fullmatch(text):
            references.append(Reference(at, Referent.TEXT, f"/skill:{skill[1]}", skill[2], skill[3]))
            text = f"/skill:{skill[1]} {skill[4].strip()}"
        yield from self.request(at, text.strip() or " ".join(f"@{found.path}" for found in references), key)
        yield from references

    def _reply(self, message: Json, at: float) -> Iterator[Event]:
        stop, resets = message.get("stopReason"), self.state.pop("resets", 0.0)
        yield from said(at, text_of(message["content"]), final=stop == "stop")
        if tokens := whole(table(message.get("usage")).get("totalTokens")):
            yield events.Usage(at, tokens, model=text_of(message.get("model")))
        if stop == "error":
            yield ending_of_error(at, text_of(message.get("errorMessage")), resets)
        elif stop == "aborted":
            yield events.Ended(at, Ending.INTERRUPTED)
        else:
            yield from self._calls(message["content"], at)

    def _calls(self, parts: list[Json], at: float) -> Iterator[Event]:
        for part in parts:
            if part.get("type") == "toolCall":
                yield from self.begin(at, part["id"], _call(part["name"], table(part.get("arguments"))))

    def _result(self, message: Json, at: float) -> Iterator[Event]:
        # The calls that a script made have no entries of their own, and no output unless they failed.
        for nested in table(message.get("nestedCalls")).get("calls", []):
            call = _call(nested["name"], table(nested.get("arguments")))
            if nested["status"] != "unfinished":
                yield from self._finish(call, nested["status"] == "error", text_of(nested.get("error")), at)
        call = self.take(message["toolCallId"])
        yield from self._finish(call, bool(message.get("isError")), text_of(message.get("content")), at)

    def _finish(self, call: ToolCall, failed: bool, output: str, at: float) -> Iterator[Event]:
        exit: int | None = None if failed else 0
        if failed and (code := _EXIT.search(output)):
            output, exit = output[: code.start()].rstrip(), number(code[1])
        return self.finish(at, call, failed, exit, output)


def _call(tool: str, arguments: Json) -> ToolCall:
    if tool in ("bash", "powershell"):
        return ToolCall(line=text_of(arguments.get("command")))
    if tool in ("write", "edit"):
        return writing(text_of(arguments.get("path")), arguments)
    return ToolCall()


AGENT = Agent(
    "pi",
    "pi",
    PiSource(),
    PiHooks("pi"),
    PiInstaller(),
    PiLauncher(),
    finder=PlainFinder(),
    probe=probe_by_observation(),
)
