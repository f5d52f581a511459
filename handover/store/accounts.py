"""What each session's hooks saw of its account. Hooks import this: standard library only."""

from handover.host import accounts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


def get(database: "Connection", session: str) -> dict[str, str]:
    rows = database.execute("select marks from account where session = ?", (session,)).fetchall()
    return accounts.from_text(rows[0][0]) if rows else {}


def update(database: "Connection", session: str, seen: dict[str, str]) -> None:
    known = get(database, session)
    merged = accounts.merged(known, seen)
    if merged != known:
        database.execute("insert or replace into account values (?, ?)", (session, accounts.as_text(merged)))
