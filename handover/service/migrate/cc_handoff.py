"""cc-handoff. Its notes are read as they are, so only its Stop check has to be carried over."""

import os

from handover.install import originals
from handover.project import Project
from handover.store import tracked


def enforced(project: Project) -> bool:
    """It checks wherever it has notes, unless told not to. Notes that a teammate's handover wrote do not count."""
    if os.environ.get("HANDOFF_STOP_ENFORCE") == "0":
        return False
    theirs = (not originals.is_our_note(path.read_bytes()) for path in tracked.branch_files(project).values())
    return tracked.legacy_note(project).exists() or any(theirs)
