"""`block`: what a branch waits for."""

from handover.commands import access, resolve, save
from handover.ingest import note_file
from handover.model.items import BlockItem, Reason
from handover.project import Project


def block(project: Project, reason: str | None) -> bool:
    """Mark the current branch as blocked, or clear that with None. Returns whether it was blocked before."""
    with access.caught_up(project, "block", to_change=True) as store:
        branch = project.worktree.branch()
        resolve.keep_revision(store, branch, "before block")
        with store.items.editing(branch) as ledger:
            before = ledger.of(BlockItem, branch)
            for old in before:
                ledger.close(old, Reason.RESOLVED)
            if reason is not None:
                ledger.put(save.by_hand(project, BlockItem, reason))
        note_file.publish(store, "block")
        return bool(before)
