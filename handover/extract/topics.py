"""What a topic is about: its title, its size, its telling terms, and whether a new session goes on with it."""

import re

from handover import config
from handover.extract.context import SessionContext
from handover.model.items import (
    DoneItem,
    GoalItem,
    Item,
    Kind,
    RequestItem,
    TitleSource,
    newest,
    oldest_first,
)
from handover.text import clip, fold, lazy_regex

# So many requests after it got its title, a session has moved on if so many of its latest commits share no word with it.
_LONG, _LATEST = 6, 5
_STEM = 5
_EMPTY = frozenset(
    {"add", "fix", "use", "make", "update", "the", "and", "for", "with", "from", "into", "when", "can", "you"}
)
# A commit that only tidies the work does not say what the work is.
_FOLLOW_UP = lazy_regex(
    r"^(?:wip|fixup|squash|merge|revert|chore|style|docs?)\b"
    r"|\b(?:lint\w*|review|findings|feedback|follow-?ups?|typos?|fmt|simplify|polish|clean ?up|tidy)\b",
    re.IGNORECASE,
)

_USUAL = 1

_REFERENCE = lazy_regex(
    r"(?:\b(?:PR|pull request|issue)\s*#?|/(?:pull|issues|merge_requests)/|(?<![\w/&])#)(\d{2,6})\b",
    re.IGNORECASE,
)
# A longer request asks for more than the thing that it names.
_SHORT_PROMPT = 160
_TELLING_TODO = 20
_FEWEST_FILES, _SHARED_FILES = 3, 0.7


# MERGED: The title of a long session that has moved on from what it began with.


def follow_commits(page: SessionContext) -> None:
    """Call this after each commit."""
    title = newest(page.of(GoalItem))
    if title is None:
        return
    later = [request for request in oldest_first(page.of(RequestItem)) if request.source.at > title.source.at]
    commits = oldest_first(done for done in page.of(DoneItem) if done.commit)[-_LATEST:]
    if len(later) < _LONG or any(_stems(commit) & _stems(title) for commit in commits):
        return
    for commit in commits:
        if commit.source.at > later[_LONG - 1].source.at and not _FOLLOW_UP.search(commit.text):
            page.entitle(clip(commit.text, 90), TitleSource.COMMITS)
            return


def _stems(item: Item) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{3,}", item.text.lower())) - _EMPTY
    return {word.removesuffix("s")[:_STEM] for word in words}


# MERGED: Guessing how large a task is: an index into the sizes in `config/context.toml`.


def size_by_words(prompt: str) -> int:
    start = prompt[:2000].lower()
    sizes = config.load("context")["sizes"]
    return max(
        (index for index, size in enumerate(sizes) if any(map(start.__contains__, size["words"]))),
        default=_USUAL,
    )


def size_by_breadth(files: int) -> int:
    sizes = config.load("context")["sizes"] if files else ()
    return max((index for index, size in enumerate(sizes) if files >= size["files"]), default=0)


# MERGED: Whether a new session plainly goes on with a topic's work. When in doubt it does not: a wrong join misleads.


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


def has_same_plan(items: list[Item], plan: str) -> bool:
    start = fold(plan)[:200]
    return bool(start) and any(item.kind is Kind.PLAN and fold(item.text).startswith(start) for item in items)
