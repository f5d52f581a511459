"""`hook`, with no agent named: write a session's record."""

from pathlib import Path

from handover.compaction import records
from handover.store import inbox


def hook(kind: str, transcript: Path, format: str, out: Path | None) -> Path | None:
    """Write it for the project in the working directory, and return where."""
    if inbox.switched_on("DISABLE") or inbox.switched_on("WORKER"):
        return None
    return records.of_transcript(kind, transcript, format, out)
