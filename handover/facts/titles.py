"""The title of a long session that has moved on from what it began with."""

import re

from handover.facts.page import Page
from handover.items import DoneItem, GoalItem, Item, RequestItem, TitleSource, newest, oldest_first
from handover.text import clip, lazy_regex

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


def follow_commits(page: Page) -> None:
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
