"""What the readers of all agents share."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from handover import config
from handover.host import observed
from handover.model import events
from handover.model.events import Ending, Event, Referent, Todos
from handover.model.topic import PLAN
from handover.text import WRAPPER, lazy_regex

Json = dict[str, Any]

_MOST_CALLS = 64

_DROPPED = ("cancelled", "canceled", "deleted")

_MOST_RUNS = 3
_HEAD, _TAIL = 4000, 8000

_PASTE_TAG = lazy_regex(r"\n?(</?pasted_content(?: [^<>\n]*)?>)\n?")
_BRIEF_START = lazy_regex(rf"^<{WRAPPER}[ >]", re.MULTILINE)

_OLD, _NEW = ("old_string", "oldString", "oldText"), ("new_string", "newString", "newText", "fact")


class UnknownRecordError(Exception):
    """A well-formed record of a type that the reader has never seen."""


class Reader(Protocol):
    """Turns records into events. All that it remembers is in `state`, which is saved as JSON.

    It keeps `session`, `cwd` (where the client was started, or where it has `moved`) and `branch` there when it
    learns them. While an interrupt would take the last prompt back, `recallable` says from when on.
    """

    state: Json

    def skips(self, line: bytes) -> bool:
        """Tell cheaply that a line holds nothing of use. Saying no is always safe."""

    def feed(self, record: Json, at: float) -> Iterator[Event]: ...

    def subagents(self, transcript: Path) -> list[Path]:
        """The transcripts of this session's subagents."""

    def ancestor(self, transcript: Path) -> tuple[Path, int] | None:
        """For a fork that holds no history: the transcript that does, and how many of its bytes count."""


def text_of(content: object) -> str:
    """The text of a string, or of a list of content parts."""
    if isinstance(content, str):
        return content
    if not isinstance(content, list):
        return ""
    return "\n".join(p["text"] for p in content if isinstance(p, dict) and isinstance(p.get("text"), str))


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def whole(value: object) -> int:
    if type(value) is int and 0 <= value < 1e15:  # Most records have several.
        return value
    return number(value) or 0


def number(value: object) -> int | None:
    """A whole number, however the JSON spelled it."""
    try:
        if isinstance(value, int | float | str) and abs(float(value)) < 1e15:
            return int(value)
    except (ValueError, OverflowError):
        pass
    return None


def call_key(id: object) -> int:
    """A reader's state is redacted when it is saved, and a call's id looks like a secret."""
    return zlib.crc32(str(id).encode("utf-8", "replace"))


def remember(entries: list[Any], entry: Any, limit: int) -> None:
    """Append to a list in a reader's state, which must stay bounded."""
    entries.append(entry)
    del entries[:-limit]


class ToolCall(Struct, frozen=True):
    """A tool call that runs a shell `line`, or writes to `path`, or neither."""

    line: str = ""
    path: str = ""
    # As in `events.FileChange`.
    added: str = ""
    is_rewrite: bool = False


def writing(path: str, arguments: Json) -> ToolCall:
    return ToolCall("", path, *added_by_tool(path, arguments))


class CallReader:
    """The base of a reader whose client writes a tool's call and its result as two records."""

    def __init__(self, state: Json) -> None:
        self.state = state

    def skips(self, line: bytes) -> bool:
        return False

    def subagents(self, transcript: Path) -> list[Path]:
        return []

    def ancestor(self, transcript: Path) -> tuple[Path, int] | None:
        return None

    @cached_property
    def observations(self) -> list[Json]:
        """What hooks and `run` saw of the session. Ask only once its id is known."""
        return observed.of(text_of(self.state.get("session")))

    def request(self, at: float, text: str, key: str) -> Iterator[Event]:
        words = without_brief(text).strip()
        if not words:
            return
        is_script = observed.latest(self.observations, observed.SCRIPT, at)
        yield events.Request(at, words, key, attended=self.state.get("attended", True) and not is_script)
        if key:
            yield from mode_of_new_turn(self.state, at)
            yield from take_user_commands(self.state, at)

    def plans(self, is_planning: bool, at: float, is_mid_turn: bool) -> Iterator[Event]:
        mode = PLAN if is_planning else ""
        return mode_change(self.state, mode, at, is_mid_turn)

    def follow_observed_mode(self, at: float) -> Iterator[Event]:
        """Before a request. What the transcript has said since a hook last saw the mode counts more."""
        seen = [entry for entry in self.observations if observed.PLANS in entry and entry["at"] <= at]
        if seen and seen[-1]["at"] > self.state.get("mode_seen", 0):
            self.state["mode_seen"] = seen[-1]["at"]
            yield from self.plans(seen[-1][observed.PLANS], at, is_mid_turn=False)

    def observed_ends(self, until: float) -> Iterator[Event]:
        """The turns that the client gave up by then without a record. Each is told once."""
        if not self.state.get("session"):
            return
        for entry in self.observations:
            if observed.GAVE_UP in entry and self.state.get("ends_seen", 0) < entry["at"] <= until:
                self.state["ends_seen"] = entry["at"]
                yield from self.gave_up(entry)

    def gave_up(self, entry: Json) -> Iterator[Event]:
        if entry[observed.GAVE_UP] == "limit":
            yield events.Ended(
                entry["at"], Ending.LIMIT, "Usage limit reached", entry.get(observed.RESETS, 0.0)
            )

    def begin(self, at: float, id: object, call: ToolCall) -> Iterator[Event]:
        yield events.Working(at)
        if call.line or call.path:
            entry = [call_key(id), call.line, call.path, call.added, call.is_rewrite]
            remember(self.state.setdefault("calls", []), entry, _MOST_CALLS)
        if call.line:
            yield events.Started(at, call.line, self.state.get("cwd", ""))

    def take(self, id: object) -> ToolCall:
        """The call that a result answers, once."""
        calls, key = self.state.get("calls", []), call_key(id)
        for index, (known, *fields) in enumerate(calls):
            if known == key:
                del calls[index]
                return ToolCall(*fields)
        return ToolCall()

    def finish(
        self, at: float, call: ToolCall, failed: bool, exit: int | None, output: str
    ) -> Iterator[Event]:
        """A command that failed with no exit code was refused or stopped."""
        cwd = self.state.get("cwd", "")
        if call.line and failed and exit is None:
            yield events.Declined(at, call.line)
        elif call.line:
            yield events.Command(at, call.line, exit, output, cwd)
        elif call.path and not failed:
            path = Path(cwd, os.path.expanduser(call.path))
            yield events.FileChange(at, str(path), False, call.added, call.is_rewrite)


