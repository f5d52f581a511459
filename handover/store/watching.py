"""Which sessions are looked at though no hook has reported them. The ready brief needs this: standard library only."""

import os

from handover.host import journal
from handover.host.places import SPOOL, Place
from handover.store import grounds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# Those of the last two weeks: the latest 200, and any that has not been read yet.
_RECENT = "select rowid from session where active > strftime('%s', 'now', '-14 days') + 0"
WATCHED = f"""select id, transcript, seen from session
    where rowid in ({_RECENT} and seen = '') or rowid in ({_RECENT} order by active desc limit 200)"""
_BACKLOG = """select 1 from job where state in ('pending', 'retrying') and not read and event != 'import'
    union all select 1 from worktree where stale > 0"""


def has_moved(database: "Connection", place: Place, newcomer: str = "") -> bool:
    """Whether any transcript or job is left to catch up with, apart from a session that is only starting."""
    spool = place.file(SPOOL)
    if database.execute(_BACKLOG).fetchone() or (os.path.isdir(spool) and os.listdir(spool)):
        return True
    known = {id for (id,) in database.execute("select id from session")}
    if journal.sessions(place.state) - known - {newcomer}:
        return True
    return any(
        grounds.signature(path) not in (seen, "") for _, path, seen in database.execute(WATCHED).fetchall()
    )
