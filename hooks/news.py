"""What a prompt is told from the store: the work that it asks to go on with, and the news."""

import json
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from handover import agents
from handover.agents.capabilities import Agent
from handover.commands import access
from handover.extract import requests
from handover.hooks import late_brief
from handover.hooks.delivery import Delivery
from handover.hooks.prompt import BRIEFED_AGAIN
from handover.host import journal
from handover.ingest import bodies, news, topic_choice
from handover.model.topic import AT_WORK, CUT, LAUNCH, STOPPED, Topic
from handover.note import brief
from handover.note import news as wording
from handover.project import Project
from handover.store import inbox
from handover.store.rows import Session
from handover.store.store import Store

CATCH_UP_SECONDS = 5


def answer(hook: Delivery, with_recall: Callable[[str], str]) -> str:
    agent, project, prompt = agents.get(hook.agent), Project(hook.worktree), hook.payload.text("prompt")
    own_words = agents.goes_on_with(agent.name)
    if own_words and prompt.startswith(own_words):
        if objection := _against_going_on(project, agent, hook.session):
            return json.dumps(agent.hooks.answer_prompt(f"handover: {objection}"))
    start = ""
    if not agent.briefed_at_start:
        with Store.open(project) as store:
            session = store.sessions.get(hook.session)
        if not (session and (session.briefed or session.turn)):
            start = late_brief.at_start(project, agent, hook.session, "startup").text
    if not start and agent.compaction_sign and _is_first_after_compaction(project, hook.session):
        start = late_brief.at_start(project, agent, hook.session, "compact").text
    text = with_recall("\n\n".join(filter(None, (start, at_prompt(project, agent, hook.session, prompt)))))
    if not text:
        return ""
    return json.dumps(agent.hooks.give_context("UserPromptSubmit", text))


def note_for_handoff(hook: Delivery) -> str:
    """`/handoff` has the agent add to the note, which is not always in the work tree."""
    project = Project(hook.worktree)
    access.caught_up(project, "turn", seconds=CATCH_UP_SECONDS).close()
    text = f"The handover note is the file {project.note_path}"
    return json.dumps(agents.get(hook.agent).hooks.give_context("UserPromptSubmit", text))


def at_prompt(project: Project, agent: Agent, name: str, prompt: str) -> str:
    """The work that a prompt asks to go on with, if the session lacks it, and the news. Each is told once."""
    with inbox.Inbox(project.worktree) as opened:
        opened.flags.set_up_to_date(name, project.worktree.branch())
    try:
        with access.caught_up(project, "news", seconds=CATCH_UP_SECONDS) as store:
            session = store.sessions.get(name)
            if session is None or not late_brief.is_served(store, agent, session):
                return ""
            session = replace(session, branch=project.worktree.branch())
            work = _work_asked_for(store, agent, session, prompt)
            if agent.hooks.brief_size(work) > agent.hooks.brief_cap - 3 * wording.LIMIT:
                store.flags.expect_news(name)  # There may be no room for it until the next prompt.
                return work
            if told := news.tell(store, session):
                bodies.briefing_of(store).note_given(agent.name, name, session.topic, "news", told)
            return "\n\n".join(filter(None, (work, told)))
    except BaseException:
        with inbox.Inbox(project.worktree) as opened:
            opened.flags.expect_news(name)
        raise


def _is_first_after_compaction(project: Project, session: str) -> bool:
    with access.caught_up(project, "news", seconds=CATCH_UP_SECONDS) as store, store.transaction():
        if not store.audits.any_since(session, store.flags.time_of(BRIEFED_AGAIN + session)):
            return False
        store.flags.put(BRIEFED_AGAIN + session)
        return True


def _against_going_on(project: Project, agent: Agent, session: str) -> str:
    """Why a session must not go on by itself with its cut turn, in words for the user. Nothing if it may."""
    with access.caught_up(project, "news", seconds=CATCH_UP_SECONDS) as store:
        topic = store.topics.of_session(session)
        if topic is None:
            return ""
        (topic,) = store.assess([topic], session)
    other = agents.title(topic.holder)
    if topic.holder == agent.name:
        other = f"another {agent.title} session"
    if topic.closed:
        reason = "this task is marked as done"
    elif topic.state == AT_WORK:
        reason = f"{other} is at work on this task now"
    elif topic.waits_elsewhere:
        reason = f"this task was sent to {'a colleague' if topic.sent_to_colleague else 'another machine'}"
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
        if named:
            topic: Topic | None = named
        elif own:
            topic = topic_choice.cut_work_after_question(store, session, own) or own
        else:
            topic = topic_choice.to_go_on_with(store, session)
        if topic is None:
            return _nothing_to_take(store, session)
        if topic.id == session.topic and topic.id != session.offered and _has_seen(store, session, topic):
            return ""
        is_awaited = topic.taker == LAUNCH and topic.handed_to == agent.name
        if not is_awaited and store.assess([topic], session.id)[0].state == AT_WORK:
            return _nothing_to_take(store, session)
        if topic.id != session.topic:  # Its next request joins the topic.
            store.sessions.change(session.id, next_topic=topic.id)
            if topic.state == CUT:  # It is nobody else's from now on.
                probe = agent.probe(session.id, Path(session.transcript))
                store.topics.take(topic.id, agent.name, session.id, probe)
        if not session.topic:
            journal.amend_session(store.project.worktree.state, session.id, topic=topic.id)
    made, rest = bodies.briefing_of(store), store.flags.get(f"rest {session.id}") or ""
    store.flags.drop(f"rest {session.id}")
    text = rest
    if topic.id != session.offered:
        instead = []
        if session.offered:
            instead.append("This is the work to go on with, and not that of the earlier note.")
        (topic,) = store.assess([store.topics.named(topic.id)], session.id)
        text = made.after_start(topic, session.id, bodies.limit_of(agent), instead).text
        store.sessions.change(session.id, offered=topic.id)
    made.note_given(agent.name, session.id, topic.id, "prompt", text)
    return text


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
