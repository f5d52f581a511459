"""What an agent is told: at a session's start, and before a compaction."""

import contextlib
import time
from collections.abc import Callable

from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import log
from handover.items import Item, Kind, Origin
from handover.pipeline import news, preparing, sync
from handover.pipeline.briefing import Start
from handover.project import Project
from handover.service import access, live
from handover.store import database, launches
from handover.store.handle import Store
from handover.tasks import worker
from handover.text import clip, one_line, plural

# The first request waits for the hook, so a long backlog is left to the consumer.
_CATCH_UP_SECONDS = 8
_STEER_LIMIT = 6000
_KEEP = "Keep in the summary, word for word, the user's rules and constraints, the unfinished request and the open failures"


def at_start(project: Project, agent: Agent, session: str, source: str) -> Start:
    """Catch up, and then give the brief. `source` says how the session began: startup, clear, resume, fork or compact."""
    try:
        with Store.open(project) as store:
            behind = sync.catch_up(store, "session start", _CATCH_UP_SECONDS)
            _resume_work(store, behind)
            return _from_store(store, agent, session, source, behind)
    except (HandoverError, OSError, *database.ERRORS) as error:
        from handover.pipeline import fallback

        with contextlib.suppress(OSError):
            log.trace(project.place.state, "error", f"{agent.name} SessionStart: {error}")
        return Start("" if source in ("resume", "fork") else fallback.brief_without_ledger(project, agent))


def _from_store(store: Store, agent: Agent, name: str, source: str, behind: sync.Behind) -> Start:
    session, made = store.sessions.get(name), preparing.briefing_of(store)
    is_handed = source == "startup" and bool(launches.redeem(store.flags, agent.name, name))
    if not (is_handed or source == "compact" or live.is_served(store, agent, session)):
        return Start()
    if source == "resume":
        store.topics.session_is_gone(name, and_back=True)
    if (
        source == "resume" and session and (session.briefed or session.turn)
    ):  # It still holds its first brief.
        store.sessions.change(name, active=time.time())
        text = live.tell(store, session)
        made.note_given(agent.name, name, session.topic, source, text)
        return Start(text, "told this session what others did since it last ran.")
    if source == "fork":  # It has its parent's context, brief included.
        store.sessions.change(name, active=time.time(), briefed=time.time())
        news.remember_told(store, name)
        return Start()
    if behind.unfinished and source != "compact" and not is_handed:
        from handover.pipeline import backlog

        if sheet := backlog.newest_work(store, behind.unfinished):
            text = preparing.from_sheet(store.project, sheet, agent, _gaps(behind))
            made.note_given(agent.name, name, "", source, text)
            return Start(text, "the end of a long session that is still being read.")
    return made.at_start(agent.name, name, source, _gaps(behind))


def _resume_work(store: Store, behind: sync.Behind) -> None:
    """What there was no time to read is left to the consumer."""
    reported = {job.session for job in store.jobs.unread()}
    for session in filter(None, map(store.sessions.get, behind.unfinished - reported)):
        store.jobs.add(session, "backlog")
    worker.wake_if_due(store)


def _gaps(behind: sync.Behind) -> list[str]:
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
    from handover.tasks import hurrying

    with access.caught_up(project, "compaction", seconds=_CATCH_UP_SECONDS) as store:
        session = store.sessions.get(name)
        if session is None or not is_first(session.seen):
            return ""
        context.take_checkpoint(store, session, "compaction", backup=project.settings.compaction.backup)
        records.of_stored_session(store, session, "precompact")
        hurrying.hurry(store, name)
        items = [*preparing.personal_rules(project), *store.items.open_in(session.branch, session.topic)]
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
