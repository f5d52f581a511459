"""The redaction of an event. Whatever comes after this step may keep any text that it is given."""

from typing import Any

from msgspec.structs import replace

from handover import events
from handover.events import Event
from handover.privacy import Cleaner
from handover.privacy.redact_private import strip_private
from handover.text import skipped, skipped_in

# Of a longer request the start and the end are kept.
REQUEST_LIMIT, _REQUEST_END = 250_000, 50_000
# The fields that hold text, and how much of each is kept.
_TEXTS: dict[type, dict[str, int]] = {
    events.Reference: {"name": 1000, "path": 400, "text": 60_000},
    events.Background: {"line": 4000},
    events.Answer: {"question": 300, "text": 6000},
    events.Reply: {"text": 6000},
    events.Started: {"line": 4000, "cwd": 1000},
    events.Command: {"line": 4000, "output": 12_000, "cwd": 1000},
    events.Lookup: {"line": 4000, "output": 600},
    events.FileChange: {"path": 400, "added": 20_000},
    events.Declined: {"what": 4000},
    events.Plan: {"text": 12_000, "path": 400},
    events.Ended: {"message": 200},
    events.Label: {"value": 200},
}
# Most events are of these two kinds.
_WITHOUT_TEXT = (events.Working, events.Usage)
_MOST_ENTRIES = 200


def cleaned(event: Event, clean: Cleaner) -> Event:
    if isinstance(event, _WITHOUT_TEXT):
        return event
    if clean.forgotten:
        clean = clean.as_of(event.at)
    match event:
        case events.Request() | events.Retracted():
            return replace(event, text=_request(event.text, clean))
        case events.Todos():
            entries = tuple((clean(text, 400), done) for text, done in event.entries[:_MOST_ENTRIES])
            return replace(event, entries=entries, active=tuple(clean(text, 400) for text in event.active))
        case events.Compaction():
            kept = tuple(clean(message, 20_000) for message in event.kept[-_MOST_ENTRIES:])
            return replace(event, summary=event.summary and clean(event.summary, 100_000), kept=kept)
    return _with_clean_texts(event, clean)


def _request(text: str, clean: Cleaner) -> str:
    """Redacted before it is cut to size, so that no cut leaves half a secret."""
    if len(text) <= REQUEST_LIMIT:
        return clean(text)
    text = strip_private(text)
    head = clean(text[: REQUEST_LIMIT + _REQUEST_END])
    if len(head) <= REQUEST_LIMIT >= len(text):
        return head
    head, tail = head[: REQUEST_LIMIT - _REQUEST_END], clean(text[-2 * _REQUEST_END :])[-_REQUEST_END:]
    count = len(text) + skipped_in(text) - len(head) - len(tail)
    return f"{head}\n{skipped(count)}\n{tail}"


def _with_clean_texts(event: Event, clean: Cleaner) -> Event:
    changes: dict[str, Any] = {}
    for name, limit in _TEXTS.get(type(event), {}).items():
        text = getattr(event, name)
        if (safe := clean(text, limit)) != text:
            changes[name] = safe
    return replace(event, **changes) if changes else event
