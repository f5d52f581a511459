"""Quoting what was said, and shortening it without changing what it means."""

from handover.extract import pasted
from handover.model.items import ConstraintItem, Item, RequestItem
from handover.note.sheet import Sheet
from handover.text import clip, clip_middle, lazy_regex, skipped_in, unbroken

_BREAK = lazy_regex(r"\n|[.!?]\s|[。！？]")
_SHORTEST_HEAD = 60
# Up to this length not even a log in it is shortened.
_SURELY_WHOLE = 6000


def quote(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.split("\n"))


def request(sheet: Sheet, item: RequestItem, limit: int) -> str:
    """A request within about `limit` characters. Its binding sentences stay whole, even beyond that."""
    if len(item.in_full) <= limit:
        return item.in_full
    if item.whole and len(item.text) < limit // 2:
        return _with_bindings(sheet, item, pasted.with_ends_only(item.whole), limit)
    return _with_bindings(sheet, item, item.text, limit)


def complete(item: Item) -> str:
    """All of a request, but for the middle of a long log."""
    if len(item.in_full) <= _SURELY_WHOLE:
        return item.in_full
    return pasted.with_ends_only(item.in_full)


def labeled(sheet: Sheet, label: str, item: Item, text: str) -> str:
    """The line before a quotation. It says so if the text is not all that there is, and where the rest is."""
    notes = []
    if text != item.in_full:
        notes.append(sheet.say("shortened", count=f"{len(item.in_full):,}") + where_in_full(sheet))
    if lost := skipped_in(item.in_full):
        notes.append(sheet.say("too_long", count=f"{lost:,}"))
    bare = label.removesuffix(":")
    if not notes:
        return f"{bare}:"
    return f"{bare} ({'; '.join(notes)}):"


def full_command(sheet: Sheet) -> str:
    """A note that is shared, or made straight from a transcript, has no topic that its reader could ask for."""
    if not sheet.topic_id or sheet.style.shared:
        return ""
    return f"`handover show {sheet.topic_id} --full`"


def where_in_full(sheet: Sheet) -> str:
    if command := full_command(sheet):
        return sheet.say("in_full", command=command)
    return ""


def bindings_in(sheet: Sheet, item: Item) -> list[str]:
    return [
        unbroken(constraint.text)
        for constraint in sheet.of(ConstraintItem)
        if constraint.source.is_turn_of(item.source) and constraint.text in item.in_full
    ]


def end_of(text: str, limit: int) -> str:
    """The last whole sentences that fit."""
    if len(text) <= limit:
        return text
    tail = text[-limit:]
    if start := _BREAK.search(tail, 0, limit * 2 // 3):
        tail = tail[start.end() :]
    return "… " + tail.lstrip()


def _with_bindings(sheet: Sheet, item: Item, text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    bindings = bindings_in(sheet, item)
    kept = clip_middle(text, limit)
    if any(binding not in unbroken(kept) for binding in bindings):
        kept = _without_halves(clip(text, max(limit // 2, _SHORTEST_HEAD)), bindings)
    missing = [binding for binding in bindings if binding not in unbroken(kept)]
    return " ".join([kept, *(f"{binding} …" for binding in missing[:5])])


def _without_halves(head: str, bindings: list[str]) -> str:
    """Half of a binding sentence can say the opposite of the whole."""
    for binding in bindings:
        start = head.rfind(binding[:12])
        if start >= 0 and binding not in unbroken(head):
            head = head[:start].rstrip() + " …"
    return head.strip()
