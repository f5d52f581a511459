"""The log of the consumer and that of the hooks, as one."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from handover.project import Project
from handover.store import inbox
from handover.tasks import log

_POLL = 0.2


class Record(Struct, frozen=True):
    timestamp: str
    event: str
    fields: dict[str, object]


def records(project: Project, lines: int, follow: bool) -> Iterator[Record]:
    """The last records, and with `follow` each new one as it comes."""
    project.require_known()
    offsets = {project.state / name: 0 for name in (log.NAME, inbox.HOOK_LOG)}
    earlier = _new_records(offsets)
    yield from earlier[-lines:] if lines else ()
    while follow:
        time.sleep(_POLL)
        yield from _new_records(offsets)


def _new_records(offsets: dict[Path, int]) -> list[Record]:
    found: list[Record] = []
    for path, offset in offsets.items():
        data = path.read_bytes() if path.exists() else b""
        start = offset if offset <= len(data) else 0  # A shorter file has been rotated.
        offsets[path] = data.rfind(b"\n") + 1
        found += map(_record, data[start : offsets[path]].decode("utf-8", "replace").splitlines())
    return sorted(found, key=lambda record: record.timestamp[:19])


def _record(line: str) -> Record:
    try:
        fields = {**json.loads(line)}
    except (ValueError, TypeError):
        when, action, detail, *_ = *line.split(" ", 2), "", ""
        return Record(when, f"hook_{action}", {"detail": detail})
    return Record(fields.pop("timestamp", ""), fields.pop("event", ""), fields)