def said(at: float, text: str, final: bool) -> Iterator[Event]:
    if text.strip():
        yield events.Reply(at, text.strip(), final)


def mode_change(state: Json, mode: str, at: float, is_mid_turn: bool) -> Iterator[events.Event]:
    """Follow whether the session's turns may change anything. Between two turns a change says nothing of the last one."""
    if mode != state.get("mode", ""):
        state["mode"] = mode
        if is_mid_turn:
            yield events.Mode(at, mode)


def mode_of_new_turn(state: Json, at: float) -> Iterator[events.Event]:
    if state.get("mode"):
        yield events.Mode(at, state["mode"])


def todo_list(at: float, entries: Iterable[Sequence[str]]) -> Todos:
    """`entries` holds each to-do's text and status, in the client's order."""
    live = [(text_of(text), status) for text, status in entries if status not in _DROPPED]
    active = tuple(text for text, status in live if status == "in_progress")
    return Todos(at, tuple((text, status == "completed") for text, status in live), active)


def keep_user_command(state: Json, line: str, exit: int | None, output: str, cwd: str) -> None:
    """Remember a command that the user ran with `!`. The request that follows may be about it."""
    if len(output) > _HEAD + _TAIL:
        # Whole lines, because half a secret would not be recognized.
        head, tail = output[:_HEAD].rpartition("\n")[0], output[-_TAIL:].partition("\n")[2]
        output = f"{head}\n…\n{tail}"
    remember(state.setdefault("runs", []), [line, exit, output, cwd], _MOST_RUNS)


def take_user_commands(state: Json, at: float) -> Iterator[Event]:
    for line, exit, output, cwd in state.pop("runs", ()):
        yield events.Reference(at, Referent.RUN, line, text=output)
        yield events.Command(at, line, exit, output, cwd)


def without_brief(text: str) -> str:
    """A prompt without our own brief, which some clients store as part of it."""
    if WRAPPER not in text or not (start := _BRIEF_START.search(text)):
        return text
    _, end, after = text[start.end() :].rpartition(f"</{WRAPPER}>")
    if not end:
        return text
    return text[: start.start()] + after


def with_pastes_apart(text: str) -> str:
    """Put the tags around each paste on lines of their own."""
    if "</pasted_content" not in text:
        return text
    return _PASTE_TAG.sub(r"\n\1\n", text)


def file_change(at: float, path: str, fields: Json, deleted: bool = False) -> events.FileChange:
    return events.FileChange(at, path, deleted, *added_by_tool(path, fields))


def added_by_tool(path: str, fields: Json) -> tuple[str, bool]:
    """What a tool added to a memory file, and whether some of it may have been there before.

    `fields` are the tool's arguments or its result. Of any other file, no text is taken.
    """
    if not (path.endswith(".md") and re.search(config.load("memory")["files"], path.replace("\\", "/"))):
        return "", False
    if hunks := fields.get("structuredPatch"):
        return _in_diff([text_of(line) for hunk in hunks for line in table(hunk).get("lines", [])]), False
    if "unified_diff" in fields:
        return _in_diff(text_of(fields["unified_diff"]).splitlines()), False
    if "content" in fields:
        before = text_of(fields.get("originalFile")).splitlines()
        is_known = bool(before) or fields.get("type") == "create"
        return _new_lines(before, text_of(fields["content"]).splitlines()), not is_known
    edits = [table(edit) for edit in fields.get("edits") or [fields]]
    old = [line for edit in edits for name in _OLD for line in text_of(edit.get(name)).splitlines()]
    new = [line for edit in edits for name in _NEW for line in text_of(edit.get(name)).splitlines()]
    return _new_lines(old, new), False


def _new_lines(old: list[str], new: list[str]) -> str:
    """A blank stands for each line that was there, so that separate additions stay apart."""
    known = {line.strip() for line in old}
    return "\n".join("" if line.strip() in known else line for line in new).strip("\n")


def _in_diff(lines: list[str]) -> str:
    removed = [line[1:] for line in lines if line.startswith("-")]
    return _new_lines(removed, [line[1:] if line.startswith("+") else "" for line in lines])
