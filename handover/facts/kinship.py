"""Whether a new session plainly goes on with a topic's work. When in doubt it does not: a wrong join misleads."""

import re

from handover.items import Item, Kind, oldest_first
from handover.text import fold, lazy_regex

_REFERENCE = lazy_regex(
    r"(?:\b(?:PR|pull request|issue)\s*#?|/(?:pull|issues|merge_requests)/|(?<![\w/&])#)(\d{2,6})\b",
    re.IGNORECASE,
)
# A longer request asks for more than the thing that it names.
_SHORT_PROMPT = 160
_TELLING_TODO = 20
_FEWEST_FILES, _SHARED_FILES = 3, 0.7


def asks_for_more(prompt: str, items: list[Item]) -> bool:
    """Tell whether a first request names the topic's pull request or issue, or one of its open to-dos."""
    if len(prompt) > _SHORT_PROMPT:
        return False
    named = set(_REFERENCE.findall(prompt))
    todos = [fold(item.text) for item in items if item.kind is Kind.TODO and item.topic]
    is_todo = any(len(todo) >= _TELLING_TODO and todo in fold(prompt) for todo in todos)
    return is_todo or (len(named) == 1 and named <= _references(items))


def _references(items: list[Item]) -> set[str]:
    own = [item for item in oldest_first(items) if item.topic]
    goal = next((item.text for item in own if item.kind is Kind.REQUEST), "")
    opened = {item.text for item in own if item.kind is Kind.PR}
    return opened | set(_REFERENCE.findall(goal) if len(goal) <= _SHORT_PROMPT else ())


def has_same_files(first: list[Item], second: list[Item]) -> bool:
    ours, theirs = (
        {item.text for item in items if item.kind is Kind.FILE and item.topic} for items in (first, second)
    )
    shared = len(ours & theirs)
    return shared >= _FEWEST_FILES and shared >= _SHARED_FILES * len(ours | theirs)


def has_plan(items: list[Item], plan: str) -> bool:
    start = fold(plan)[:200]
    return bool(start) and any(item.kind is Kind.PLAN and fold(item.text).startswith(start) for item in items)
