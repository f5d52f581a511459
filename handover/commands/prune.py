"""`prune`: resolve the branches that are merged or gone."""

from msgspec.structs import replace

from handover.commands import access, board, resolve
from handover.commands.resolve import Resolved
from handover.project import Project


def prune(project: Project, dry_run: bool) -> list[Resolved]:
    with access.caught_up(project, "prune", to_change=not dry_run) as store:
        gone = [row for row in board.rows(store) if row.prunable]
        if dry_run:
            return [Resolved(row.branch, None, why=row.prunable) for row in gone]
        return [replace(resolve.close(store, row.branch, "prune"), why=row.prunable) for row in gone]
