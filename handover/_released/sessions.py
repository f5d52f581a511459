"""`handover.sessions`."""

import os
from collections.abc import Callable
from pathlib import Path

from handover._released.facts_extract import Extractor
from handover.agents import transcript
from handover.events import Event
from handover.facts.progress import Progress
from handover.host import places
from handover.items import Ledger
from handover.privacy import Cleaner
from handover.store import transcripts


def read(
    path: Path, clean: Cleaner, watch: Callable[[Event, Extractor], None] | None = None
) -> transcripts.Reading:
    if watch is None:
        return transcripts.read_whole(path, clean)
    agent, cursor = transcript.require_agent(path), transcript.Cursor()
    extractor = Extractor(Ledger(), Progress(), agent.name, "", clean)
    extractor.branch = "session"
    for event in transcript.read_whole(path, agent, cursor):
        _learn(extractor, cursor, path)
        watch(event, extractor)
        extractor.apply(event)
    extractor.move(cursor.state.get("branch") or places.NO_GIT, carry=True)
    session, items = extractor.session or path.stem, extractor.ledger.all()
    return transcripts.Reading(agent, session, extractor.branch, items, extractor.progress, cursor)


def _learn(extractor: Extractor, cursor: transcript.Cursor, path: Path) -> None:
    extractor.session = extractor.session or cursor.state.get("session") or path.stem
    if not extractor.root and (cwd := cursor.state.get("cwd")):
        extractor.root = places.locate(cwd).root if os.path.isdir(cwd) else cwd
