"""What happens around a compaction: snapshots, the audit and context fill."""

from enum import StrEnum


class Verdict(StrEnum):
    """What a summary did with a statement."""

    KEPT = "kept"
    DROPPED = "dropped"
    REVERSED = "reversed"
    UNKNOWN = "unknown"
