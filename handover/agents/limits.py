"""Recognizing a usage limit in a client's error, and reading when it resets.

Claude Code and Codex mark a limit in their records, which `claude/limits.py` and `codex/limits.py` read.
"""

import re
import time
import zoneinfo
from datetime import datetime, timedelta, tzinfo

from handover import config
from handover.model.events import Ended, Ending
from handover.text import lazy_regex

_MESSAGE_LENGTH = 300
_INNER_MESSAGE = lazy_regex(r'"message":\s*"((?:[^"\\]|\\.)+)"')
_CLOCK = lazy_regex(
    r"(?:resets|try again at)\s+(?:(?P<month>[a-z]{3})[a-z]*\.? (?P<day>\d{1,2})(?:st|nd|rd|th)?,?\s+"
    r"(?:\d{4},?\s+)?(?:at )?)?(?P<hour>\d{1,2})(?::(?P<minute>\d\d))?\s*(?P<half>[ap])m"
    r"(?:\s*\((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


def ending_of_error(at: float, error: str) -> Ended:
    """A bare 429 may pass in a second, so only an error that says that the allowance is spent is a limit."""
    inner = _INNER_MESSAGE.search(error)
    message = inner[1] if inner else error
    if re.search(config.load("agents")["turns"]["spent"], error, re.IGNORECASE):
        return Ended(at, Ending.LIMIT, message[:_MESSAGE_LENGTH])
    return Ended(at, Ending.ERROR, message[:_MESSAGE_LENGTH])


def reset_time(message: str, now: float = 0.0) -> float:
    """Read "resets 12:26pm (UTC)" or "try again at Dec 28th, 2026 9:05 AM" as an epoch, or give 0."""
    match = _CLOCK.search(message)
    if not match:
        return 0.0
    hour = int(match["hour"]) % 12
    if match["half"].lower() == "p":
        hour += 12
    try:
        today = datetime.fromtimestamp(now or time.time(), _zone(match["zone"]))
        moment = today.replace(hour=hour, minute=int(match["minute"] or 0), second=0, microsecond=0)
        if match["month"]:
            month = _MONTHS.split().index(match["month"].lower()) + 1
            moment = moment.replace(today.year + (month < today.month), month, int(match["day"]))
        # The clients round down to the minute, so a time that has just passed is not tomorrow's.
        elif moment < today - timedelta(minutes=5):
            moment += timedelta(days=1)
    except ValueError:
        return 0.0
    return moment.timestamp()


def _zone(name: str | None) -> tzinfo | None:
    if not name:
        return None
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, OSError):
        return None
