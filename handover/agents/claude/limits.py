"""Telling a limit from the other errors that end a turn of Claude Code."""

import re

from handover.agents.base import Json, table, text_of, whole
from handover.agents.claude.prompts import KNOWN
from handover.events import Ended, Ending
from handover.text import lazy_regex

# Versions 1.0 put the reset time after a bar.
_EPOCH = lazy_regex(r"\|(\d{10})$")
_ONE_MODEL = lazy_regex(r"(?i)(?:_|\b)(opus|sonnet|haiku)(?:$| (?:weekly )?limit)")


def ending(record: Json, text: str, at: float) -> Ended:
    """How a record with `isApiErrorMessage` ends its turn."""
    resets = _quota_resets(record)
    if resets or _is_limit(record, text):
        return Ended(at, Ending.LIMIT, text, resets or _stated_reset(text, at), _model(record, text))
    return Ended(at, Ending.ERROR, text)


def _model(record: Json, text: str) -> str:
    """The model that alone is limited, if any is."""
    named = _ONE_MODEL.search(text_of(table(record.get("quotaLimits")).get("rateLimitType")) or text)
    return named[1].lower() if named else ""


def _quota_resets(record: Json) -> int:
    quota = table(record.get("quotaLimits"))
    return whole(quota.get("resetsAt")) if quota.get("status", "rejected") == "rejected" else 0


def _is_limit(record: Json, text: str) -> bool:
    error = text_of(record.get("error"))
    if record.get("apiError") == "usage_limit_reached" or error == "billing_error":
        return True
    if record.get("apiErrorIsTransient") or error not in ("rate_limit", "unknown", ""):
        return False
    names_reset = error == "rate_limit" and "· resets " in text
    return names_reset or re.search(KNOWN["limit"], text) is not None


def _stated_reset(text: str, at: float) -> float:
    from handover.agents.calls import reset_time

    epoch = _EPOCH.search(text)
    return float(epoch[1]) if epoch else reset_time(text, at)
