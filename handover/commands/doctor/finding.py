"""What a check reports."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

FIX = "Run `handover doctor --fix`."
# A flag: what the log holds from before it has been seen.
ACKNOWLEDGED = "doctor-fix"
RECENT = 86400


class Finding(Struct, frozen=True):
    check: str
    level: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""
    fix: Callable[[], object] | None = None


class Repair(Struct, frozen=True):
    """What a remedy returns if the user has to know how it went."""

    words: str
