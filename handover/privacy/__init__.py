"""The filter that all text passes before it is stored, logged or sent."""

import time
import unicodedata
from collections.abc import Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from handover.host import spellings
from handover.host.spellings import Spelling
from handover.model import events
from handover.model.events import Event
from handover.privacy.redact import redact, strip_private
from handover.text import clip_middle, digest, lazy_regex, printable, skipped, skipped_in

ERASED = spellings.ERASED
# Text is cut roughly, redacted, and only then cut to size, so that no cut leaves half a secret.
_MARGIN = 4000
# A line may also break inside a quotation, or inside a JSON string.
_LINE_BREAK = lazy_regex(r"\n(?: *>)+|\\[nr]")
_SHORTEST = 4
_WORD = lazy_regex(r"\S+")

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
    events.Delivery: {"line": 4000, "output": 12_000},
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


class Forgotten(Struct, frozen=True):
    """The mark of a forgotten passage: enough to recognize it when it comes by again, and too little to read it."""

    first: str
    length: int
    hash: str
    at: float
    # Where its words begin. With None it stands for the exact characters, and otherwise for the letters alone.
    breaks: tuple[int, ...] | None = None
    # When the user said it again.
    back: float = 0.0
    # The id that it was forgotten by.
    item: str = ""

    @classmethod
    def restored(cls, fields: dict[str, Any]) -> "Forgotten":
        breaks = fields.get("breaks")
        if breaks is None:
            return cls(**fields)
        return cls(**{**fields, "breaks": tuple(breaks)})

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where it stands as whole words."""
        if self.breaks is not None:
            return Spelling(self.first, self.length, self.hash, self.breaks).spans(text)
        spaced = _LINE_BREAK.sub(lambda gap: " " * len(gap[0]), text)
        hits = _hits(_lower(" ".join(spaced.split())), self)
        if not hits:
            return []
        origin = [at for word in _WORD.finditer(spaced) for at in range(word.start(), word.end() + 1)]
        return [(origin[start], origin[start + self.length - 1] + 1) for start in hits]


def marks_of(passage: str, item: str = "") -> list[Forgotten]:
    """One for a passage's letters, and before it one for its characters if it starts or ends with a sign.

    A shorter text, such as "yes", gets none: it goes with its item, and is not hunted down elsewhere.
    """
    marks, now = [], time.time()
    exact, flat = _lower(" ".join(_LINE_BREAK.sub(" ", passage).split())), spellings.letters(passage)
    has_letters = len(unicodedata.normalize("NFC", flat).encode()) >= _SHORTEST
    is_all_covered = has_letters and spellings.letters(exact[0]) and spellings.letters(exact[-1])
    if len(exact.encode()) >= _SHORTEST and not is_all_covered:
        marks.append(Forgotten(exact[0], len(exact), digest(exact, length=16), now, item=item))
    if has_letters:
        breaks = tuple(spellings.breaks_of(passage))
        marks.append(Forgotten(flat[0], len(flat), spellings.learn(flat), now, breaks, item=item))
    return marks


def _lower(text: str) -> str:
    """Lower case that keeps every character in its position."""
    lowered = text.lower()
    if len(lowered) == len(text):
        return lowered
    return "".join(char.lower()[0] for char in text)


def erase(text: str, marks: Sequence[Forgotten]) -> str:
    for mark in marks:
        text = spellings.erased(text, mark.spans(text))
    return text


def _hits(flat: str, mark: Forgotten) -> list[int]:
    hits, start = [], flat.find(mark.first)
    while 0 <= start <= len(flat) - mark.length:
        end = start + mark.length
        if (
            not _within_a_word(flat, start)
            and not _within_a_word(flat, end)
            and digest(flat[start:end], length=16) == mark.hash
        ):
            hits.append(start)
            start = end - 1
        start = flat.find(mark.first, start + 1)
    return hits


def _within_a_word(text: str, position: int) -> bool:
    """Scripts from Thai on set no spaces between words, or join particles to them."""
    around = text[max(position - 1, 0) : position + 1]
    return len(around) == 2 and around.isalnum() and max(around) < "\u0e00"


def said_again(marks: Sequence[Forgotten], typed: str, at: float) -> tuple[Forgotten, ...]:
    """The marks, after the user has typed this."""
    updated = list(marks)
    for index, mark in enumerate(marks):
        if mark.at < at and not mark.back and mark.spans(typed):
            updated[index] = replace(mark, back=at)
    return tuple(updated)


class Cleaner(Struct, frozen=True):
    secrets: bool = True
    forgotten: tuple[Forgotten, ...] = ()

    def __call__(self, text: str, limit: int = 0) -> str:
        """Make text safe to keep, and at most `limit` characters long if a limit is given."""
        if not text:
            return text
        text = strip_private(text)
        if limit and len(text) > 2 * (limit + _MARGIN):
            text = f"{text[: limit + _MARGIN]}\n{text[-limit - _MARGIN :]}"
        text = printable(text)
        if self.secrets:
            text = redact(text)
        if self.forgotten:
            text = erase(text, [mark for mark in self.forgotten if not mark.back])
        return clip_middle(text, limit) if limit else text

    def deep(self, value: Any) -> Any:
        """Clean every string in a JSON value."""
        if isinstance(value, str):
            return self(value)
        if isinstance(value, dict):
            return {key: self.deep(inner) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.deep(inner) for inner in value]
        return value

    def as_of(self, moment: float) -> "Cleaner":
        """What was said before the user brought some words back stays without them."""
        marks = list(self.forgotten)
        for index, mark in enumerate(marks):
            if moment < mark.back:
                marks[index] = replace(mark, back=0.0)
        return Cleaner(self.secrets, tuple(marks))


def cleaned(event: Event, clean: Cleaner) -> Event:
    """Whatever comes after this step may keep any text that it is given."""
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
    changes: dict[str, Any] = {}
    for name, limit in _TEXTS.get(type(event), {}).items():
        text = getattr(event, name)
        if (safe := clean(text, limit)) != text:
            changes[name] = safe
    return replace(event, **changes) if changes else event


def _request(text: str, clean: Cleaner) -> str:
    """Redacted before it is cut to size, so that no cut leaves half a secret."""
    if len(text) <= REQUEST_LIMIT:
        return clean(text)
    text = strip_private(text)
    head = clean(text[: REQUEST_LIMIT + _REQUEST_END])
    if len(head) <= REQUEST_LIMIT and len(text) <= REQUEST_LIMIT:
        return head
    head = head[: REQUEST_LIMIT - _REQUEST_END]
    tail = clean(text[-2 * _REQUEST_END :])[-_REQUEST_END:]
    count = len(text) + skipped_in(text) - len(head) - len(tail)
    return f"{head}\n{skipped(count)}\n{tail}"
