"""Recognizing a usage limit in a client's error, and reading when it resets.

Claude Code and Codex mark a limit in their records, which `claude/limits.py` and `codex/limits.py` read. The patterns
for the other clients are in `config/agents.toml`.
"""

import re
import time
import zoneinfo
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo

from handover import config
from handover.agents.readers import whole
from handover.model.events import Ended, Ending
from handover.text import lazy_regex

_MESSAGE_LENGTH = 300
_INNER_MESSAGE = lazy_regex(r'"message":\s*"((?:[^"\\]|\\.)+)"')
_CLOCK = lazy_regex(
    r"(?:resets(?: at)?|try again at)\s+(?:(?P<month>[a-z]{3})[a-z]*\.? (?P<day>\d{1,2})(?:st|nd|rd|th)?,?\s+"
    r"(?:\d{4},?\s+)?(?:at )?)?(?P<hour>\d{1,2})(?::(?P<minute>\d\d))?\s*(?P<half>[ap])m"
    r"(?:\s*\((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)
_ESCAPES = lazy_regex(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*")
_SPACES_AND_FRAMES = lazy_regex(r"[\s\u2500-\u257f]+")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"


def ending_of_error(at: float, error: str, resets: float = 0.0) -> Ended:
    """A bare 429 may pass in a second. It is a limit if the provider names a long wait, or a spent allowance."""
    inner, known = _INNER_MESSAGE.search(error), config.load("agents")["turns"]
    message = inner[1] if inner else error
    message = message[:_MESSAGE_LENGTH]
    if is_long_wait(resets - at):
        return Ended(at, Ending.LIMIT, message, resets)
    is_passing = resets or re.search(known["passing"], error, re.IGNORECASE)
    is_spent = re.search(known["spent"], error, re.IGNORECASE)
    if re.search(known["daily"], error, re.IGNORECASE) or (is_spent and not is_passing):
        return Ended(at, Ending.LIMIT, message)
    return Ended(at, Ending.ERROR, message)


def is_long_wait(seconds: float) -> bool:
    return bool(seconds > config.load("agents")["turns"]["longest_throttle"])


def reset_in_headers(headers: Mapping[str, object], at: float) -> float:
    """When the provider that sent these with a 429 takes requests again, or 0."""
    resets = [0.0]
    if seconds := whole(headers.get("retry-after")) or whole(headers.get("retry-after-ms")) / 1000:
        resets.append(at + seconds)
    if headers.get("anthropic-ratelimit-unified-status") == "rejected":
        resets.append(whole(headers.get("anthropic-ratelimit-unified-reset")))
    for window in ("primary", "secondary"):
        if whole(str(headers.get(f"x-codex-{window}-used-percent")).partition(".")[0]) >= 100:
            resets.append(whole(headers.get(f"x-codex-{window}-reset-at")))
    return max(resets)


def limit_in_output(pattern: str, output: bytes) -> str:
    """The words in which a client's output says that it is at its limit, however they are colored and framed."""
    plain = _SPACES_AND_FRAMES.sub(" ", _ESCAPES.sub("", output.decode("utf-8", "replace")))
    found = re.search(pattern, plain)
    return found[0] if found else ""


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
