"""The hooks that wait for the ledger: a session's start, and the moment before a compaction."""

import contextlib
import json
import time
from dataclasses import replace

from handover import agents
from handover.agents.base import Agent
from handover.errors import HandoverError
from handover.hooks import once
from handover.hooks.payload import Payload
from handover.host.places import Place
from handover.items import Kind, Origin
from handover.note import brief
from handover.note.render import Sheet
from handover.pipeline import publish
from handover.project import Project
from handover.store import database, inbox
from handover.store import ledger as stored
from handover.store.models import Session
from handover.tasks import control
from handover.text import clip, one_line

# The first request waits for this hook, so a long backlog is left to the consumer.
_CATCH_UP_SECONDS = 8
_STEER_LIMIT = 6000


def serve(place: Place, payload: Payload, job: inbox.Fields) -> str:
    project, agent, name = Project(place), agents.get(str(job["agent"])), str(job["session"])
    if job["event"] == "PreCompact":
        once.release(place, f"brief {name} compact")
        return _before_compaction(project, agent, name)
    source = payload.text("source")
    try:
        control.refresh(project, "session start", _CATCH_UP_SECONDS)
        text = _from_ledger(project, agent, name, source)
    except (HandoverError, OSError, *database.ERRORS) as error:
        from handover.pipeline import fallback

        with contextlib.suppress(OSError):
            inbox.trace(place.state, "error", f"{agent.name} SessionStart: {error}")
        text = "" if source in ("resume", "fork") else fallback.brief_without_ledger(project, agent)
    if (
        source == "compact" and job["transcript"] and project.writable
    ):  # The consumer audits the summary once it is written.
        inbox.submit(place, {**job, "event": "PostCompact"})
        inbox.wake(place)
    if not text or not once.claim(place, f"brief {name} {source}", text):
        return ""
    return json.dumps({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})


def _from_ledger(project: Project, agent: Agent, name: str, source: str) -> str:
    sheet = publish.sheet(project)
    session = Session.get_or_none(Session.id == name)
    facts = brief.facts_about(project, sheet)
    if source == "fork":  # A fork has its parent's context, brief included.
        return ""
    if source == "resume" and session and (session.briefed or session.turn):
        sheet = _news(sheet, session)
        facts = ["This is only what was noted outside this session since it last ran.", *facts]
    if source == "compact":  # Of the sessions that are at work, this is the one being continued.
        others = {i.key for i in sheet.items if i.kind is Kind.REQUEST and i.source.session != name}
        if any(item.current and item.source.session == name for item in sheet.items):
            sheet = replace(
                sheet, items=[replace(i, current=False) if i.key in others else i for i in sheet.items]
            )
    Session.update(briefed=time.time(), active=time.time()).where(Session.id == name).execute()
    return brief.compose(sheet, facts, project.note_name, agent.brief_cap, agent.brief_size)


def _news(sheet: Sheet, session: Session) -> Sheet:
    """A resumed session still holds its first brief and its own turns."""
    news = [
        item for item in sheet.items if item.source.session != session.id and item.source.at > session.briefed
    ]
    return replace(sheet, items=news)


def _before_compaction(project: Project, agent: Agent, name: str) -> str:
    from handover.compaction import fill, records

    control.refresh(project, "compaction", _CATCH_UP_SECONDS)
    session = Session.get_or_none(Session.id == name)
    if session is None or not once.claim(project.place, f"snapshot {name}", session.seen):
        return ""
    fill.checkpoint(project, session, "compaction", backup=project.settings.flag("compaction.backup"))
    records.of_session(project, session, "precompact")
    return _steering(project) if agent.steerable else ""


def _steering(project: Project) -> str:
    """What the client adds to its request for a summary."""
    items = stored.open_items(project.place.branch())
    said = [item for item in items if item.origin in (Origin.USER, Origin.HAND)]
    lines = [
        f"- The user's {kind}: {one_line(i.text)}"
        for kind in (Kind.RULE, Kind.CONSTRAINT)
        for i in said
        if i.kind is kind
    ]
    failing = [item for item in items if item.kind is Kind.FAILURE and item.origin is not Origin.IMPORTED]
    lines[20:20] = [f"- Still failing: {clip(one_line(item.text), 160)}" for item in failing]
    kept, room = [], _STEER_LIMIT
    for line in lines:
        room -= len(line)
        kept += [line] if room > 0 else []
    ask = "Keep in the summary, word for word, the user's rules and constraints, the unfinished request and the open failures"
    return f"{ask}:\n" + "\n".join(kept) + "\n" if kept else f"{ask}.\n"
