"""What `handover.compaction.audit` lost."""

from handover import events
from handover._released.facts_extract import Extractor
from handover.compaction.audit import Boundary, boundary_at
from handover.facts.page import Page
from handover.privacy.events import cleaned


def before(event: events.Compaction, extractor: Extractor) -> Boundary:
    extractor.flush()
    safe = cleaned(event, extractor.clean)
    assert isinstance(safe, events.Compaction)
    return boundary_at(
        safe, Page(extractor.ledger, extractor.progress, extractor.agent, extractor.session, extractor.branch)
    )
