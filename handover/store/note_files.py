"""What is known of each note file: what it last held, and when an agent last edited it."""

from pathlib import Path

from handover.store.queries import Queries
from handover.store.rows import NoteFile
from handover.store.tables import NoteFileTable


class NoteFiles(Queries):
    def get(self, path: Path) -> NoteFile:
        query = NoteFileTable.whole_rows().where(NoteFileTable.path == str(path))
        return self._first(NoteFile, query) or NoteFile(str(path))

    def seen_paths(self) -> set[str]:
        return set(self._column(NoteFileTable.select(NoteFileTable.path).where(NoteFileTable.seen != "")))

    def saw(self, path: Path, fingerprint: str, revision: str = "") -> None:
        row = NoteFileTable.insert(path=str(path), seen=fingerprint, revision=revision)
        self.db.execute(row.on_conflict_replace())

    def agent_edited(self, path: Path, at: float) -> None:
        self.db.execute(NoteFileTable.insert(path=str(path)).on_conflict_ignore())
        self.db.execute(NoteFileTable.update(agent_edit=at).where(NoteFileTable.path == str(path)))
