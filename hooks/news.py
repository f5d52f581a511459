"""The hooks that tell a running session something: news, its subagents' rules, or a quota that runs out."""

import json
import time
from pathlib import Path

from msgspec.structs import replace

from handover import agents
from handover.agents.capabilities import Agent
from handover.commands import access
from handover.extract import requests
from handover.hooks import once
from handover.hooks.payload import Payload
from handover.hooks.prompt import PromptHook
from handover.host import journal, system
from handover.host.folders import Worktree
from handover.ingest import bodies, news, topics
from handover.model.items import Kind, oldest_first
from handover.model.topic import AT_WORK, CUT, LAUNCH, STOPPED, Topic
from handover.note import brief
from handover.note import news as wording
from handover.project import Project
from handover.store import inbox
from handover.store.journal import read_sessions
from handover.store.rows import Session
from handover.store.store import Store
from handover.text import one_line

_CATCH_UP_SECONDS = 5


def prompt(worktree: Worktree, typed: PromptHook) -> str:

    name, session, words = typed.agent, typed.session, typed.words
    agent, project = agents.get(name), Project(worktree)
    own_words = agents.goes_on_with(name)
    if own_words and words.startswith(own_words) and (objection := against_going_on(project, agent, session)):
        return json.dumps(agent.hooks.answer_prompt(f"handover: {objection}"))
    start = ""
    if not (agent.hears_at_start or _has_begun(project, session)):
        from handover.hooks import catch_up

        start = catch_up.at_start(project, agent, session, "startup").text
    text = "\n\n".join(filter(None, (start, at_prompt(project, agent, session, words))))
    text = typed.with_recall(text)
    return json.dumps(agent.hooks.give_context("UserPromptSubmit", text)) if text else ""


def note_for_handoff(worktree: Worktree, name: str) -> str:
    """`/handoff` has the agent add to the note, which is not always in the work tree."""
    from handover.commands import access

    project = Project(worktree)
    access.caught_up(project, "turn", seconds=_CATCH_UP_SECONDS).close()
    text = f"The handover note is the file {project.note_path}"
    return json.dumps(agents.get(name).hooks.give_context("UserPromptSubmit", text))


def _has_begun(project: Project, name: str) -> bool:
    from handover.store.store import Store

    with Store.open(project) as store:
        session = store.sessions.get(name)
    return bool(session and (session.briefed or session.turn))


def subagent(worktree: Worktree, name: str, payload: Payload) -> str:

    agent, own = agents.get(name), payload.text("agent_id")
    text = rules_for_subagent(Project(worktree), agent, payload.text("session_id"))
    if not text or (own and not once.claim(worktree, f"subagent {own}")):
        return ""
    return json.dumps(agent.hooks.give_context("SubagentStart", text))


def status(worktree: Worktree, name: str, payload: Payload) -> None:
    """The client kills this as soon as it has a newer status, so the ledger is left to another process."""
    from handover.ingest import quota
    from handover.model.events import Quota

    def warn(warning: str) -> None:
        if Project(worktree).settings.notices:
            with inbox.Inbox(worktree) as box:
                box.flags.notify(payload.text("session_id"), f"handover: {warning}")
        if not inbox.switched_on("NO_WORKER"):  # The model pass is made while the account still answers.
            system.spawn_detached([*system.PYTHON, "-m", "handover.tasks.worker", worktree.root])

    agent = agents.get(name)
    if windows := tuple(agent.meter.windows(payload.fields)):
        signs = quota.Signs(Quota(time.time(), windows))
        quota.learn(agent, payload.text("transcript_path"), signs, warn if name in worktree.marks() else None)


# MERGED: What a session is told while it lasts: the news, and the rules for its subagents.


def at_prompt(project: Project, agent: Agent, name: str, prompt: str) -> str:
    """The work that a prompt asks to go on with, if the session lacks it, and the news. Each is told once."""
    with inbox.Inbox(project.worktree) as box:
        box.flags.set_heard(name, project.worktree.branch())
    try:
        with access.caught_up(project, "news", seconds=_CATCH_UP_SECONDS) as store:
            session = store.sessions.get(name)
            if session is None or not is_served(store, agent, session):
                return ""
            session = replace(session, branch=project.worktree.branch())
            work = _work_asked_for(store, agent, session, prompt)
            if agent.hooks.brief_size(work) > agent.hooks.brief_cap - 3 * wording.LIMIT:
                store.flags.expect_news(name)  # There may be no room for it until the next prompt.
                return work
            return "\n\n".join(filter(None, (work, news.tell(store, session))))
    except BaseException:
        with inbox.Inbox(project.worktree) as box:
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
    made, rest = bodies.briefing_of(store), store.flags.get(f"rest {session.id}") or ""
    store.flags.drop(f"rest {session.id}")
    text = rest
    if topic.id != session.offered:
        instead = (
            ["This is the work to go on with, and not that of the earlier note."] if session.offered else []
        )
        (topic,) = store.assess([store.topics.named(topic.id)], session.id)
        text = made.after_start(topic, session.id, bodies.limit_of(agent), instead).text
        store.sessions.change(session.id, offered=topic.id)
    made.note_given(agent.name, session.id, topic.id, "prompt", text)
    return text


def _meant(store: Store, session: Session, own: Topic | None) -> Topic | None:
    if own is None:
        return topics.to_go_on_with(store, session)
    return topics.cut_work_after_question(store, session, own) or own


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
        journal.amend_session(store.project.worktree.state, session.id, topic=topic.id)


def is_served(store: Store, agent: Agent, session: Session | None) -> bool:
    """A script's run is told nothing, unless it was handed the work or scripts are all that this project has."""
    by_records = session is not None and session.cursor.state.get("attended") is False
    if not (agent.hooks.is_unattended() or by_records) or store.counts_unattended():
        return True
    return session is not None and _was_handed_work(store, session)


def _was_handed_work(store: Store, session: Session) -> bool:
    entry, topic = (
        read_sessions(store.project, session.id),
        store.topics.get(session.next_topic or session.topic),
    )
    return bool((entry and entry.launched) or (topic and topic.attended))


def rules_for_subagent(project: Project, agent: Agent, parent: str) -> str:
    """Also those that the user gave in the turn that starts it."""
    with access.caught_up(project, "subagent", seconds=_CATCH_UP_SECONDS) as store:
        if not is_served(store, agent, store.sessions.get(parent)):
            return ""
        rules = oldest_first(store.items.open_of_kind(Kind.RULE))
    own = [*bodies.personal_rules(project), *(rule for rule in rules if rule.is_users)]
    return brief.rules_alone([one_line(rule.text) for rule in own], bodies.limit_of(agent))
