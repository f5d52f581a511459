"""`logs`: the log of the hooks and the worker."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from handover.host import log
from handover.host.json_decoder import decode_json
from handover.project import Project

_POLL = 0.2


class LogLine(Struct, frozen=True):
    timestamp: str
    event: str
    fields: dict[str, object]


def logs(project: Project, lines: int, follow: bool) -> Iterator[LogLine]:
    """The last records, and with `follow` each new one as it comes."""
    project.require_known()
    path = project.state / log.NAME
    records, offset = read(path)
    if lines:
        yield from records[-lines:]
    while follow:
        time.sleep(_POLL)
        new, offset = read(path, offset)
        yield from new


def read(path: Path, offset: int = 0) -> tuple[list[LogLine], int]:
    """The records from an offset on, in the order of their times, and the offset after them."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return [], 0
    if offset > len(data):  # A shorter file has been rotated.
        offset = 0
    end = data.rfind(b"\n") + 1
    found = []
    for line in data[offset:end].splitlines():
        with contextlib.suppress(ValueError, TypeError):  # A full disk leaves half a line.
            fields = {**decode_json(line, lenient=True)}
            found.append(LogLine(fields.pop("timestamp", ""), fields.pop("event", ""), fields))
    return sorted(found, key=lambda record: record.timestamp[:19]), end
