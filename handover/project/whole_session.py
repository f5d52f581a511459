"""A transcript taken as one topic, with no set-up and no database."""

import contextlib
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover import slices
from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.agents.transcript import Cursor
from handover.extract.context import Progress, SessionContext
from handover.extract.session import Extractor
from handover.host import child_process, folders
from handover.host.child_process import ChildFailedError
from handover.model.events import Event
from handover.model.items import Item
from handover.model.ledger import Ledger
from handover.privacy import Cleaner, erase
from handover.slices import Slice

Watch = Callable[[Event, Extractor], None]

# In bytes: a shorter transcript is read before a child process has started.
_WORTH_A_CHILD = 8_000_000


class WholeSession(Struct, frozen=True):
    agent: Agent
    id: str
    branch: str
    items: list[Item]
    progress: Progress
    cursor: Cursor


def read(path: Path, clean: Cleaner, watch: Watch | None = None) -> WholeSession:
    """`watch` sees each redacted event before it is applied.

    A long transcript is read and redacted in a child process, while this one extracts.
    """
    agent = transcript.require_agent(path)
    arguments = (path, agent.name, clean, watch is not None)
    if watch is None and path.stat().st_size >= _WORTH_A_CHILD and child_process.cores() > 1:
        with (
            contextlib.suppress(ChildFailedError),
            child_process.running(slices.of_whole, *arguments) as found,
        ):
            return _extract(path, agent, found, clean, None)
    return _extract(path, agent, slices.of_whole(*arguments), clean, watch)


def read_end(path: Path, clean: Cleaner) -> WholeSession:
    """Only its last turns."""
    agent = transcript.require_agent(path)
    return _extract(path, agent, slices.of_end(path, agent.name, clean), clean, None)


def _extract(
    path: Path, agent: Agent, found: Iterator[Slice], clean: Cleaner, watch: Watch | None
) -> WholeSession:
    context = SessionContext(Ledger(), Progress(), agent.name, "", "session")
    extractor, cursor = Extractor(context), Cursor()
    for part in found:
        context.session, context.paths, cursor = part.session, part.paths, part.cursor or cursor
        for event in part.events:
            if watch:
                watch(event, extractor)
            extractor.apply(event)
        context.ledger.changes.clear()  # Nothing stores them, and they would grow with the transcript.
    extractor.flush()
    branch = erase(folders.branch_label(cursor.learned("branch") or folders.NO_GIT), clean.forgotten)
    items = [replace(item, branch=item.branch and branch) for item in context.ledger.all()]
    return WholeSession(agent, context.session or path.stem, branch, items, context.progress, cursor)
