"""When a session's new turns are worth a call."""

from collections.abc import Sequence

from msgspec import Struct

# This much new digest is worth a call without waiting for a quiet spell.
PART_BYTES = 48_000


class Unsent(Struct, frozen=True):
    """Work that the model has not been told of."""

    at: float
    size: int
    # Its session has ended or is about to be compacted, or the user has asked for the note.
    urgent: bool = False


def due_at(unsent: Sequence[Unsent], quiet_seconds: float) -> float:
    """0 for at once."""
    if any(work.urgent for work in unsent) or sum(work.size for work in unsent) >= PART_BYTES:
        return 0.0
    return max(work.at for work in unsent) + quiet_seconds
