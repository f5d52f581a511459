"""The handler of a subagent's start, which gets the rules."""

import json

from handover import agents
from handover.commands import access
from handover.hooks import late_brief, news, once
from handover.hooks.delivery import Delivery
from handover.ingest import bodies
from handover.model.items import Kind, oldest_first
from handover.note import brief
from handover.project import Project
from handover.text import one_line


def handle(hook: Delivery) -> str:
    """Also the rules of the turn that starts it. The payload may name its own transcript, so nothing is registered."""
    project, agent = Project(hook.worktree), agents.get(hook.agent)
    with access.caught_up(project, "subagent", seconds=news.CATCH_UP_SECONDS) as store:
        session = store.sessions.get(hook.session)
        if not late_brief.is_served(store, agent, session):
            return ""
        rules = oldest_first(store.items.open_of_kind(Kind.RULE))
        own = [*bodies.personal_rules(project), *(rule for rule in rules if rule.is_users)]
        text = brief.rules_alone([one_line(rule.text) for rule in own], bodies.limit_of(agent))
        subagent = hook.payload.text("agent_id")
        if not text or (subagent and not once.claim(hook.worktree, f"{hook.event} {subagent}")):
            return ""
        topic = session.topic if session else ""
        bodies.briefing_of(store).note_given(agent.name, hook.session, topic, "subagent", text)
    return json.dumps(agent.hooks.give_context(hook.event, text))
