"""A topic's turns and note as JSON, which details.js puts on the page once the topic is chosen."""

import msgspec
from markupsafe import Markup

from handover import agents
from handover.cli.page.words import CUTS, OCCASIONS, color, when
from handover.commands.timeline import SessionSpan, Timeline
from handover.model.items import DecisionItem, FailureItem, Item, Kind, Origin, Reason
from handover.text import printable

_KINDS = {kind: kind.value for kind in Kind} | {Kind.TODO: "to-do", Kind.PR: "PR"}
_MOST_BRIEFS = 4

# For each session, the anchor and the occasion of each brief, newest first.
Briefs = dict[str, list[tuple[str, str]]]


def as_json(timeline: Timeline, command: str, is_unfinished: bool, briefs: Briefs) -> Markup:
    """With no `<` and no `&`, it can only be text."""
    details = {
        "since": when(timeline.topic.started),
        "command": printable(command),
        "isUnfinished": is_unfinished,
        "sessions": [_session(span, briefs) for span in timeline.spans],
        "loose": _lines(timeline.loose),
        "note": printable(timeline.note),
    }
    return Markup(msgspec.json.encode(details).replace(b"<", rb"\u003c").replace(b"&", rb"\u0026").decode())


def _session(span: SessionSpan, briefs: Briefs) -> dict[str, object]:
    newest = briefs.get(span.first.session, [])[:_MOST_BRIEFS]
    return {
        "agent": agents.title(span.first.agent),
        "color": color(span.first.agent),
        "takenFrom": agents.title(span.taken_from),
        "told": [(anchor, OCCASIONS.get(source, "")) for anchor, source in reversed(newest)],
        "turns": [
            (when(each.turn.at), each.turn.prompt, each.replies, _lines(each.items))
            for each in span.exchanges
        ],
        "cut": CUTS.get(span.cut, ""),
    }


def _lines(items: tuple[Item, ...]) -> list[tuple[str, str]]:
    return [(_KINDS[item.kind], _line(item)) for item in items]


def _line(item: Item) -> str:
    """With whose it is and why it no longer holds, where that needs saying."""
    remarks = []
    if item.origin is Origin.MODEL:
        remarks.append("by the model")
    if item.reason and item.reason != Reason.OLD:
        remarks.append(item.reason)
    if not remarks:
        return _words(item)
    return f"{_words(item)} ({', '.join(remarks)})"


def _words(item: Item) -> str:
    """An answer follows its question, and an error its command."""
    if isinstance(item, DecisionItem) and item.question and item.origin is Origin.USER:
        return f"{item.question} → {item.text}"
    if isinstance(item, FailureItem) and item.evidence:
        return f"{item.text}\n{item.evidence}"
    return item.text
