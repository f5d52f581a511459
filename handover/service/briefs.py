"""What an agent is told: at a session's start, and before a compaction."""

import contextlib
import time
from collections.abc import Callable

from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host.ages import ago
from handover.items import Item, Kind, Origin
from handover.pipeline import briefing, preparing, sheets, sync
from handover.project import Project
from handover.service import access, live
from handover.store import database, inbox, launches
from handover.store.briefs import Given
from handover.store.handle import Store
from handover.store.rows import Session
from handover.tasks import worker
from handover.text import clip, one_line, plural
from handover.topic import LAUNCH, Topic
from handover.values import frozen

# The first request waits for the hook, so a long backlog is left to the consumer.
_CATCH_UP_SECONDS = 8
_STEER_LIMIT = 6000
_KEEP = "Keep in the summary, word for word, the user's rules and constraints, the unfinished request and the open failures"


@frozen
class Start:
    """What the agent is given, and the line that tells the user so."""

    text: str = ""
    line: str = ""
    topic: str = ""


def at_start(project: Project, agent: Agent, session: str, source: str) -> Start:
    """The brief. `source` says how the session began: startup, clear, resume, fork or compact."""
    try:
        with Store.open(project) as store:
            if source != "compact":
                store.flags.set_heard(session, project.place.branch())
            behind = sync.catch_up(store, "session start", _CATCH_UP_SECONDS)
            _resume_work(store, behind)
            start = _from_store(store, agent, session, source, behind)
            if start.text:
                branch = project.place.branch()
                store.briefs.add(
                    Given(time.time(), agent.name, session, start.topic, branch, source, start.text)
                )
            if source in ("startup", "clear") and not (behind.unfinished or behind.errors):
                preparing.prepare(store)
            return start
    except (HandoverError, OSError, *database.ERRORS) as error:
        from handover.pipeline import fallback

        with contextlib.suppress(OSError):
            inbox.trace(project.place.state, "error", f"{agent.name} SessionStart: {error}")
        return Start("" if source in ("resume", "fork") else fallback.brief_without_ledger(project, agent))


def _from_store(store: Store, agent: Agent, name: str, source: str, behind: sync.Behind) -> Start:
    session = store.sessions.get(name)
    own = _own_topic(store, agent, session, source)
    if own is None and not live.is_served(store, agent, session):
        return Start()
    store.sessions.change(name, active=time.time())
    if source == "resume":
        store.topics.session_is_gone(name, and_back=True)
    if source == "resume" and session and (session.briefed or session.turn):
        return _resumed(store, session)
    live.has_all_rules(store, name)
    if source != "compact":  # A compacted session gets its own topic, and is still owed the news.
        store.sessions.change(name, briefed=time.time())
        store.flags.put(live.fresh_flag(name))
        live.expect_more(store, name)
    # A fork has its parent's context, brief included.
    return Start() if source == "fork" else _briefed(store, agent, name, own, behind)


def _resumed(store: Store, session: Session) -> Start:
    """It still holds its first brief and its own turns."""
    text = live.tell(store, session)
    return Start(text, "told this session what others did since it last ran.", session.topic)


def _briefed(store: Store, agent: Agent, name: str, own: Topic | None, behind: sync.Behind) -> Start:
    choice = store.choose(asker=name)
    # This may be a client that was started on a topic and lost its ticket. Its first prompt names that topic.
    may_be_awaited = store.topics.is_awaiting(agent.name, time.time() - preparing.HANDED_SECONDS)
    topic = own or (None if may_be_awaited else choice.topic)
    sheet = sheets.sheet(store, topic=topic, chooses=False, asker=name)
    if behind.unfinished and own is None:
        from handover.pipeline import backlog

        sheet = backlog.with_newest_work(store, sheet, behind.unfinished)
    store.sessions.change(name, offered=sheet.topic_id)
    facts = [*briefing.facts_about(sheet), *([] if own else briefing.rivals(choice)), *_gaps(behind)]
    text = briefing.brief(store.project, sheet, agent, facts)
    return Start(text, briefing.in_one_line(sheet, ago(sheet.updated)), sheet.topic_id)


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


def _own_topic(store: Store, agent: Agent, session: Session | None, source: str) -> Topic | None:
    """The topic of a session that was compacted, or that was just started on one."""
    if session is None or source not in ("compact", "startup"):
        return None
    if source == "startup" and (
        handed := store.topics.get(launches.redeem(store.flags, agent.name, session.id))
    ):
        live.go_on_with(store, agent, session, handed, is_taken=handed.taker == LAUNCH)
        return store.topics.get(handed.id)
    return store.topics.get(session.next_topic or session.topic)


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
        context.take_checkpoint(
            store, session, "compaction", backup=project.settings.flag("compaction.backup")
        )
        records.of_stored_session(store, session, "precompact")
        hurrying.hurry(store, name)
        items = [*briefing.personal_rules(project)[0], *store.items.open_in(session.branch, session.topic)]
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
