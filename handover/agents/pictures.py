"""The pictures of a request, from the transcript: the file that a client names is often a temporary one."""

import base64
import contextlib
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from handover.agents import transcript
from handover.agents.readers import Json, table, text_of
from handover.text import epoch

# A record is written within moments of the request that it belongs to, unless that was queued.
_WITHIN_SECONDS = 3600


class Picture(Struct, frozen=True):
    suffix: str
    data: bytes


def find(path: Path, label: str, index: int, at: float) -> Picture | None:
    """The picture at `index` in the message that has `label` and is closest to a time."""
    best, distance = None, float(_WITHIN_SECONDS)
    for record in transcript.records(path, holding=label.encode()):
        pictures = list(_pictures(_parts(record)))
        gap = abs(epoch(record.get("timestamp")) - at)
        if index < len(pictures) and gap < distance:
            best, distance = pictures[index], gap
    return best


def _parts(record: Json) -> list[Json]:
    message = table(record.get("message") or record.get("payload") or record.get("attachment"))
    parts = message.get("content") or message.get("prompt")
    if not isinstance(parts, list):
        return []
    return list(map(table, parts))


def _pictures(parts: list[Json]) -> Iterator[Picture]:
    for part in parts:
        source = table(part.get("source"))
        kind, _, data = text_of(part.get("image_url")).partition(";base64,")
        suffix = (kind or text_of(source.get("media_type"))).partition("image/")[2]
        if suffix.isalnum():
            with contextlib.suppress(ValueError):
                yield Picture(suffix, base64.b64decode(data or text_of(source.get("data")), validate=True))
