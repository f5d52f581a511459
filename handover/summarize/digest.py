"""What a summarizer is told of a turn: the dialogue nearly whole, and a line for each thing done."""

import re
from collections.abc import Callable
from typing import Any

from msgspec import Struct

from handover.extract import checks, pasted, programs, prose, requests, shell
from handover.extract.paths import Paths
from handover.model import events
from handover.model.items import Outcome
from handover.text import clip, clip_middle, one_line

# Once a turn's unsent digest is this long it takes no more routine lines, and past the second size
# only the user's words and the closing reply.
_ROUTINE_LIMIT, _NOTABLE_LIMIT = 3000, 9000
_TYPED, _SCRIPTED = "USER: ", "USER (or a script): "
_REPLY, _REMARK = "AGENT: ", "agent, while working: "
_GIT_HINT = re.compile(r'\(use "git [^\n]*')


class _Room(Struct, frozen=True):
    """How much of a digest is used, which decides whether it takes another line."""

    used: int
    paths: Paths

    def for_routine(self, line: str) -> str:
        return self.paths.shortened(line) if self.used < _ROUTINE_LIMIT else ""

    def for_notable(self, line: str) -> str:
        return self.paths.shortened(line) if self.used < _NOTABLE_LIMIT else ""

    def headline(self, command: str) -> str:
        return clip(shell.headline(self.paths.shortened(command)), 160)


def extended(digest: str, event: events.Event, paths: Paths | None = None) -> str:
    """A turn's digest with one more redacted event."""
    if isinstance(event, events.Working):
        return _without_closing_reply(digest)
    if isinstance(event, events.Retracted):
        said = _request(events.Request(event.at, event.text), _Room(0, Paths()))
        if f"\n{said}\n" not in f"\n{digest}":
            return digest
        return "".join(f"\n{digest}".rsplit(f"\n{said}", 1))[1:]
    if type(event) not in _LINE_OF:
        return digest
    line = _LINE_OF[type(event)](event, _Room(len(digest), paths or Paths()))
    if not line or _is_repeat(line, digest):
        return digest
    return f"{digest}{line}\n"


def is_typed(digest: str) -> bool:
    """Whether it shows requests, and only ones that a person is known to have typed."""
    return f"\n{_TYPED}" in f"\n{digest}" and f"\n{_SCRIPTED}" not in f"\n{digest}"


def has_request(digest: str) -> bool:
    """The rest of a turn that was summarized while it ran has none."""
    return digest.startswith((_TYPED, _SCRIPTED))


def indented(text: str) -> str:
    """Quoted text cannot start a line, so it cannot pass for the user's."""
    return text.replace("\n", "\n  ")


def _without_closing_reply(digest: str) -> str:
    """Some formats show only by the next tool call that the agent's words were a remark."""
    before, found, reply = f"\n{digest}".rpartition(f"\n{_REPLY}")
    if not found or "\n" in reply.rstrip("\n").replace("\n  ", ""):
        return digest
    if len(before) >= _NOTABLE_LIMIT:
        return f"{before}\n"[1:]
    return f"{before}\n{_REMARK}{clip_middle(one_line(reply), 600)}\n"[1:]


def _is_repeat(line: str, digest: str) -> bool:
    """A check that passes again after it failed is news."""
    _, found, since = f"\n{digest}".rpartition(f"\n{line}\n")
    if not found:
        return False
    command = line.partition(": ")[2].partition(" => ")[0]
    had_other_result = line.startswith(("ran: ", "failed: ")) and f": {command}" in since
    return not had_other_result


def _request(event: events.Request, room: _Room) -> str:
    label = _TYPED if event.attended and not event.doubtful else _SCRIPTED
    text = requests.without_our_note(event.text)
    if not text:
        return ""
    is_mostly_pasted = len(text) > 3000 and 0 < len(pasted.own_words(text)) < 2000
    if is_mostly_pasted:
        return label + indented(requests.gist(text))
    return label + indented(clip_middle(text, 3000))


def _answer(event: events.Answer, room: _Room) -> str:
    return f"AGENT ASKED: {one_line(event.question)}\nUSER: {indented(event.text)}"


def _reply(event: events.Reply, room: _Room) -> str:
    text = prose.plain(room.paths.shortened(event.text))
    if event.final and room.used < 2 * _NOTABLE_LIMIT:
        return _REPLY + indented(clip_middle(text, 3000))
    return room.for_notable(_REMARK + clip_middle(one_line(text), 300))


def _plan(event: events.Plan, room: _Room) -> str:
    label = "PLAN, approved by the user" if event.approved else "PLAN, proposed"
    if text := indented(clip(prose.plain(event.text), 2000)):
        return room.paths.shortened(f"{label}: {text}")
    return room.paths.shortened(label)


def _command(event: events.Command, room: _Room) -> str:
    line, main = room.headline(event.line), shell.parse(event.line).main
    if checks.has_failed(event):
        return room.for_notable(f"failed: {line} => {checks.result_line(event)}")
    if main.role is programs.Role.CHECK or main.family.startswith(("git ", "gh ")):
        has_passed = {check.outcome for check in checks.checks_in(event)} == {Outcome.PASSED}
        verdict = "passed" if has_passed else ""
        if result := ": ".join(filter(None, (verdict, one_line(checks.result_line(event))))):
            line += f" => {result}"
        return room.for_notable(f"ran: {line}")
    return room.for_routine(f"ran: {line}")


def _lookup(event: events.Lookup, room: _Room) -> str:
    shown = clip(one_line(_GIT_HINT.sub("", event.output)), 240)
    return room.for_notable(f"ran: {room.headline(event.line)} => {shown or '(nothing)'}")


def _file(event: events.FileChange, room: _Room) -> str:
    verb = "deleted" if event.deleted else "edited"
    return room.for_notable(f"{verb}: {one_line(event.path)}")


def _declined(event: events.Declined, room: _Room) -> str:
    return room.for_notable("refused, and not run: " + room.headline(event.what))


def _ended(event: events.Ended, room: _Room) -> str:
    if event.how is events.Ending.ANSWERED:
        return ""
    return f"the turn was cut short: {event.how}"


_LINE_OF: dict[type, Callable[[Any, _Room], str]] = {
    events.Request: _request,
    events.Answer: _answer,
    events.Reply: _reply,
    events.Plan: _plan,
    events.Command: _command,
    events.Lookup: _lookup,
    events.FileChange: _file,
    events.Declined: _declined,
    events.Ended: _ended,
}
