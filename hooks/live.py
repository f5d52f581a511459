"""The hooks that tell a running session something: news, its subagents' rules, or a quota that runs out."""

import json
import time

from handover import agents
from handover.hooks import once
from handover.hooks.payload import Payload
from handover.hooks.prompt import Prompt
from handover.host import system
from handover.host.places import Place
from handover.project import Project
from handover.store import inbox

_CATCH_UP_SECONDS = 5


def prompt(place: Place, typed: Prompt) -> str:
    from handover.service import live

    name, session, words = typed.agent, typed.session, typed.words
    agent, project = agents.get(name), Project(place)
    own_words = agents.goes_on_with(name)
    if (
        own_words
        and words.startswith(own_words)
        and (objection := live.against_going_on(project, agent, session))
    ):
        return json.dumps(agent.hooks.answer_prompt(f"handover: {objection}"))
    start = ""
    if not (agent.hears_at_start or _has_begun(project, session)):
        from handover.service import briefs

        start = briefs.at_start(project, agent, session, "startup").text
    text = "\n\n".join(filter(None, (start, live.at_prompt(project, agent, session, words))))
    text = typed.with_recall(text)
    return json.dumps(agent.hooks.give_context("UserPromptSubmit", text)) if text else ""


def note_for_handoff(place: Place, name: str) -> str:
    """`/handoff` has the agent add to the note, which is not always in the work tree."""
    from handover.service import access

    project = Project(place)
    access.caught_up(project, "turn", seconds=_CATCH_UP_SECONDS).close()
    text = f"The handover note is the file {project.note_path}"
    return json.dumps(agents.get(name).hooks.give_context("UserPromptSubmit", text))


def _has_begun(project: Project, name: str) -> bool:
    from handover.store.handle import Store

    with Store.open(project) as store:
        session = store.sessions.get(name)
    return bool(session and (session.briefed or session.turn))


def subagent(place: Place, name: str, payload: Payload) -> str:
    from handover.service import live

    agent, own = agents.get(name), payload.text("agent_id")
    text = live.rules_for_subagent(Project(place), agent, payload.text("session_id"))
    if not text or (own and not once.claim(place, f"subagent {own}")):
        return ""
    return json.dumps(agent.hooks.give_context("SubagentStart", text))


def status(place: Place, name: str, payload: Payload) -> None:
    """The client kills this as soon as it has a newer status, so the ledger is left to another process."""
    from handover.events import Quota
    from handover.pipeline import quota

    def warn(warning: str) -> None:
        if Project(place).settings.notices:
            with inbox.Inbox(place) as box:
                box.flags.notify(payload.text("session_id"), f"handover: {warning}")
        if not inbox.switched_on("NO_WORKER"):  # The model pass is made while the account still answers.
            system.spawn_detached([*system.PYTHON, "-m", "handover.tasks.hurrying", place.root])

    agent = agents.get(name)
    if windows := tuple(agent.meter.windows(payload.fields)):
        signs = quota.Signs(Quota(time.time(), windows))
        quota.learn(agent, payload.text("transcript_path"), signs, warn if name in place.marks() else None)
