"""`snapshot`: a copy of the skills and instruction files, for a later `audit`."""

from handover.compaction import snapshots
from handover.project import Project


def snapshot(project: Project, watched: snapshots.Watched) -> object:
    """The snapshot, as it is written to a JSON file."""
    return snapshots.take(project, watched)
