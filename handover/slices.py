"""A transcript as slices of redacted events, with no project and no database.

A child process runs this, so it imports no more than it needs.
"""

import os
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover import agents
from handover.agents import transcript
from handover.agents.transcript import Cursor
from handover.extract.paths import Paths
from handover.extract.sifting import long_ago, only_shown, sifted
from handover.host import folders
from handover.model.events import Event, Request
from handover.model.items import MOST_REQUESTS
from handover.privacy import Cleaner, cleaned

_SLICE_EVENTS = 500
# A note shows the last commands and checks. It judges those in so many slices, which hold about a thousand tool calls.
_RECENT_SLICES = 8


class Slice(Struct, frozen=True):
    """Some events, and what was known of the session by then. Only the last has the cursor."""

    events: list[Event]
    session: str
    paths: Paths
    cursor: Cursor | None = None


def of_whole(path: Path, agent: str, clean: Cleaner, keeps_all: bool) -> Iterator[Slice]:
    """With `keeps_all`, also what no note shows."""
    cursor = Cursor()
    found = _sifted(path, cursor, transcript.read_whole(path, agents.get(agent), cursor))
    return _redacted(found if keeps_all else _shown(found), clean)


def of_end(path: Path, agent: str, clean: Cleaner) -> Iterator[Slice]:
    """Of the first record, which says whose the session is, and of the last turns."""
    cursor = Cursor()
    transcript.skip_to_end(path, agents.get(agent), cursor)
    return _redacted(_shown(_sifted(path, cursor, transcript.read(path, agents.get(agent), cursor))), clean)


def _sifted(path: Path, cursor: Cursor, found: Iterator[Event]) -> Iterator[Slice]:
    session, paths = "", Paths()
    waiting: list[Event] = []
    for raw in found:
        if not paths.root:
            session = session or cursor.learned("session") or path.stem
            if cwd := cursor.learned("cwd"):
                paths = Paths(folders.locate(cwd).root if os.path.isdir(cwd) else cwd)
        waiting += sifted(raw, paths, cursor.state.get("cwd", ""))
        if len(waiting) >= _SLICE_EVENTS:
            yield Slice(waiting, session, paths)
            waiting = []
    yield Slice(waiting, session, paths, cursor)


def _shown(found: Iterator[Slice]) -> Iterator[Slice]:
    """A slice waits until it is known to be among the last, or not."""
    recent: deque[Slice] = deque()
    requests: deque[int] = deque(maxlen=_RECENT_SLICES)
    for number, part in enumerate(found):
        shown = list(only_shown(part.events).values())
        recent.append(replace(part, events=shown))
        requests.append(sum(isinstance(event, Request) for event in shown))
        if len(recent) > _RECENT_SLICES:
            # A note has the first request and the last ones, with their answers.
            with_replies = number == _RECENT_SLICES or sum(requests) < MOST_REQUESTS
            old = recent.popleft()
            yield replace(old, events=list(long_ago(old.events, with_replies)))
    yield from recent


def _redacted(found: Iterator[Slice], clean: Cleaner) -> Iterator[Slice]:
    for part in found:
        yield replace(part, events=[cleaned(event, clean) for event in part.events])
