"""Shortening what was said without changing what it means."""

from handover.extract import pasted
from handover.model.items import ConstraintItem, Item, RequestItem
from handover.note.sheet import Story
from handover.text import clip, clip_middle, lazy_regex, skipped_in, unbroken

_BREAK = lazy_regex(r"\n|[.!?]\s|[。！？]")
_SHORTEST_HEAD = 60
# Up to this length not even a log in it is shortened.
_SURELY_WHOLE = 6000


def request(story: Story, item: RequestItem, limit: int) -> str:
    """A request within about `limit` characters. Its binding sentences stay whole, even beyond that."""
    if len(item.in_full) <= limit:
        return item.in_full
    if item.whole and len(item.text) < limit // 2:
        return _with_bindings(story, item, pasted.with_ends_only(item.whole), limit)
    return _with_bindings(story, item, item.text, limit)


def complete(item: Item) -> str:
    """All of a request, but for the middle of a long log."""
    return item.in_full if len(item.in_full) <= _SURELY_WHOLE else pasted.with_ends_only(item.in_full)


def labeled(story: Story, label: str, item: Item, text: str) -> str:
    """The line before a quotation. It says so if the text is not all that there is, and where the rest is."""
    notes = []
    if text != item.in_full:
        notes.append(story.say("shortened", count=f"{len(item.in_full):,}") + where_in_full(story))
    if lost := skipped_in(item.in_full):
        notes.append(story.say("too_long", count=f"{lost:,}"))
    bare = label.removesuffix(":")
    return f"{bare} ({'; '.join(notes)}):" if notes else f"{bare}:"


def full_command(story: Story) -> str:
    """A note that is shared, or made straight from a transcript, has no topic that its reader could ask for."""
    return f"`handover show {story.topic.id} --full`" if story.topic.id and not story.style.shared else ""


def where_in_full(story: Story) -> str:
    command = full_command(story)
    return story.say("in_full", command=command) if command else ""


def _with_bindings(story: Story, item: Item, text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    bindings = bindings_in(story, item)
    kept = clip_middle(text, limit)
    if any(binding not in unbroken(kept) for binding in bindings):
        kept = _without_halves(clip(text, max(limit // 2, _SHORTEST_HEAD)), bindings)
    missing = [binding for binding in bindings if binding not in unbroken(kept)]
    return " ".join([kept, *(f"{binding} …" for binding in missing[:5])])


def bindings_in(story: Story, item: Item) -> list[str]:
    return [
        unbroken(c.text)
        for c in story.of(ConstraintItem)
        if c.source.is_turn_of(item.source) and c.text in item.in_full
    ]


def _without_halves(head: str, bindings: list[str]) -> str:
    """Half of a binding sentence can say the opposite of the whole."""
    for binding in bindings:
        start = head.rfind(binding[:12])
        if start >= 0 and binding not in unbroken(head):
            head = head[:start].rstrip() + " …"
    return head.strip()


def end_of(text: str, limit: int) -> str:
    """The last whole sentences that fit."""
    if len(text) <= limit:
        return text
    tail = text[-limit:]
    start = _BREAK.search(tail, 0, limit * 2 // 3)
    return "… " + tail[start.end() if start else 0 :].lstrip()
