"""The state of each worktree's note: whether it has to be written again, and what went wrong the last time."""

from typing import Any

from handover.store.queries import Queries
from handover.store.rows import WorktreeRow
from handover.store.tables import WorktreeTable


class Worktrees(Queries):
    def get(self, root: str) -> WorktreeRow:
        query = WorktreeTable.whole_rows().where(WorktreeTable.root == root)
        return self._first(WorktreeRow, query) or WorktreeRow(root)

    def outdated(self) -> list[str]:
        return self._column(WorktreeTable.select(WorktreeTable.root).where(WorktreeTable.stale > 0))

    def enroll(self, root: str) -> None:
        self.db.execute(WorktreeTable.insert(root=root).on_conflict_ignore())

    def remove(self, root: str) -> None:
        self.db.execute(WorktreeTable.delete().where(WorktreeTable.root == root))

    def change(self, root: str, **fields: Any) -> None:
        self.db.execute(WorktreeTable.update(**fields).where(WorktreeTable.root == root))

    def outdate(self, root: str) -> None:
        """Say that a worktree's note has to be written again."""
        self.enroll(root)
        self.change(root, stale=WorktreeTable.stale + 1)

    def outdate_all(self) -> None:
        self.db.execute(WorktreeTable.update(stale=WorktreeTable.stale + 1))

    def settle(self, written: WorktreeRow, problems: list[str]) -> None:
        """Take off the changes that a note now shows. Those made meanwhile still count."""
        self.change(
            written.root, stale=WorktreeTable.stale - written.stale, error="\n".join(dict.fromkeys(problems))
        )
