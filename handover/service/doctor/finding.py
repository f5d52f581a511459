"""What a check reports."""

from collections.abc import Callable
from typing import Literal

from handover.values import frozen

FIX = "Run `handover doctor --fix`."
# A stamp: what the hooks' log holds from before it has been seen.
ACKNOWLEDGED = "doctor-fix"
RECENT = 86400


@frozen
class Finding:
    check: str
    level: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""
    fix: Callable[[], object] | None = None


@frozen
class Outcome:
    """What a remedy returns if the user has to know how it went."""

    words: str
