"""What a summarizer is told of a turn: the dialogue nearly whole, and a line for each thing done."""

from collections.abc import Callable
from typing import Any

from handover import events
from handover.facts import checks, prose, requests, shell
from handover.text import clip, clip_middle, one_line

# Once a turn's unsent digest is this long it takes no more routine lines, and past the second size
# only the user's words and the closing reply.
_ROUTINE_LIMIT, _NOTABLE_LIMIT = 3000, 12_000


def extended(digest: str, event: events.Event) -> str:
    """A turn's digest with one more redacted event."""
    tell = _TELLERS.get(type(event))
    line = tell(event, len(digest)) if tell else ""
    return digest if not line or f"\n{line}\n" in f"\n{digest}" else f"{digest}{line}\n"


def _indented(text: str) -> str:
    """Quoted text cannot start a line, so it cannot pass for the user's."""
    return text.replace("\n", "\n  ")


def _request(event: events.Request, size: int) -> str:
    return "USER: " + _indented(clip_middle(requests.without_our_note(event.text), 3000))


def _answer(event: events.Answer, size: int) -> str:
    return f"AGENT ASKED: {one_line(event.question)}\nUSER: {_indented(event.text)}"


def _reply(event: events.Reply, size: int) -> str:
    if event.final and size < 2 * _NOTABLE_LIMIT:
        return "AGENT: " + _indented(prose.plain(clip_middle(event.text, 3500)))
    if size < 2 * _ROUTINE_LIMIT:
        return "agent, while working: " + one_line(prose.plain(clip_middle(event.text, 300)))
    return ""


def _command(event: events.Command, size: int) -> str:
    line = clip(shell.headline(event.line), 160)
    if size < _NOTABLE_LIMIT and checks.has_failed(event):
        return f"failed: {line} => {checks.result_line(event)}"
    is_check = shell.parse(event.line).main.role is shell.Role.CHECK
    return f"ran: {line}" if size < (_NOTABLE_LIMIT if is_check else _ROUTINE_LIMIT) else ""


def _file(event: events.FileChange, size: int) -> str:
    return (
        f"{'deleted' if event.deleted else 'edited'}: {one_line(event.path)}" if size < _NOTABLE_LIMIT else ""
    )


def _declined(event: events.Declined, size: int) -> str:
    return "refused, and not run: " + clip(one_line(event.what), 160) if size < _NOTABLE_LIMIT else ""


def _ended(event: events.Ended, size: int) -> str:
    return "" if event.how is events.Ending.ANSWERED else f"the turn was cut short: {event.how}"


_TELLERS: dict[type, Callable[[Any, int], str]] = {
    events.Request: _request,
    events.Answer: _answer,
    events.Reply: _reply,
    events.Command: _command,
    events.FileChange: _file,
    events.Declined: _declined,
    events.Ended: _ended,
}
