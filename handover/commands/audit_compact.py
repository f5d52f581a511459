"""`audit-compact`: what a compaction kept."""

from pathlib import Path

from msgspec import Struct

from handover.commands.make import SessionChoice
from handover.compaction import audit
from handover.project import Project


class Compactions(Struct, frozen=True):
    transcript: Path
    boundaries: list[audit.Boundary]


def audit_compact(project: Project, choice: SessionChoice) -> Compactions:
    path = choice.path(project)
    return Compactions(path, [audit.judged(boundary) for boundary in audit.boundaries(path, project.cleaner)])
