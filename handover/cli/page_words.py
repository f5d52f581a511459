"""How the page words states, times and items."""

import functools
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from handover import __version__, agents
from handover.events import Ending
from handover.items import DecisionItem, FailureItem, Item, Kind, Origin, Reason, RuleStatus
from handover.service.threads import InferredCut, grouped
from handover.text import plural

GROUPS = {
    "cut": "Unfinished",
    "open": "Open",
    "done": "Done",
    "script": "Run by scripts",
    "history": "From history",
}
_CUTS = {
    Ending.LIMIT: "Cut off by a usage limit",
    Ending.ERROR: "Cut off by an error",
    Ending.INTERRUPTED: "Interrupted",
    Ending.WORKING: "No end on record",
    InferredCut.HANDED_ON: "Cut off, and handed on",
    InferredCut.UNANSWERED: "Stopped with no closing reply",
}
_ORIGINS = {
    Origin.USER: "Said",
    Origin.HAND: "Pinned",
    Origin.MODEL: "Written by a model",
    Origin.IMPORTED: "From a file",
    Origin.EXTRACTED: "Extracted",
}
_STATUSES = {RuleStatus.PICKED: "picked by the model", RuleStatus.DOUBTED: "doubted by the model"}
_OCCASIONS = {
    "startup": "at its start",
    "clear": "after a clear",
    "resume": "when it resumed",
    "compact": "after a compaction",
    "prompt": "when it was told to go on",
    "recall": "with a prompt",
}
_KINDS = {kind: kind.value for kind in Kind} | {Kind.TODO: "to-do", Kind.PR: "PR"}


def _color(agent: str) -> str:
    return f"a{agents.NAMES.index(agent)}" if agent in agents.NAMES else ""


def _day(moment: float) -> str:
    date = time.localtime(moment)
    year = "" if date.tm_year == time.localtime().tm_year else f", {date.tm_year}"
    return f"{time.strftime('%b', date)} {date.tm_mday}{year}"


def _when(moment: float) -> str:
    return f"{_day(moment)}, {time.strftime('%H:%M', time.localtime(moment))}"


def _kind(item: Item) -> str:
    return _KINDS[item.kind]


def _words(item: Item) -> str:
    """An answer follows its question, and an error its command."""
    if isinstance(item, DecisionItem) and item.question and item.origin is Origin.USER:
        return f"{item.question} → {item.text}"
    if isinstance(item, FailureItem) and item.evidence:
        return f"{item.text}\n{item.evidence}"
    return item.text


def _tally(items: tuple[Item, ...]) -> str:
    counts = Counter(map(_kind, items))
    return " · ".join(_counted(count, kind) for kind, count in counts.items())


def _counted(count: int, kind: str) -> str:
    return f"{count} {kind}" if kind in (Kind.DONE, Kind.SUMMARY) else plural(count, kind)


def _line(item: Item) -> str:
    """With whose it is and why it no longer holds, where that needs saying."""
    whose = "by the model" if item.origin is Origin.MODEL else ""
    reason = "" if item.reason == Reason.OLD else item.reason
    fate = ", ".join(filter(None, (whose, reason)))
    return f"{_words(item)} ({fate})" if fate else _words(item)


def _by_kind(items: tuple[Item, ...]) -> list[tuple[str, str]]:
    """One text for each kind, because a browser takes long over an element for each item."""
    return [(kind, "\n".join(map(_line, same))) for kind, same in grouped(items, _kind).items()]


FILTERS: dict[str, Callable[..., Any]] = {
    "agent": functools.cache(agents.title),
    "color": _color,
    "when": _when,
    "day": _day,
    "plural": plural,
    "tally": _tally,
    "by_kind": _by_kind,
}
NAMES: dict[str, Any] = {
    "GROUPS": GROUPS,
    "CUTS": _CUTS,
    "ORIGINS": _ORIGINS,
    "STATUSES": _STATUSES,
    "OCCASIONS": _OCCASIONS,
    "VERSION": __version__,
}
