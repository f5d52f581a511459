"""The stored revisions of the note."""

import json
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from handover.errors import HandoverError
from handover.host.json_decoder import decode_json
from handover.model.items import Item
from handover.store.queries import LARGEST_ID, Queries
from handover.store.rows import Revision, Sources
from handover.store.tables import RevisionTable

if TYPE_CHECKING:
    from handover.note.render import Note

FOR_GIT = "(for git)"


class Revisions(Queries):
    def add(
        self,
        note: "Note",
        branch: str,
        cause: str,
        open_items: Iterable[Item] = (),
        topic: str = "",
        at: float = 0,
    ) -> int:
        row = RevisionTable.insert(
            revision=note.revision.lower(),
            branch=branch,
            topic=topic,
            at=at or time.time(),
            cause=cause,
            text=note.text,
            sources=json.dumps(note.sources, ensure_ascii=False),
            open_items=json.dumps([item.id for item in open_items]),
        )
        return self._insert(row)

    def add_if_new(
        self, note: "Note", branch: str, cause: str, open_items: Iterable[Item], topic: str = ""
    ) -> int:
        """Store a revision, unless it is the one stored last for its branch and file."""
        same_file = RevisionTable.cause.endswith(FOR_GIT) == cause.endswith(FOR_GIT)
        last = self._first(_from_row, _newest(RevisionTable.branch == branch, same_file))
        if last and (last.revision, last.topic) == (note.revision, topic):
            return last.id
        return self.add(note, branch, cause, open_items, topic)

    def newest(self, limit: int) -> list[Revision]:
        return self._all(_from_row, _newest().limit(limit))

    def latest_on(self, branch: str, before: int = LARGEST_ID) -> Revision | None:
        return self._first(_from_row, _newest(RevisionTable.branch == branch, RevisionTable.id < before))

    def named(self, revision: str) -> Revision | None:
        if not revision:
            return None
        return self._first(_from_row, _newest(RevisionTable.revision == revision.lower()))

    def numbered(self, number: int) -> Revision:
        found = None
        if 0 < number < LARGEST_ID:
            found = self._first(_from_row, _newest(RevisionTable.id == number))
        if found is None:
            raise HandoverError(f"There is no version {number}. `handover history` lists them.")
        return found

    def last_found(self, branch: str, name: str) -> Revision | None:
        """The latest that came from elsewhere, in the file with this name."""
        return self._first(
            _from_row, _newest(RevisionTable.branch == branch, RevisionTable.cause == f"found {name}")
        )

    def tracked(self, branch: str, limit: int) -> list[Revision]:
        """The latest of a tracked note of ours, whether it was written here or came from elsewhere."""
        is_found = RevisionTable.cause.startswith("found ") & RevisionTable.text.contains(
            "\nrevision: shared\n"
        )
        query = _newest(RevisionTable.branch == branch, is_found | RevisionTable.cause.endswith(FOR_GIT))
        return self._all(_from_row, query.limit(limit))

    def lines_shared(self, branch: str) -> Sources:
        """The lines that this clone has lately written for git to carry, with their items."""
        query = _newest(RevisionTable.branch == branch, RevisionTable.cause.endswith(FOR_GIT)).limit(20)
        return {line: ids for row in self._all(_from_row, query) for line, ids in row.sources.items()}

    def lines_shown(self, branch: str) -> Sources:
        """The lines that the branch's notes have lately had, with their items."""
        return {line: ids for row in self.written_on(branch, 30) for line, ids in row.sources.items()}

    def written_on(self, branch: str, limit: int) -> list[Revision]:
        """The latest revisions that we wrote ourselves."""
        foreign = RevisionTable.cause.startswith("edited ") | RevisionTable.cause.startswith("found ")
        return self._all(_from_row, _newest(RevisionTable.branch == branch, ~foreign).limit(limit))


def _from_row(sources: str, open_items: str, **columns: Any) -> Revision:
    return Revision(sources=decode_json(sources), open_items=decode_json(open_items), **columns)


def _newest(*conditions: Any) -> Any:
    query = RevisionTable.whole_rows().order_by(RevisionTable.id.desc())
    if conditions:
        query = query.where(*conditions)
    return query
