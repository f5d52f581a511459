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
        return "".join(f"\n{digest}".rsplit(f"\n{said}", 1))[1:] if f"\n{said}\n" in f"\n{digest}" else digest
    tell = _TELLERS.get(type(event))
    line = tell(event, _Room(len(digest), paths or Paths())) if tell else ""
    if not line or _is_repeat(line, digest):
        return digest
    return f"{digest}{line}\n"


def _without_closing_reply(digest: str) -> str:
    """Some formats show only by the next tool call that the agent's words were a remark."""
    before, found, reply = f"\n{digest}".rpartition(f"\n{_REPLY}")
    if not found or "\n" in reply.rstrip("\n").replace("\n  ", ""):
        return digest
    remark = f"\n{_REMARK}{clip_middle(one_line(reply), 600)}" if len(before) < _NOTABLE_LIMIT else ""
    return f"{before}{remark}\n"[1:]


def _is_repeat(line: str, digest: str) -> bool:
    """A check that passes again after it failed is news."""
    _, found, since = f"\n{digest}".rpartition(f"\n{line}\n")
    return bool(found) and not (line.startswith(("ran: ", "failed: ")) and _has_other_result(line, since))


def _has_other_result(line: str, digest: str) -> bool:
    command = line.partition(": ")[2].partition(" => ")[0]
    return f": {command}" in digest


def is_typed(digest: str) -> bool:
    """Whether it shows requests, and only ones that a person is known to have typed."""
    return f"\n{_TYPED}" in f"\n{digest}" and f"\n{_SCRIPTED}" not in f"\n{digest}"


def has_request(digest: str) -> bool:
    """The rest of a turn that was summarized while it ran has none."""
    return digest.startswith((_TYPED, _SCRIPTED))


def indented(text: str) -> str:
    """Quoted text cannot start a line, so it cannot pass for the user's."""
    return text.replace("\n", "\n  ")


def _request(event: events.Request, room: _Room) -> str:
    label = _TYPED if event.attended and not event.doubtful else _SCRIPTED
    text = requests.without_our_note(event.text)
    if not text:
        return ""
    is_mostly_pasted = len(text) > 3000 and 0 < len(pasted.own_words(text)) < 2000
    return label + indented(requests.gist(text) if is_mostly_pasted else clip_middle(text, 3000))


def _answer(event: events.Answer, room: _Room) -> str:
    return f"AGENT ASKED: {one_line(event.question)}\nUSER: {indented(event.text)}"


def _reply(event: events.Reply, room: _Room) -> str:
    text = prose.plain(room.paths.shortened(event.text))
    if event.final and room.used < 2 * _NOTABLE_LIMIT:
        return _REPLY + indented(clip_middle(text, 3000))
    return room.for_notable(_REMARK + clip_middle(one_line(text), 300))


def _plan(event: events.Plan, room: _Room) -> str:
    label = "PLAN, approved by the user" if event.approved else "PLAN, proposed"
    text = indented(clip(prose.plain(event.text), 2000))
    return room.paths.shortened(f"{label}: {text}" if text else label)


def _command(event: events.Command, room: _Room) -> str:
    line, main = room.headline(event.line), shell.parse(event.line).main
    if checks.has_failed(event):
        return room.for_notable(f"failed: {line} => {checks.result_line(event)}")
    if main.role is programs.Role.CHECK or main.family.startswith(("git ", "gh ")):
        result = ": ".join(filter(None, (_verdict(event), one_line(checks.result_line(event)))))
        return room.for_notable(f"ran: {line} => {result}" if result else f"ran: {line}")
    return room.for_routine(f"ran: {line}")


def _verdict(event: events.Command) -> str:
    outcomes = {check.outcome for check in checks.checks_in(event)}
    return "passed" if outcomes == {Outcome.PASSED} else ""


def _lookup(event: events.Lookup, room: _Room) -> str:
    shown = clip(one_line(_GIT_HINT.sub("", event.output)), 240)
    return room.for_notable(f"ran: {room.headline(event.line)} => {shown or '(nothing)'}")


def _file(event: events.FileChange, room: _Room) -> str:
    return room.for_notable(f"{'deleted' if event.deleted else 'edited'}: {one_line(event.path)}")


def _declined(event: events.Declined, room: _Room) -> str:
    return room.for_notable("refused, and not run: " + room.headline(event.what))


def _ended(event: events.Ended, room: _Room) -> str:
    return "" if event.how is events.Ending.ANSWERED else f"the turn was cut short: {event.how}"


_TELLERS: dict[type, Callable[[Any, _Room], str]] = {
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
