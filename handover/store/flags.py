"""Small facts that processes leave for each other: when a hook fired, who is up to date, lines for the user.

Hooks import this: standard library only. Nothing here is worth failing for, so a database that is busy,
damaged or of another format reads as empty and takes nothing.
"""

import os
import time

from handover.host import folders
from handover.host.quick_sqlite import Error

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection
    from typing import Any


# When the next hook should start a worker.
WAKE_AT = "wake at"
ANY_SESSION = "any"
# The starts of names that end in a session's id: it has had all the news, and it has an open turn.
_UP_TO_DATE, _OPEN = "up to date ", "open "
_MOST_NOTICES = 4

LAUNCH_VARIABLE = "HANDOVER_LAUNCH"


def create_triggers(database: "Connection") -> None:
    """A rule or a block that begins or ends is news for every session."""
    for change, row in (("insert", "new"), ("delete", "old")):
        database.execute(
            f"create trigger news_of_{change} after {change} on item when {row}.kind in ('rule', 'block') "
            f"begin delete from flag where name glob '{_UP_TO_DATE}*'; end"
        )


class Flags:
    def __init__(self, database: "Connection | None") -> None:
        self.database = database
        self.has_failed = database is None

    def _run(self, sql: str, *values: object) -> "tuple[list[Any], int]":
        """The rows, and how many were changed."""
        if self.database is None or self.has_failed:
            return [], 0
        try:
            cursor = self.database.execute(sql, values)
            return cursor.fetchall(), cursor.rowcount
        except Error:
            self.has_failed = True  # Each further try would wait for the lock again.
            return [], 0

    def get(self, name: str) -> str | None:
        rows, _ = self._run("select value from flag where name = ?", name)
        return str(rows[0][0]) if rows else None

    def time_of(self, name: str) -> float:
        """When a flag was last put, or 0."""
        rows, _ = self._run("select at from flag where name = ?", name)
        return float(rows[0][0]) if rows else 0.0

    def put(self, name: str, value: str = "") -> None:
        self._run("insert or replace into flag values (?, ?, ?)", name, value, time.time())

    def drop(self, name: str) -> None:
        self._run("delete from flag where name = ?", name)

    def claim(self, name: str, value: str, seconds: float) -> bool:
        """Put a flag, unless it got this value within so many seconds. Acting twice is better than not at all."""
        _, changed = self._run(
            "insert into flag values (?, ?, ?) on conflict (name) do update set value = excluded.value, "
            "at = excluded.at where value != excluded.value or abs(excluded.at - at) >= ?",
            *(name, value, time.time(), seconds),
        )
        return bool(changed) or self.has_failed

    def up_to_date_at(self, session: str) -> float:
        return self.time_of(_UP_TO_DATE + session)

    def is_up_to_date(self, session: str, branch: str) -> bool:
        """Whether a session has had all the news. If not, the items have to be looked at."""
        if self.get(_UP_TO_DATE + session) != f"{branch}\n{_personal_rules_written()}":
            return False
        unread_jobs, _ = self._run(
            "select 1 from job where state in ('pending', 'retrying') and not read and event != 'import' "
            "and session != ? and not attempts limit 1",
            session,
        )
        return not unread_jobs

    def set_up_to_date(self, session: str, branch: str) -> None:
        """Do this before looking at the items, so that work which comes in between undoes it."""
        self.put(_UP_TO_DATE + session, f"{branch}\n{_personal_rules_written()}")

    def expect_news(self, session: str) -> None:
        self.drop(_UP_TO_DATE + session)

    def tell_others(self, session: str, branch: str) -> None:
        """This session works on the branch, so the others there are no longer up to date."""
        others = (
            f"from flag where name glob '{_UP_TO_DATE}*' and name != ? and instr(value, ? || char(10)) = 1"
        )
        if self._run(f"select 1 {others}", _UP_TO_DATE + session, branch)[0]:
            self._run(f"delete {others}", _UP_TO_DATE + session, branch)

    def open_turn(self, session: str, agent: str, branch: str) -> str:
        """Note that a turn begins. Returns the branch of the one before, if no hook reported its end."""
        before = self.get(_OPEN + session) or ""
        self.put(_OPEN + session, f"{agent} {branch}")
        return before.partition(" ")[2]

    def close_turn(self, session: str, opened_before: float = float("inf")) -> None:
        self._run("delete from flag where name = ? and at < ?", _OPEN + session, opened_before)

    def open_turns(self) -> dict[str, str]:
        """The agent of each session whose turn has begun and not ended."""
        rows, _ = self._run(f"select name, value from flag where name glob '{_OPEN}*'")
        return {name.removeprefix(_OPEN): value.partition(" ")[0] for name, value in rows}

    def opened_at(self, session: str) -> float:
        return self.time_of(_OPEN + session)

    def drop_derived(self) -> None:
        """A session that waits for the rest of a request is given its topic anew."""
        self._run("update session set offered = '' where 'rest ' || id in (select name from flag)")
        self._run("delete from flag where name glob 'profile *' or name glob 'rest *'")

    def notify(self, session: str, text: str) -> None:
        """Leave a line for the user. Each of the session's next hooks shows one."""
        latest = "select id from notice where session = ?1 order by id limit -1 offset ?2"
        self._run(f"delete from notice where id in ({latest})", session, _MOST_NOTICES - 1)
        self._run("insert into notice (session, text) values (?, ?)", session, text)

    def take_notice(self, session: str) -> str:
        """The oldest line that waits for the user. It is given once, though a hook may run twice."""
        rows, _ = self._run(
            "select id, text from notice where session in (?, ?, ?) order by id limit 1",
            *(session, or_next(session), ANY_SESSION),
        )
        if not rows:
            return ""
        id, text = rows[0]
        _, deleted = self._run("delete from notice where id = ?", id)
        return str(text) if deleted else ""

    def pass_notices_on(self, ended: str) -> None:
        self._run("update notice set session = ? where session = ?", ANY_SESSION, or_next(ended))


def or_next(session: str) -> str:
    """Whom to notify of what still matters once the session has ended: it, or else whichever comes next."""
    return f"{session} or next"


def issue_launch(flags: Flags, agent: str, topic: str) -> dict[str, str]:
    """The variable that tells a client's first session which topic it was started on.

    Each start has a ticket of its own in the client's environment, so two terminals share nothing.
    """
    ticket = f"{agent}-{os.urandom(8).hex()}"
    flags.put(f"launch {ticket}", topic)
    return {LAUNCH_VARIABLE: ticket}


def redeem_launch(flags: Flags, agent: str, session: str) -> str:
    """The topic's id, for the first session alone: later ones in that client, and those that it starts, inherit the ticket."""
    ticket = os.environ.get(LAUNCH_VARIABLE, "")
    if not ticket.startswith(f"{agent}-"):
        return ""
    topic, _, holder = (flags.get(f"launch {ticket}") or "").partition(" ")
    if topic and not holder:
        flags.put(f"launch {ticket}", f"{topic} {session}")
    if holder and holder != session:
        return ""
    return topic


def _personal_rules_written() -> int:
    try:
        return os.stat(os.path.join(folders.config_folder(), "rules.txt")).st_mtime_ns
    except OSError:
        return 0
