"""Whether a reply only confirms a commit, a push or a pull request, and so does not say where the work stands."""

import re

from handover.facts import prose, shell
from handover.facts.page import Page
from handover.items import CommandItem, Outcome
from handover.text import lazy_regex

_DELIVERING = ("git commit", "git push", "gh pr create")
_LONGEST, _OPENING = 900, 100
_CONFIRMS = lazy_regex(
    r"commit|push|amend|\bPR\b|pull request|\b[0-9a-f]{7,12}\b|コミット|プッシュ|提交|推送|커밋|푸시",
    re.IGNORECASE,
)
_RESERVATION = lazy_regex(
    r"\b(?:but|however|note|fail\w*|reject\w*|conflicts?|remain\w*|still|cannot|unable)\b", re.IGNORECASE
)


def is_receipt(page: Page, reply: str) -> bool:
    if len(reply) > _LONGEST or not _CONFIRMS.search(reply, 0, _OPENING):
        return False
    if prose.has_caveat(reply) or _RESERVATION.search(prose.without_code(reply)):
        return False
    ran = [item for item in page.own(CommandItem) if item.source.turn == page.progress.turn]
    return any(
        step.family in _DELIVERING
        for command in ran
        if command.outcome in (Outcome.PASSED, Outcome.UNKNOWN)
        for step in shell.parse(command.text).steps
    )
