"""What a session is told while it lasts: the news, and the rules for its subagents."""

import time

from handover.agents.capabilities import Agent
from handover.items import Kind, oldest_first
from handover.note import brief
from handover.note import news as wording
from handover.pipeline import briefing, news, preparing
from handover.project import Project
from handover.service import access
from handover.store import inbox, registry
from handover.store.handle import Store
from handover.store.rows import Session

# The prompt waits for the hook.
_CATCH_UP_SECONDS = 5


def news_for(project: Project, agent: Agent, name: str) -> str:
    """What other sessions did since this one last heard. It is told once."""
    with inbox.Inbox(project.place) as box:
        box.flags.set_heard(name, project.place.branch())
    try:
        with access.caught_up(project, "news", seconds=_CATCH_UP_SECONDS) as store:
            session = store.sessions.get(name)
            if session is None or not is_served(store, agent, session):
                return ""
            return tell(store, session)
    except BaseException:
        with inbox.Inbox(project.place) as box:
            box.flags.expect_news(name)
        raise


def is_served(store: Store, agent: Agent, session: Session | None) -> bool:
    """A script's run is told nothing, unless it was handed the work or scripts are all that this project has."""
    by_records = session is not None and session.cursor.state.get("attended") is False
    if not (agent.hooks.is_unattended() or by_records) or store.counts_unattended():
        return True
    return session is not None and _was_handed_work(store, session)


def _was_handed_work(store: Store, session: Session) -> bool:
    entry, topic = registry.read(store.project, session.id), store.topics.get(session.topic)
    return bool((entry and entry.launched) or (topic and topic.attended))


def tell(store: Store, session: Session) -> str:
    with store.transaction():  # A second copy of the hook then finds nothing left to tell.
        listener = store.sessions.get(session.id) or session
        found = news.since(store, listener, listener.briefed or listener.progress.started or time.time())
        told = [*(work.at for work in found.work), *(rule.source.at for rule in found.rules)]
        store.sessions.change(session.id, briefed=max([listener.briefed or time.time(), *told]))
    expect_more(store, session.id)
    return wording.compose(found)


def expect_more(store: Store, name: str) -> None:
    if preparing.others_at_work(store, name):
        store.flags.expect_news(name)


def rules_for_subagent(project: Project, agent: Agent, parent: str) -> str:
    """Also those that the user gave in the turn that starts it."""
    with access.caught_up(project, "subagent", seconds=_CATCH_UP_SECONDS) as store:
        if not is_served(store, agent, store.sessions.get(parent)):
            return ""
        rules = oldest_first(store.items.open_of_kind(Kind.RULE))
    own = [*briefing.personal_rules(project)[0], *(rule for rule in rules if rule.is_users)]
    return brief.rules_alone(own, agent.hooks.brief_cap, agent.hooks.brief_size)
