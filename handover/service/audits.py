"""What a compaction kept, and what became of the skills and instruction files."""

from pathlib import Path

from msgspec import Struct

from handover.compaction import audit, instructions, snapshots
from handover.errors import HandoverError
from handover.project import Project
from handover.service.sessions import Choice


class Compactions(Struct, frozen=True):
    transcript: Path
    boundaries: list[audit.Boundary]


class Compared(Struct, frozen=True):
    snapshot: Path
    problems: list[instructions.Problem]
    fine: list[str]


def compactions(project: Project, choice: Choice) -> Compactions:
    path = choice.path(project)
    return Compactions(path, [audit.judged(boundary) for boundary in audit.boundaries(path, project.cleaner)])


def compare(
    project: Project, snapshot: Path | None, watched: snapshots.Watched, choice: Choice | None
) -> Compared:
    """With a session, added lines are checked against its latest compaction summary."""
    snapshot = snapshot or _latest_snapshot(project)
    found = audit.boundaries(choice.path(project), project.cleaner) if choice else []
    return Compared(
        snapshot, *instructions.compare(project, snapshot, watched, found[-1].summary if found else None)
    )


def restore(project: Project, snapshot: Path | None, file: Path) -> Path | None:
    """Write a file back from a snapshot, and return where its present content was put."""
    return instructions.restore(snapshot or _latest_snapshot(project), file)


def _latest_snapshot(project: Project) -> Path:
    kept = snapshots.automatic(project, project.place.branch()) or snapshots.automatic(project)
    if not kept:
        raise HandoverError(
            "There is no automatic snapshot yet. Take one with `handover snapshot -o FILE`, and pass --snapshot."
        )
    return kept[-1]
