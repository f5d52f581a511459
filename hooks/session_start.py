"""The handler of a session's start. With no unread input it needs the standard library alone."""

import os
import time

from handover.hooks import locate
from handover.hooks.delivery import Delivery
from handover.host import named_homes
from handover.host.quick_sqlite import Error
from handover.ingest.brief import Briefing, NotStoredError, StartBrief
from handover.store import edited, profile, unread
from handover.store.inbox import Inbox, JobFields, report_to_run
from handover.store.profile import ClientProfile, Profile

# Enough of a transcript for its first records.
_HEAD = 1 << 18
_ENROLL = """insert or ignore into session (id, agent, transcript, root, branch, active, briefed, "commit", seen,
    settled, cursor, progress, turn, window, warned, checkpoint_at, checkpoint_tokens)
    values (:session, :agent, :transcript, :root, :branch, :now, 0, '', '', 0, '{}', '{}', 0, 0, 0, 0, 0)"""


def handle(hook: Delivery) -> str:
    if locate.open_turns_above(hook.worktree):
        hook.load_library()
        from handover.hooks import scout

        scout.look_into_open_turns(hook.worktree)
    source = hook.payload.source
    if source not in ("startup", "clear", ""):
        hook.complete_payload(ask_finder=True)
    job = hook.register()
    named_homes.remember(hook.agent)
    report_to_run(hook.inbox, hook.agent, hook.session)
    if (output := answer(hook.inbox, job, source)) is not None:
        hook.inbox.wake_if_due()
        hook.debug("nothing was unread")
        return output
    hook.load_library()
    from handover.hooks import late_brief

    hook.debug("caught up")
    return late_brief.answer(hook, job)


def answer(inbox: Inbox, job: JobFields, source: str) -> str | None:
    """What the hook prints, or None if the library has to catch up first."""
    known = profile.get(inbox.flags, inbox.worktree)
    if known is None or job["agent"] not in known.clients or source not in ("startup", "clear", ""):
        return None
    client = known.clients[str(job["agent"])]
    if not client.briefed_at_start:
        return "" if _enroll(inbox, job) else None
    if not source or (start := brief(inbox, known, job, source)) is None:
        return None
    fingerprint = edited.fingerprint(start.text.encode("utf-8", "replace"))
    if not start.text or not inbox.flags.claim(f"once brief {job['session']} {source}", fingerprint, 10):
        return ""
    if not known.notices:
        return client.answer("SessionStart", start.text)
    return client.answer("SessionStart", start.text, f"handover: {start.line}")


def brief(inbox: Inbox, known: Profile, job: JobFields, source: str) -> StartBrief | None:
    """None if the library has to catch up first."""
    agent, session = str(job["agent"]), str(job["session"])
    try:
        database = inbox.database()
        has_turns = database.execute("select 1 from session where id = ? and turn > 0", (session,)).fetchall()
        if has_turns or _may_be_a_script(known.clients[agent], str(job["transcript"])):
            return None
        if unread.anywhere(database, inbox.worktree, known, session) or not _enroll(inbox, job):
            return None
        return Briefing(database, inbox.worktree, known).at_start(agent, session, source, [])
    except (NotStoredError, OSError, Error):  # The library deals with every fault.
        return None


def brief_at_prompt(inbox: Inbox, job: JobFields) -> StartBrief | None:
    known = profile.get(inbox.flags, inbox.worktree)
    if known is None:
        return None
    return brief(inbox, known, job, "startup")


def _enroll(inbox: Inbox, job: JobFields) -> bool:
    try:
        inbox.database().execute(_ENROLL, {**job, "now": time.time()})
    except Error:
        return False
    return True


def _may_be_a_script(client: ClientProfile, transcript: str) -> bool:
    head = b""
    if os.path.isfile(transcript):
        with open(transcript, "rb") as file:
            head = file.read(_HEAD)
    variables, records = {f"{name}={value}" for name, value in os.environ.items()}, head.replace(b" ", b"")
    return len(head) == _HEAD or any(
        sign in variables or sign.encode() in records for sign in client.script_signs
    )
