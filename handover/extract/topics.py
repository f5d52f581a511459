"""What a topic is about: its title, its size, and whether a new session plainly goes on with it.

When in doubt a session does not go on with it: a wrong join misleads.
"""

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
_MANY_REQUESTS, _LATEST_COMMITS = 6, 5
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

_USUAL_SIZE = 1

_REFERENCE = lazy_regex(
    r"(?:\b(?:PR|pull request|issue)\s*#?|/(?:pull|issues|merge_requests)/|(?<![\w/&])#)(\d{2,6})\b",
    re.IGNORECASE,
)
# A longer request asks for more than the thing that it names.
_SHORT_PROMPT = 160
_TELLING_TODO = 20
_FEWEST_FILES, _SHARED_FILES = 3, 0.7


def follow_commits(context: SessionContext) -> None:
    """Call this after each commit. It gives a new title to a long session that has moved on from what it began with."""
    title = newest(context.of(GoalItem))
    if title is None:
        return
    later = [
        request for request in oldest_first(context.of(RequestItem)) if request.source.at > title.source.at
    ]
    commits = oldest_first(done for done in context.of(DoneItem) if done.commit)[-_LATEST_COMMITS:]
    if len(later) < _MANY_REQUESTS or any(_stems(commit) & _stems(title) for commit in commits):
        return
    for commit in commits:
        if commit.source.at > later[_MANY_REQUESTS - 1].source.at and not _FOLLOW_UP.search(commit.text):
            context.offer_title(clip(commit.text, 90), TitleSource.COMMITS)
            return


def size_by_words(prompt: str) -> int:
    """A guess at how large a task is: an index into the sizes in `config/context.toml`."""
    start = prompt[:2000].lower()
    sizes = config.load("context")["sizes"]
    return max(
        (index for index, size in enumerate(sizes) if any(map(start.__contains__, size["words"]))),
        default=_USUAL_SIZE,
    )


def size_by_breadth(files: int) -> int:
    """The same guess, from how many files a search found."""
    if not files:
        return 0
    sizes = config.load("context")["sizes"]
    return max((index for index, size in enumerate(sizes) if files >= size["files"]), default=0)


def asks_for_more(prompt: str, items: list[Item]) -> bool:
    """Tell whether a first request names the topic's pull request or issue, or one of its open to-dos."""
    if len(prompt) > _SHORT_PROMPT:
        return False
    named = set(_REFERENCE.findall(prompt))
    todos = [fold(item.text) for item in items if item.kind is Kind.TODO and item.topic]
    is_todo = any(len(todo) >= _TELLING_TODO and todo in fold(prompt) for todo in todos)
    return is_todo or (len(named) == 1 and named <= _references(items))


def has_same_files(first: list[Item], second: list[Item]) -> bool:
    ours = {item.text for item in first if item.kind is Kind.FILE and item.topic}
    theirs = {item.text for item in second if item.kind is Kind.FILE and item.topic}
    shared = len(ours & theirs)
    return shared >= _FEWEST_FILES and shared >= _SHARED_FILES * len(ours | theirs)


def has_same_plan(items: list[Item], plan: str) -> bool:
    start = fold(plan)[:200]
    return bool(start) and any(item.kind is Kind.PLAN and fold(item.text).startswith(start) for item in items)


def _stems(item: Item) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{3,}", item.text.lower())) - _EMPTY
    return {word.removesuffix("s")[:_STEM] for word in words}


def _references(items: list[Item]) -> set[str]:
    own = [item for item in oldest_first(items) if item.topic]
    goal = next((item.text for item in own if item.kind is Kind.REQUEST), "")
    opened = {item.text for item in own if item.kind is Kind.PR}
    if len(goal) > _SHORT_PROMPT:
        return opened
    return opened | set(_REFERENCE.findall(goal))
