"""Telling a usage limit from the other errors that end a turn of Claude Code."""

import re

from handover.agents.claude.prompts import KNOWN
from handover.agents.limits import reset_time
from handover.agents.readers import Json, table, text_of, whole
from handover.model.events import Ended, Ending
from handover.text import lazy_regex

# Versions 1.0 put the reset time after a bar.
_EPOCH = lazy_regex(r"\|(\d{10})$")
_ONE_MODEL = lazy_regex(r"(?i)(?:_|\b)(opus|sonnet|haiku)(?:$| (?:weekly )?limit)")


def ending_of_error(record: Json, text: str, at: float) -> Ended:
    """How a record with `isApiErrorMessage` ends its turn."""
    quota = table(record.get("quotaLimits"))
    resets = 0.0
    if quota.get("status", "rejected") == "rejected":
        resets = whole(quota.get("resetsAt"))
    if not resets and not _is_limit(record, text):
        return Ended(at, Ending.ERROR, text)
    limited_model = ""
    if named := _ONE_MODEL.search(text_of(quota.get("rateLimitType")) or text):
        limited_model = named[1].lower()
    return Ended(at, Ending.LIMIT, text, resets or _stated_reset(text, at), limited_model)


def _is_limit(record: Json, text: str) -> bool:
    error = text_of(record.get("error"))
    if record.get("apiError") == "usage_limit_reached" or error == "billing_error":
        return True
    if record.get("apiErrorIsTransient") or error not in ("rate_limit", "unknown", ""):
        return False
    names_reset = error == "rate_limit" and "· resets " in text
    return names_reset or re.search(KNOWN["limit"], text) is not None


def _stated_reset(text: str, at: float) -> float:
    if epoch := _EPOCH.search(text):
        return float(epoch[1])
    return reset_time(text, at)
