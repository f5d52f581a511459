"""The sessions that are being followed, with how far each has been read."""

import json
import time
from typing import Any

from msgspec import to_builtins
from msgspec.structs import asdict

from handover.agents.transcript import Cursor
from handover.facts.progress import Progress
from handover.store import unread
from handover.store.queries import Queries
from handover.store.rows import PAST, Session
from handover.store.tables import SessionRow


def _session(*row: Any) -> Session:
    """A session whose place is damaged is read from its start again. Its turns are known by their keys."""
    stored = dict(zip(Session.__struct_fields__, row, strict=True))
    stored["cursor"], stored["progress"] = _place(stored["cursor"], stored["progress"]) or (
        Cursor(),
        Progress(),
    )
    return Session(**stored)


def _place(cursor: str, progress: str) -> tuple[Cursor, Progress] | None:
    try:
        return Cursor(**json.loads(cursor)), Progress.restored(progress)
    except (ValueError, TypeError, AttributeError):
        return None


def _columns(session: Session) -> dict[str, Any]:
    plain = asdict(session)
    return plain | {name: json.dumps(to_builtins(plain[name])) for name in ("cursor", "progress")}


class Sessions(Queries):
    def get(self, id: str) -> Session | None:
        return self._first(_session, SessionRow.whole_rows().where(SessionRow.id == id))

    def damaged(self, only: str | None = None) -> list[str]:
        query = SessionRow.select(SessionRow.id, SessionRow.cursor, SessionRow.progress)
        rows = self.db.execute(query if only is None else query.where(SessionRow.id == only))
        return [id for id, cursor, progress in rows if _place(cursor, progress) is None]

    def ids(self) -> list[str]:
        return self._column(SessionRow.select(SessionRow.id))

    def without_transcript(self) -> list[str]:
        recent = SessionRow.active > time.time() - 86400
        return self._column(SessionRow.select(SessionRow.id).where(recent, SessionRow.transcript == ""))

    def watched(self, also: list[str]) -> list[tuple[str, str, str]]:
        """The id, transcript and last seen signature of the recent sessions, and of some more."""
        more = SessionRow.select(SessionRow.id, SessionRow.transcript, SessionRow.seen).where(
            SessionRow.id.in_(also)
        )
        return list(dict.fromkeys([*self.db.execute_sql(unread.WATCHED), *self.db.execute(more)]))

    def recent(self, since: float, limit: int) -> list[Session]:
        query = SessionRow.whole_rows().where(SessionRow.active > since).order_by(SessionRow.active.desc())
        return self._all(_session, query.limit(limit))

    def latest_on(self, branch: str) -> Session | None:
        query = SessionRow.whole_rows().where(
            SessionRow.branch == branch, SessionRow.turn > 0, SessionRow.active != PAST
        )
        return self._first(_session, query.order_by(SessionRow.active.desc()))

    def enroll(self, session: Session) -> None:
        self.db.execute(SessionRow.insert(_columns(session)).on_conflict_ignore())

    def save(self, session: Session) -> None:
        """Call this inside the transaction that loaded it."""
        self.db.execute(SessionRow.insert(_columns(session)).on_conflict_replace())

    def change(self, id: str, **values: Any) -> None:
        self.db.execute(SessionRow.update(**values).where(SessionRow.id == id))
