"""What an agent is told: at a session's start, and before a compaction."""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace

from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.items import Item, Kind, Origin
from handover.pipeline import briefing, sheets
from handover.project import Project
from handover.service import access
from handover.store import database, inbox
from handover.store.handle import Store
from handover.text import clip, one_line

# The first request waits for the hook, so a long backlog is left to the consumer.
_CATCH_UP_SECONDS = 8
_STEER_LIMIT = 6000
_KEEP = "Keep in the summary, word for word, the user's rules and constraints, the unfinished request and the open failures"


def at_start(project: Project, agent: Agent, session: str, source: str) -> str:
    """The brief. `source` says how the session began: startup, clear, resume, fork or compact."""
    try:
        with access.caught_up(project, "session start", seconds=_CATCH_UP_SECONDS) as store:
            return _from_store(store, agent, session, source)
    except (HandoverError, OSError, *database.ERRORS) as error:
        from handover.pipeline import fallback

        with contextlib.suppress(OSError):
            inbox.trace(project.place.state, "error", f"{agent.name} SessionStart: {error}")
        return "" if source in ("resume", "fork") else fallback.brief_without_ledger(project, agent)


def _from_store(store: Store, agent: Agent, name: str, source: str) -> str:
    if source == "fork":  # A fork has its parent's context, brief included.
        return ""
    sheet, session = sheets.sheet(store), store.sessions.get(name)
    facts = briefing.facts_about(store.project, sheet)
    if source == "resume" and session and (session.briefed or session.turn):
        news = [i for i in sheet.items if i.source.session != session.id and i.source.at > session.briefed]
        sheet = replace(sheet, items=news)
        facts = ["This is only what was noted outside this session since it last ran.", *facts]
    if source == "compact" and any(item.current and item.source.session == name for item in sheet.items):
        sheet = replace(
            sheet, items=[i if i.source.session == name else replace(i, current=False) for i in sheet.items]
        )
    store.sessions.change(name, briefed=time.time(), active=time.time())
    return briefing.brief(store.project, sheet, agent, facts)


def before_compaction(project: Project, agent: Agent, name: str, is_first: Callable[[str], bool]) -> str:
    """Take a checkpoint, and return what the client should add to its request for a summary.

    `is_first` tells, by the state of the transcript, whether another copy of the hook has done so already.
    """
    from handover.compaction import context, records

    with access.caught_up(project, "compaction", seconds=_CATCH_UP_SECONDS) as store:
        session = store.sessions.get(name)
        if session is None or not is_first(session.seen):
            return ""
        context.take_checkpoint(
            store, session, "compaction", backup=project.settings.flag("compaction.backup")
        )
        records.of_stored_session(store, session, "precompact")
        return _steering(store.items.open_on(project.place.branch())) if agent.hooks.steerable else ""


def _steering(items: list[Item]) -> str:
    lines = [*_said(items, Kind.RULE), *_said(items, Kind.CONSTRAINT)]
    failing = [item for item in items if item.kind is Kind.FAILURE and item.origin is not Origin.IMPORTED]
    lines[20:20] = [f"- Still failing: {clip(one_line(item.text), 160)}\n" for item in failing]
    while sum(map(len, lines)) > _STEER_LIMIT:
        lines.pop()
    return f"{_KEEP}:\n{''.join(lines)}" if lines else f"{_KEEP}.\n"


def _said(items: list[Item], kind: Kind) -> list[str]:
    own = [item for item in items if item.kind is kind and item.origin in (Origin.USER, Origin.HAND)]
    return [f"- The user's {kind}: {one_line(item.text)}\n" for item in own]
