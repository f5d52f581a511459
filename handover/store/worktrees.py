"""The state of each worktree's note, and of each note file."""

from pathlib import Path
from typing import Any

from handover.store.queries import Queries
from handover.store.rows import NoteFile, Worktree
from handover.store.tables import NoteFileRow, WorktreeRow


class Worktrees(Queries):
    def get(self, root: str) -> Worktree:
        return self._first(Worktree, WorktreeRow.whole_rows().where(WorktreeRow.root == root)) or Worktree(
            root
        )

    def outdated(self) -> list[str]:
        return self._column(WorktreeRow.select(WorktreeRow.root).where(WorktreeRow.stale > 0))

    def enroll(self, root: str) -> None:
        self.db.execute(WorktreeRow.insert(root=root).on_conflict_ignore())

    def remove(self, root: str) -> None:
        self.db.execute(WorktreeRow.delete().where(WorktreeRow.root == root))

    def change(self, root: str, **fields: Any) -> None:
        self.db.execute(WorktreeRow.update(**fields).where(WorktreeRow.root == root))

    def outdate(self, root: str) -> None:
        """Say that a worktree's note has to be written again."""
        self.enroll(root)
        self.change(root, stale=WorktreeRow.stale + 1)

    def outdate_all(self) -> None:
        self.db.execute(WorktreeRow.update(stale=WorktreeRow.stale + 1))

    def settle(self, written: Worktree, problems: list[str]) -> None:
        """Take off the changes that a note now shows. Those made meanwhile keep their mark."""
        self.change(
            written.root, stale=WorktreeRow.stale - written.stale, error="\n".join(dict.fromkeys(problems))
        )

    def file(self, path: Path) -> NoteFile:
        query = NoteFileRow.whole_rows().where(NoteFileRow.path == str(path))
        return self._first(NoteFile, query) or NoteFile(str(path))

    def files_seen(self) -> set[str]:
        return set(self._column(NoteFileRow.select(NoteFileRow.path).where(NoteFileRow.seen != "")))

    def saw(self, path: Path, mark: str, revision: str = "") -> None:
        self.db.execute(
            NoteFileRow.insert(path=str(path), seen=mark, revision=revision).on_conflict_replace()
        )

    def agent_edited(self, path: Path, at: float) -> None:
        self.db.execute(NoteFileRow.insert(path=str(path)).on_conflict_ignore())
        self.db.execute(NoteFileRow.update(agent_edit=at).where(NoteFileRow.path == str(path)))
