"""The ready brief as a hook takes it: with the standard library alone, and only if nothing has moved.

`pipeline.preparing` leaves it in a table that every change of the ledger empties.
"""

import os
import time
from _sqlite3 import Error

from handover.host import ages
from handover.host.places import Place
from handover.store import grounds, inbox, watching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# Enough of a transcript for its first records.
_HEAD = 1 << 18
_ROW = """select token, note, files, grounds, script_signs, answer, text, topic, updated, is_quiet
    from ready where root = ? and agent = ? and grounds != ''"""
_ENROLL = """insert into session (id, agent, transcript, root, branch, active, briefed, offered, "commit", seen, settled,
    cursor, progress, turn, window, warned, checkpoint_at, checkpoint_tokens)
    values (:session, :agent, :transcript, :root, :branch, :now, :now, :topic, '', '', 0, '{}', '{}', 0, 0, 0, 0, 0)"""
_GIVE = """insert into brief (at, agent, session, topic, branch, source, text)
    values (:now, :agent, :session, :topic, :branch, :source, :text)"""


def take(box: inbox.Inbox, job: inbox.Fields, source: str) -> tuple[str, str] | None:
    """The brief and the hook's whole answer, or None if they have to be made anew."""
    try:
        taken = _take(box, {**job, "source": source})
    except (OSError, Error):  # The long way deals with every fault.
        taken = None
    if taken is None:
        box.close()
    return taken


def _take(box: inbox.Inbox, job: inbox.Fields) -> tuple[str, str] | None:
    database, place = box.database(), box.place
    key = (place.root, job["agent"])
    row = database.execute(_ROW, key).fetchone()
    if row is None:
        return None
    _, note, files, were, script_signs, answer, text, topic, updated, is_quiet = row
    branch, session = str(job["branch"]), str(job["session"])
    if is_quiet:
        box.flags.set_heard(session, branch)
    if _may_be_a_script(script_signs, str(job["transcript"])) or _has_unread(database, place, session):
        return None
    if grounds.of(place, note, files.split("\0") if files else []) != were:
        return None
    given = {**job, "now": time.time(), "topic": topic, "text": ages.filled(text, updated)}
    database.execute("begin immediate")
    if database.execute(_ROW, key).fetchone() != row:
        return None
    database.execute(_ENROLL, given)
    box.flags.put(f"fresh {session}")
    if text:
        database.execute(_GIVE, given)
    database.execute("commit")
    return given["text"], ages.filled(answer, updated)


def _may_be_a_script(signs: str, transcript: str) -> bool:
    head = b""
    if os.path.isfile(transcript):
        with open(transcript, "rb") as file:
            head = file.read(_HEAD)
    variables, records = {f"{name}={value}" for name, value in os.environ.items()}, head.replace(b" ", b"")
    is_unseen = not transcript or len(head) == _HEAD
    return is_unseen or any(sign in variables or sign.encode() in records for sign in signs.split())


def _has_unread(database: "Connection", place: Place, own: str) -> bool:
    is_known = database.execute("select 1 from session where id = ?", (own,)).fetchone()
    return bool(is_known) or watching.has_moved(database, place, own)
