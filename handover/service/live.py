"""What a session is told while it lasts: the news, and the rules for its subagents."""

import time
from pathlib import Path

from msgspec.structs import replace

from handover import agents
from handover.agents.capabilities import Agent
from handover.events import Ending
from handover.facts import requests
from handover.host import journal
from handover.items import Kind, oldest_first
from handover.note import brief
from handover.note import news as wording
from handover.pipeline import news, placing, preparing
from handover.project import Project
from handover.service import access
from handover.store import inbox, registry
from handover.store.handle import Store
from handover.store.rows import Session
from handover.text import one_line
from handover.topic import AT_WORK, CUT, LAUNCH, STOPPED, Topic

# The prompt waits for the hook.
_CATCH_UP_SECONDS = 5
# A turn that has written nothing for this long is no longer waited for.
_STALLED_SECONDS = 900


def at_prompt(project: Project, agent: Agent, name: str, prompt: str) -> str:
    """The work that a prompt asks to go on with, if the session lacks it, and the news. Each is told once."""
    with inbox.Inbox(project.place) as box:
        box.flags.set_heard(name, project.place.branch())
    try:
        with access.caught_up(project, "news", seconds=_CATCH_UP_SECONDS) as store:
            session = store.sessions.get(name)
            if session is None or not is_served(store, agent, session):
                return ""
            session = replace(session, branch=project.place.branch())
            work = _work_asked_for(store, agent, session, prompt)
            if agent.hooks.brief_size(work) > agent.hooks.brief_cap - 3 * wording.LIMIT:
                store.flags.expect_news(name)  # There may be no room for it until the next prompt.
                return work
            return "\n\n".join(filter(None, (work, tell(store, session))))
    except BaseException:
        with inbox.Inbox(project.place) as box:
            box.flags.expect_news(name)
        raise


def against_going_on(project: Project, agent: Agent, session: str) -> str:
    """Why a session must not go on by itself with its cut turn, in words for the user. Nothing if it may."""
    with access.caught_up(project, "news", seconds=_CATCH_UP_SECONDS) as store:
        topic = store.topics.of_session(session)
        if topic is None:
            return ""
        (topic,) = store.assess([topic], session)
    other = f"another {agent.title} session" if topic.worker == agent.name else agents.title(topic.worker)
    if topic.closed:
        reason = "this task is marked as done"
    elif topic.state == AT_WORK:
        reason = f"{other} is at work on this task now"
    elif topic.session == session or topic.state == CUT:
        return ""
    elif topic.state == STOPPED:
        reason = f"{other} took this task over, and you stopped it there"
    else:
        reason = f"{other} took this task over and has answered it"
    return (
        f"{agent.title} was kept from going on by itself, because {reason} (topic {topic.id}). "
        "Type a message to go on here."
    )


def _work_asked_for(store: Store, agent: Agent, session: Session, prompt: str) -> str:
    own = store.topics.get(session.next_topic or session.topic)
    named = store.topics.get(requests.topic_named(prompt))
    if not (named or requests.goes_on(requests.without_our_note(prompt))):
        return ""
    with store.transaction():  # Of two sessions that go on at once, each gets its own.
        topic = named or _meant(store, session, own)
        if topic is None:
            return _nothing_to_take(store, session)
        if topic.id == session.topic and topic.id != session.offered and _has_seen(store, session, topic):
            return ""
        is_awaited = topic.taker == LAUNCH and topic.handed_to == agent.name
        if not is_awaited and store.assess([topic], session.id)[0].state == AT_WORK:
            return _nothing_to_take(store, session)
        go_on_with(store, agent, session, topic, is_taken=topic.state == CUT and topic.id != session.topic)
    made, rest = preparing.briefing_of(store), store.flags.get(f"rest {session.id}") or ""
    store.flags.drop(f"rest {session.id}")
    text = rest
    if topic.id != session.offered:
        instead = (
            ["This is the work to go on with, and not that of the earlier note."] if session.offered else []
        )
        (topic,) = store.assess([store.topics.named(topic.id)], session.id)
        text = made.after_start(topic, session.id, preparing.limit_of(agent), instead).text
        store.sessions.change(session.id, offered=topic.id)
    made.note_given(agent.name, session.id, topic.id, "prompt", text)
    return text


def _meant(store: Store, session: Session, own: Topic | None) -> Topic | None:
    if own is None:
        return placing.to_go_on_with(store, session)
    return placing.cut_work_after_question(store, session, own) or own


def _has_seen(store: Store, session: Session, topic: Topic) -> bool:
    first = store.items.first_request(topic.id)
    return (
        session.offered == topic.id
        or session.progress.turn > 1
        or first is None
        or first.source.session == session.id
    )


def _nothing_to_take(store: Store, session: Session) -> str:
    if not store.choose(asker=session.id).at_work:
        return ""
    return brief.wrap(
        "Another session is at work on that now. Do not go on with it here: tell the user, and ask what they want."
    )


def go_on_with(store: Store, agent: Agent, session: Session, topic: Topic, is_taken: bool) -> None:
    """Have a session's next request join a topic. Cut work that it takes is nobody else's from now on."""
    if topic.id != session.topic:
        store.sessions.change(session.id, next_topic=topic.id)
    if is_taken:
        store.topics.take(topic.id, agent.name, session.id, agent.probe(session.id, Path(session.transcript)))
    if not session.topic:
        journal.amend_session(store.project.place.state, session.id, topic=topic.id)


def is_served(store: Store, agent: Agent, session: Session | None) -> bool:
    """A script's run is told nothing, unless it was handed the work or scripts are all that this project has."""
    by_records = session is not None and session.cursor.state.get("attended") is False
    if not (agent.hooks.is_unattended() or by_records) or store.counts_unattended():
        return True
    return session is not None and _was_handed_work(store, session)


def _was_handed_work(store: Store, session: Session) -> bool:
    entry, topic = (
        registry.read(store.project, session.id),
        store.topics.get(session.next_topic or session.topic),
    )
    return bool((entry and entry.launched) or (topic and topic.attended))


def tell(store: Store, session: Session) -> str:
    with store.transaction():  # A second copy of the hook then finds nothing left to tell.
        listener = store.sessions.get(session.id) or session
        found = news.since(store, listener, listener.briefed or listener.progress.started or time.time())
        told = (work.at for work in found.work)
        store.sessions.change(session.id, briefed=max([listener.briefed or time.time(), *told]))
        news.remember_told(store, session.id)
    expect_more(store, session.id)
    return wording.compose(found)


def expect_more(store: Store, name: str) -> None:
    """A turn that is under way may end with no hook, as Codex's does at its limit."""
    branch, since = store.project.place.branch(), time.time() - _STALLED_SECONDS
    for other in store.sessions.recent(since, 20):
        if (
            other.id != name
            and other.branch == branch
            and other.progress.ending == Ending.WORKING
            and other.progress.at > since
        ):
            store.flags.expect_news(name)


def rules_for_subagent(project: Project, agent: Agent, parent: str) -> str:
    """Also those that the user gave in the turn that starts it."""
    with access.caught_up(project, "subagent", seconds=_CATCH_UP_SECONDS) as store:
        if not is_served(store, agent, store.sessions.get(parent)):
            return ""
        rules = oldest_first(store.items.open_of_kind(Kind.RULE))
    own = [*preparing.personal_rules(project), *(rule for rule in rules if rule.is_users)]
    return brief.rules_alone([one_line(rule.text) for rule in own], preparing.limit_of(agent))
