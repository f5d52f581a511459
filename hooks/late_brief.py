"""A brief that has to wait until the store has caught up."""

import contextlib
import json
import time

from handover import agents
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.hooks import once
from handover.hooks.delivery import Delivery
from handover.host import log
from handover.ingest import bodies, catch_up, fallback, news
from handover.ingest.brief import StartBrief
from handover.project import Project
from handover.store import database, flags, inbox, journal
from handover.store.rows import Session
from handover.store.store import Store
from handover.tasks import worker
from handover.text import plural

# The first request waits for the hook, so a long backlog is left to the worker.
CATCH_UP_SECONDS = 8


def answer(hook: Delivery, job: inbox.JobFields) -> str:
    """What the hook of a session's start prints."""
    project, agent, source = Project(hook.worktree), agents.get(hook.agent), hook.payload.source
    if not agent.briefed_at_start:
        return ""
    start = at_start(project, agent, hook.session, source)
    if source == "compact" and job["transcript"] and project.writable:
        inbox.submit(
            hook.worktree, {**job, "event": "PostCompact"}
        )  # The summary is audited once it is written.
        inbox.wake(hook.worktree)
    if not start.text or not once.claim(hook.worktree, f"brief {hook.session} {source}", start.text):
        return ""
    output = agent.hooks.give_context("SessionStart", start.text)
    if start.line and project.settings.notices:
        output |= {"systemMessage": f"handover: {start.line}"}
    return json.dumps(output)


def at_start(project: Project, agent: Agent, session: str, source: str) -> StartBrief:
    """Catch up, and then give the brief. `source` says how the session began: startup, clear, resume, fork or compact."""
    try:
        with Store.open(project) as store:
            behind = catch_up.catch_up(store, "session start", CATCH_UP_SECONDS)
            # What there was no time to read is left to the worker.
            reported = {job.session for job in store.jobs.unread()}
            for unread in filter(None, map(store.sessions.get, behind.unfinished - reported)):
                store.jobs.add(unread, "backlog")
            worker.wake_if_due(store)
            return _from_store(store, agent, session, source, behind)
    except (HandoverError, OSError, *database.ERRORS) as error:
        with contextlib.suppress(OSError):
            log.trace(project.worktree.state, "error", f"{agent.name} SessionStart: {error}")
        if source in ("resume", "fork"):
            return StartBrief()
        return StartBrief(fallback.brief_without_ledger(project, agent))


def _from_store(store: Store, agent: Agent, name: str, source: str, behind: catch_up.Behind) -> StartBrief:
    session, made = store.sessions.get(name), bodies.briefing_of(store)
    is_handed = source == "startup" and bool(flags.redeem_launch(store.flags, agent.name, name))
    if not (is_handed or source == "compact" or is_served(store, agent, session)):
        return StartBrief()
    if source == "resume":
        store.topics.session_is_gone(name, and_back=True)
    # A resumed session still holds its first brief.
    if source == "resume" and session and (session.briefed or session.turn):
        store.sessions.change(name, active=time.time())
        text = news.tell(store, session)
        made.note_given(agent.name, name, session.topic, source, text)
        if not agent.keeps_brief:
            text = f"{made.at_start(agent.name, name, 'compact', []).text}\n\n{text}".strip()
        return StartBrief(text, "told this session what others did since it last ran.")
    if source == "fork":  # It has its parent's context, brief included.
        store.sessions.change(name, active=time.time(), briefed=time.time())
        news.remember_told(store, name)
        return StartBrief()
    if behind.unfinished and source != "compact" and not is_handed:
        if sheet := fallback.newest_work(store, behind.unfinished):
            text = bodies.from_sheet(store.project, sheet, agent, _gaps(behind))
            made.note_given(agent.name, name, "", source, text)
            return StartBrief(text, "the end of a long session that is still being read.")
    return made.at_start(agent.name, name, source, _gaps(behind))


def _gaps(behind: catch_up.Behind) -> list[str]:
    gaps = []
    if behind.unfinished:
        gaps.append(
            f"This is behind: {plural(len(behind.unfinished), 'session')} could not be read in time, "
            "so rules and work may be missing. `handover show` catches up."
        )
    if behind.errors:
        gaps.append(
            f"This may be behind: {plural(len(behind.errors), 'session')} cannot be read. `handover doctor` says why."
        )
    return gaps


def is_served(store: Store, agent: Agent, session: Session | None) -> bool:
    """A script's run is told nothing, unless it was handed the work or scripts are all that this project has."""
    by_records = session is not None and session.cursor.state.get("attended") is False
    if not (agent.hooks.is_unattended() or by_records) or store.counts_unattended():
        return True
    if session is None:
        return False
    entry = journal.session_entry(store.project, session.id)
    topic = store.topics.get(session.next_topic or session.topic)
    return bool((entry and entry.launched) or (topic and topic.attended))
