"""A session's start while there is no unread input, which needs the standard library alone."""

import os
import time

from handover.host.quick_sqlite import Error
from handover.ingest.brief import Briefing, NotStoredError, StartBrief
from handover.store import inbox, profile, unread
from handover.store.profile import ClientProfile, Profile

# Enough of a transcript for its first records.
_HEAD = 1 << 18
_ENROLL = """insert or ignore into session (id, agent, transcript, root, branch, active, briefed, "commit", seen,
    settled, cursor, progress, turn, window, warned, checkpoint_at, checkpoint_tokens)
    values (:session, :agent, :transcript, :root, :branch, :now, 0, '', '', 0, '{}', '{}', 0, 0, 0, 0, 0)"""


def answer(box: inbox.Inbox, job: inbox.Fields, source: str) -> str | None:
    """What the hook prints, or None if the library has to catch up first."""
    known = profile.get(box.flags, box.worktree)
    dialect = known.dialects.get(str(job["agent"])) if known else None
    if known is None or dialect is None:
        return None
    if not dialect.hears_at_start:
        return "" if source in ("startup", "clear", "") and enroll(box, job) else None
    start = brief(box, known, job, source) if source in ("startup", "clear") else None
    if start is None:
        return None
    if not start.text or not box.flags.claim(
        f"once brief {job['session']} {source}",
        profile.content_mark(start.text.encode("utf-8", "replace")),
        10,
    ):
        return ""
    return dialect.answer("SessionStart", start.text, f"handover: {start.line}" if known.notices else "")


def enroll(box: inbox.Inbox, job: inbox.Fields) -> bool:
    try:
        box.database().execute(_ENROLL, {**job, "now": time.time()})
    except Error:
        return False
    return True


def brief(box: inbox.Inbox, known: Profile, job: inbox.Fields, source: str) -> StartBrief | None:
    agent, session = str(job["agent"]), str(job["session"])
    try:
        database = box.database()
        has_turns = database.execute("select 1 from session where id = ? and turn > 0", (session,)).fetchall()
        if has_turns or _may_be_a_script(known.dialects[agent], str(job["transcript"])):
            return None
        if unread.anywhere(database, box.worktree, known, session) or not enroll(box, job):
            return None
        return Briefing(database, box.worktree, known).at_start(agent, session, source, [])
    except (NotStoredError, OSError, Error):  # The library deals with every fault.
        return None


def _may_be_a_script(dialect: ClientProfile, transcript: str) -> bool:
    head = b""
    if os.path.isfile(transcript):
        with open(transcript, "rb") as file:
            head = file.read(_HEAD)
    variables, records = {f"{name}={value}" for name, value in os.environ.items()}, head.replace(b" ", b"")
    return len(head) == _HEAD or any(
        sign in variables or sign.encode() in records for sign in dialect.script_signs
    )
