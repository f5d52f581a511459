"""What the readers share whose client writes a tool's call and its result as two records."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from handover import config, events
from handover.agents import additions
from handover.agents.base import Json, call_key, remember
from handover.agents.quoted import without_brief
from handover.events import Ending, Event
from handover.text import lazy_regex

_MOST_CALLS = 64
_MESSAGE_LIMIT = 300
_MESSAGE = lazy_regex(r'"message":\s*"((?:[^"\\]|\\.)+)"')


class Call(Struct, frozen=True):
    """A tool call that runs a shell `line`, or writes to `path`, or neither."""

    line: str = ""
    path: str = ""
    # As in `events.FileChange`.
    added: str = ""
    is_rewrite: bool = False


def writing(path: str, arguments: Json) -> Call:
    return Call("", path, *additions.by_tool(path, arguments))


class CallReader:
    def __init__(self, state: Json) -> None:
        self.state = state

    def skips(self, line: bytes) -> bool:
        return False

    def helpers(self, transcript: Path) -> list[Path]:
        return []

    def ancestor(self, transcript: Path) -> tuple[Path, int] | None:
        return None

    def request(self, at: float, text: str, key: str) -> Iterator[Event]:
        if words := without_brief(text).strip():
            yield events.Request(at, words, key, attended=self.state.get("attended", True))

    def begin(self, at: float, id: object, call: Call) -> Iterator[Event]:
        yield events.Working(at)
        if call.line or call.path:
            entry = [call_key(id), call.line, call.path, call.added, call.is_rewrite]
            remember(self.state.setdefault("calls", []), entry, _MOST_CALLS)
        if call.line:
            yield events.Started(at, call.line, self.state.get("cwd", ""))

    def take(self, id: object) -> Call:
        """The call that a result answers, once."""
        calls, key = self.state.get("calls", []), call_key(id)
        for index, (known, *fields) in enumerate(calls):
            if known == key:
                del calls[index]
                return Call(*fields)
        return Call()

    def finish(self, at: float, call: Call, failed: bool, exit: int | None, output: str) -> Iterator[Event]:
        """A command that failed with no exit code was refused or stopped."""
        cwd = self.state.get("cwd", "")
        if call.line and failed and exit is None:
            yield events.Declined(at, call.line)
        elif call.line:
            yield events.Command(at, call.line, exit, output, cwd)
        elif call.path and not failed:
            yield events.FileChange(
                at, str(Path(cwd, os.path.expanduser(call.path))), False, call.added, call.is_rewrite
            )


def said(at: float, text: str, final: bool) -> Iterator[Event]:
    if text.strip():
        yield events.Reply(at, text.strip(), final)


def failure(at: float, error: str) -> events.Ended:
    """A bare 429 may pass in a second, so only an error that says that the allowance is spent is a limit."""
    is_spent = re.search(config.load("agents")["turns"]["spent"], error, re.IGNORECASE)
    inner = _MESSAGE.search(error)
    message = (inner[1] if inner else error)[:_MESSAGE_LIMIT]
    return events.Ended(at, Ending.LIMIT if is_spent else Ending.ERROR, message)
