"""`audit`: what became of the skills and instruction files since a snapshot."""

from pathlib import Path

from msgspec import Struct

from handover.commands.make import SessionChoice
from handover.compaction import compare_snapshot, snapshots
from handover.compaction.audit import boundaries
from handover.errors import HandoverError
from handover.project import Project


class Compared(Struct, frozen=True):
    snapshot: Path
    problems: list[compare_snapshot.Problem]
    fine: list[str]


def audit(
    project: Project, snapshot: Path | None, watched: snapshots.Watched, choice: SessionChoice | None
) -> Compared:
    """With a session, added lines are checked against its latest compaction summary."""
    snapshot = snapshot or _latest_snapshot(project)
    summary = None
    if choice and (found := boundaries(choice.path(project), project.cleaner)):
        summary = found[-1].summary
    return Compared(snapshot, *compare_snapshot.compare(project, snapshot, watched, summary))


def restore(project: Project, snapshot: Path | None, file: Path) -> Path | None:
    """Write a file back from a snapshot, and return where its present content was put."""
    return compare_snapshot.restore(snapshot or _latest_snapshot(project), file)


def _latest_snapshot(project: Project) -> Path:
    kept = snapshots.automatic(project, project.worktree.branch()) or snapshots.automatic(project)
    if not kept:
        raise HandoverError(
            "There is no automatic snapshot yet. Take one with `handover snapshot -o FILE`, and pass --snapshot."
        )
    return kept[-1]
