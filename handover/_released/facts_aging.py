"""`handover.facts.aging`. Items now leave the note with their topic."""

from handover.facts.page import Page
from handover.facts.progress import Progress
from handover.items import Kind, Ledger, Origin, Reason, Source

_MOST = {"goal": 1, "request": 40, "constraint": 30, "decision": 20, "failure": 8, "attempt": 8}
_MOST |= {"todo": 40, "done": 12, "file": 80, "command": 15, "reply": 4}
_SECONDS = 30 * 86400


def trim(ledger: Ledger, branch: str, now: Source) -> None:
    page = Page(ledger, Progress(), now.agent, now.session, branch)
    for kind, most in _MOST.items():
        page.keep_newest(page.of(Kind(kind)), most)
        for item in page.of(Kind(kind)):
            if item.origin not in (Origin.IMPORTED, Origin.HAND) and now.at - item.source.at > _SECONDS:
                ledger.close(item, Reason.OLD)
