"""The sessions that are being followed, with how far each has been read."""

import json
import time
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from handover.agents.transcript import Cursor
from handover.extract.context import Progress
from handover.host.json_decoder import decode_json
from handover.store import queries, unread
from handover.store.queries import Queries
from handover.store.rows import PAST, Session
from handover.store.tables import SessionTable


class Sessions(Queries):
    def get(self, id: str) -> Session | None:
        row = queries.row_with(self.db, SessionTable, "id", id)
        return _from_row(**row) if row else None

    def damaged(self, only: str | None = None) -> list[str]:
        query = SessionTable.select(SessionTable.id, SessionTable.cursor, SessionTable.progress)
        if only is not None:
            query = query.where(SessionTable.id == only)
        rows = self.db.execute(query)
        return [id for id, cursor, progress in rows if _reading_position(cursor, progress) is None]

    def ids(self) -> list[str]:
        return self._column(SessionTable.select(SessionTable.id))

    def without_transcript(self) -> list[str]:
        recent = SessionTable.active > time.time() - 86400
        return self._column(SessionTable.select(SessionTable.id).where(recent, SessionTable.transcript == ""))

    def watched(self, also: list[str]) -> list[tuple[str, str, str]]:
        """The id, transcript and last seen signature of the recent sessions, and of some more."""
        more = SessionTable.select(SessionTable.id, SessionTable.transcript, SessionTable.seen).where(
            SessionTable.id.in_(also)
        )
        return list(dict.fromkeys([*self.db.execute_sql(unread.WATCHED), *self.db.execute(more)]))

    def recent(self, since: float, limit: int) -> list[Session]:
        query = (
            SessionTable.whole_rows().where(SessionTable.active > since).order_by(SessionTable.active.desc())
        )
        return self._all(_from_row, query.limit(limit))

    def latest_on(self, branch: str) -> Session | None:
        query = SessionTable.whole_rows().where(
            SessionTable.branch == branch, SessionTable.turn > 0, SessionTable.active != PAST
        )
        return self._first(_from_row, query.order_by(SessionTable.active.desc()))

    def enroll(self, session: Session) -> None:
        queries.insert(self.db, SessionTable, _columns(session), "insert or ignore")

    def save(self, session: Session) -> None:
        """Call this inside the transaction that loaded it."""
        queries.insert(self.db, SessionTable, _columns(session), "insert or replace")

    def change(self, id: str, **values: Any) -> None:
        queries.update(self.db, SessionTable, id, values)


def _from_row(cursor: str, progress: str, **columns: Any) -> Session:
    """A session whose position is damaged is read from its start again. Its turns are known by their keys."""
    position = _reading_position(cursor, progress)
    if position is None:
        return Session(**columns)
    return Session(cursor=position[0], progress=position[1], **columns)


def _reading_position(cursor: str, progress: str) -> tuple[Cursor, Progress] | None:
    try:
        return Cursor(**decode_json(cursor)), Progress.restored(progress)
    except (ValueError, TypeError, AttributeError):
        return None


def _columns(session: Session) -> dict[str, Any]:
    plain = asdict(session)
    return plain | {name: json.dumps(to_builtins(plain[name])) for name in ("cursor", "progress")}
