"""What the readers of all agents share."""

import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Protocol

from handover.events import Event

Json = dict[str, Any]
# Where a hook stands in its file: event, group and position in the group.
Position = tuple[str, int, int]


class UnknownRecordError(Exception):
    """A well-formed record of a type that the reader has never seen."""


class Reader(Protocol):
    """Turns records into events. All that it remembers is in `state`, which is saved as JSON.

    It keeps `session`, `cwd` (where the client was started, or where it has `moved`) and `branch` there when it
    learns them. While an interrupt would take the last prompt back, `recallable` says from when on.
    """

    state: Json

    def skips(self, line: bytes) -> bool:
        """Tell cheaply that a line holds nothing of use. Saying no is always safe."""

    def feed(self, record: Json, at: float) -> Iterator[Event]: ...

    def helpers(self, transcript: Path) -> list[Path]:
        """The transcripts of this session's subagents."""

    def ancestor(self, transcript: Path) -> tuple[Path, int] | None:
        """For a fork that holds no history: the transcript that does, and how many of its bytes count."""


def text_of(content: object) -> str:
    """The text of a string, or of a list of content parts."""
    if isinstance(content, str):
        return content
    parts = content if isinstance(content, list) else []
    return "\n".join(p["text"] for p in parts if isinstance(p, dict) and isinstance(p.get("text"), str))


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def whole(value: object) -> int:
    return number(value) or 0


def number(value: object) -> int | None:
    """A whole number, however the JSON spelled it."""
    try:
        return int(value) if isinstance(value, int | float | str) and abs(float(value)) < 1e15 else None
    except (ValueError, OverflowError):
        return None


def call_key(id: object) -> int:
    """A reader's state is redacted when it is saved, and a call's id looks like a secret."""
    return zlib.crc32(str(id).encode("utf-8", "replace"))


def remember(entries: list[Any], entry: Any, limit: int) -> None:
    """Append to a list in a reader's state, which must stay bounded."""
    entries.append(entry)
    del entries[:-limit]
