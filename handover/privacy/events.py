"""The redaction of an event. Whatever comes after this step may keep any text that it is given."""

from dataclasses import replace
from typing import Any

from handover import events
from handover.events import Event
from handover.privacy import Cleaner

# The fields that hold text, and how much of each is kept.
_TEXTS: dict[type, dict[str, int]] = {
    events.Request: {"text": 60_000},
    events.Answer: {"question": 300, "text": 1000},
    events.Reply: {"text": 6000},
    events.Started: {"line": 4000, "cwd": 1000},
    events.Command: {"line": 4000, "output": 12_000, "cwd": 1000},
    events.Lookup: {"line": 4000, "output": 600},
    events.FileChange: {"path": 400},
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
        case events.Todos():
            entries = tuple((clean(text, 400), done) for text, done in event.entries[:_MOST_ENTRIES])
            return replace(event, entries=entries, active=tuple(clean(text, 400) for text in event.active))
        case events.Compaction():
            kept = tuple(clean(message, 20_000) for message in event.kept[-_MOST_ENTRIES:])
            return replace(event, summary=event.summary and clean(event.summary, 100_000), kept=kept)
    return _with_clean_texts(event, clean)


def _with_clean_texts(event: Event, clean: Cleaner) -> Event:
    changes: dict[str, Any] = {}
    for name, limit in _TEXTS.get(type(event), {}).items():
        text = getattr(event, name)
        if (safe := clean(text, limit)) != text:
            changes[name] = safe
    return replace(event, **changes) if changes else event
