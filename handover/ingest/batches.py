"""Storing the next batch of a session's new events, and what they tell of its quota."""

import time

from handover.agents.capabilities import Agent
from handover.ingest import notices, quota, topic_closing
from handover.ingest.transcript import Batch, changed_files, read_batch
from handover.ingest.turns import TurnWriter
from handover.project.quota import account_of_session
from handover.store.journal import session_entry
from handover.store.rows import Session
from handover.store.store import Store

_LAG_SECONDS = 0.3


def store_batch(store: Store, session: Session, agent: Agent, seen: str) -> bool:
    """Storing a batch's items and moving the offset are one transaction. Returns whether it was the last."""
    project = store.project
    entry = session_entry(project, session.id)
    jobs = store.jobs.beyond(session.id, session.cursor.offset)
    interrupted = store.jobs.interrupted(session.id)
    # What the agent had begun to say may reach the transcript just after the hook.
    time.sleep(min(max(interrupted + _LAG_SECONDS - time.time(), 0), _LAG_SECONDS))
    batch = read_batch(project, session, agent, entry, jobs, interrupted)
    changed = changed_files(project) if batch.last and not store.rebuilding else {}
    with store.transaction():
        current = store.sessions.get(session.id)
        if current is None or current.cursor != session.cursor:  # Another process has read these bytes.
            return False
        TurnWriter(store, current, agent, entry).record(batch, changed, seen)
    if batch.last and batch.passages and (read := store.sessions.get(session.id)):
        topic_closing.detach_deleted_branch(store, read.branch)
    _follow_quota(store, session, agent, batch)
    return batch.last


def _follow_quota(store: Store, session: Session, agent: Agent, batch: Batch) -> None:
    def warn(warning: str) -> None:
        notices.tell(store, session.id, warning)
        store.jobs.make_session_urgent(session.id)

    signs = quota.Signs.among(passage.event for passage in batch.passages)
    if signs == quota.Signs():
        return
    if account := account_of_session(agent, session.transcript, session.id, store.account_of(session.id)):
        on_warning = warn if batch.last else None
        quota.learn(agent, session.transcript, signs, on_warning, account)
