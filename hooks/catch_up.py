"""The hooks that wait for the ledger: a session's start, and the moment before a compaction."""

import contextlib
import json
import time
from collections.abc import Callable

from handover import agents
from handover.agents.capabilities import Agent
from handover.commands import access
from handover.errors import HandoverError
from handover.hooks import once
from handover.hooks.news import is_served
from handover.hooks.payload import Payload
from handover.host import log
from handover.host.folders import Worktree
from handover.ingest import bodies, catch_up, news
from handover.ingest.brief import StartBrief
from handover.model.items import Item, Kind, Origin
from handover.project import Project
from handover.store import database, flags, inbox
from handover.store.store import Store
from handover.tasks import worker
from handover.text import clip, one_line, plural

# The first request waits for the hook, so a long backlog is left to the worker.
_CATCH_UP_SECONDS = 8
_STEER_LIMIT = 6000
_KEEP = "Keep in the summary, word for word, the user's rules and constraints, the unfinished request and the open failures"


def serve(worktree: Worktree, payload: Payload, job: inbox.Fields) -> str:
    project, agent, name = Project(worktree), agents.get(str(job["agent"])), str(job["session"])
    if job["event"] == "PreCompact":
        once.release(worktree, f"brief {name} compact")
        return before_compaction(
            project, agent, name, lambda seen: once.claim(worktree, f"snapshot {name}", seen)
        )
    source = payload.source
    if not agent.hears_at_start:
        return ""
    start = at_start(project, agent, name, source)
    if source == "compact" and job["transcript"] and project.writable:
        inbox.submit(worktree, {**job, "event": "PostCompact"})  # The summary is audited once it is written.
        inbox.wake(worktree)
    if not start.text or not once.claim(worktree, f"brief {name} {source}", start.text):
        return ""
    shown = {"systemMessage": f"handover: {start.line}"} if start.line and project.settings.notices else {}
    return json.dumps(agent.hooks.give_context("SessionStart", start.text) | shown)


# MERGED: What an agent is told: at a session's start, and before a compaction.


def at_start(project: Project, agent: Agent, session: str, source: str) -> StartBrief:
    """Catch up, and then give the brief. `source` says how the session began: startup, clear, resume, fork or compact."""
    try:
        with Store.open(project) as store:
            behind = catch_up.catch_up(store, "session start", _CATCH_UP_SECONDS)
            _resume_work(store, behind)
            return _from_store(store, agent, session, source, behind)
    except (HandoverError, OSError, *database.ERRORS) as error:
        from handover.ingest import fallback

        with contextlib.suppress(OSError):
            log.trace(project.worktree.state, "error", f"{agent.name} SessionStart: {error}")
        return StartBrief(
            "" if source in ("resume", "fork") else fallback.brief_without_ledger(project, agent)
        )


def _from_store(store: Store, agent: Agent, name: str, source: str, behind: catch_up.Behind) -> StartBrief:
    session, made = store.sessions.get(name), bodies.briefing_of(store)
    is_handed = source == "startup" and bool(flags.redeem_launch(store.flags, agent.name, name))
    if not (is_handed or source == "compact" or is_served(store, agent, session)):
        return StartBrief()
    if source == "resume":
        store.topics.session_is_gone(name, and_back=True)
    if (
        source == "resume" and session and (session.briefed or session.turn)
    ):  # It still holds its first brief.
        store.sessions.change(name, active=time.time())
        text = news.tell(store, session)
        made.note_given(agent.name, name, session.topic, source, text)
        return StartBrief(text, "told this session what others did since it last ran.")
    if source == "fork":  # It has its parent's context, brief included.
        store.sessions.change(name, active=time.time(), briefed=time.time())
        news.remember_told(store, name)
        return StartBrief()
    if behind.unfinished and source != "compact" and not is_handed:
        from handover.ingest import fallback

        if sheet := fallback.newest_work(store, behind.unfinished):
            text = bodies.from_sheet(store.project, sheet, agent, _gaps(behind))
            made.note_given(agent.name, name, "", source, text)
            return StartBrief(text, "the end of a long session that is still being read.")
    return made.at_start(agent.name, name, source, _gaps(behind))


def _resume_work(store: Store, behind: catch_up.Behind) -> None:
    """What there was no time to read is left to the worker."""
    reported = {job.session for job in store.jobs.unread()}
    for session in filter(None, map(store.sessions.get, behind.unfinished - reported)):
        store.jobs.add(session, "backlog")
    worker.wake_if_due(store)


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


def before_compaction(project: Project, agent: Agent, name: str, is_first: Callable[[str], bool]) -> str:
    """Take a checkpoint, and return what the client should add to its request for a summary.

    `is_first` tells, by the state of the transcript, whether another copy of the hook has done so already.
    """
    from handover.compaction import context, records
    from handover.tasks import worker

    with access.caught_up(project, "compaction", seconds=_CATCH_UP_SECONDS) as store:
        session = store.sessions.get(name)
        if session is None or not is_first(session.seen):
            return ""
        context.take_checkpoint(store, session, "compaction", backup=project.settings.compaction.backup)
        records.of_stored_session(store, session, "precompact")
        worker.summarize_now(store, name)
        items = [*bodies.personal_rules(project), *store.items.open_in(session.branch, session.topic)]
        return _steering(items) if agent.hooks.steerable else ""


def _steering(items: list[Item]) -> str:
    lines = [*_said(items, Kind.RULE), *_said(items, Kind.CONSTRAINT)]
    failing = [item for item in items if item.kind is Kind.FAILURE and item.origin is not Origin.IMPORTED]
    lines[20:20] = [f"- Still failing: {clip(one_line(item.text), 160)}\n" for item in failing]
    while sum(map(len, lines)) > _STEER_LIMIT:
        lines.pop()
    return f"{_KEEP}:\n{''.join(lines)}" if lines else f"{_KEEP}.\n"


def _said(items: list[Item], kind: Kind) -> list[str]:
    own = [item for item in items if item.kind is kind and item.is_users]
    return [f"- The user's {kind}: {one_line(item.text)}\n" for item in own]
