"""Reading a registered session's new bytes into the ledger. Any process may do it at any time."""

import math
import time
from pathlib import Path

from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.host import log
from handover.pipeline import gather, notices, placing, quota
from handover.pipeline.record import Recorder
from handover.store import registry
from handover.store.handle import Store
from handover.store.quota import account_of_session
from handover.store.rows import Session

_LAG_SECONDS = 0.3


def read(store: Store, name: str, deadline: float = math.inf) -> bool:
    """Read a session until the monotonic `deadline`, and tell whether its end was reached."""
    while time.monotonic() <= deadline:
        if (session := store.sessions.get(name)) is None:
            return True
        seen = registry.signature(session.transcript)
        _report_damage(store, session)
        agent = transcript.identify(Path(session.transcript)) if seen else None
        if agent is None:  # Another client's format, or a file that has only begun.
            store.sessions.change(name, seen=seen)
            return True
        if _read_batch(store.worktree(session.root) or store, session, agent, seen):
            return True
    return False


def _read_batch(store: Store, session: Session, agent: Agent, seen: str) -> bool:
    """Storing a batch's items and moving the offset are one transaction. Returns whether it was the last."""
    project = store.project
    entry = registry.read(project, session.id)
    jobs, interrupted = (
        store.jobs.beyond(session.id, session.cursor.offset),
        store.jobs.interrupted(session.id),
    )
    # What the agent had begun to say may reach the transcript just after the hook.
    time.sleep(min(max(interrupted + _LAG_SECONDS - time.time(), 0), _LAG_SECONDS))
    batch = gather.batch(project, session, agent, entry, jobs, interrupted)
    changed = gather.changed_files(project) if batch.last and not store.rebuilding else {}
    with store.transaction():
        current = store.sessions.get(session.id)
        if current is None or current.cursor != session.cursor:  # Another process has read these bytes.
            return False
        Recorder(store, current, agent, entry).record(batch, changed, seen)
    if batch.last and batch.passages and (read := store.sessions.get(session.id)):
        placing.part_from_namesake(store, read.branch)
    _follow_quota(store, session, agent, batch)
    return batch.last


def _follow_quota(store: Store, session: Session, agent: Agent, batch: gather.Batch) -> None:
    def warn(warning: str) -> None:
        notices.tell(store, session.id, warning)
        store.jobs.hurry_session(session.id)

    signs = quota.Signs.among(passage.event for passage in batch.passages)
    if signs == quota.Signs():
        return
    if account := account_of_session(agent, session.transcript, session.id, store.account_of(session.id)):
        quota.learn(agent, session.transcript, signs, warn if batch.last else None, account)


def _report_damage(store: Store, session: Session) -> None:
    if not session.cursor.offset and store.project.writable and store.sessions.damaged(session.id):
        log.trace(store.project.place.state, "error", f"the stored state of session {session.id} was damaged")
