"""Handing the work over to another agent."""

import time
from dataclasses import dataclass, replace

from handover import agents, settings
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.events import UNFINISHED
from handover.facts.requests import CONTINUE
from handover.install import hooks
from handover.items import Kind, Topic
from handover.pipeline import briefing, sheets
from handover.project import Project
from handover.service import access, notes
from handover.store.handle import Store
from handover.tasks import hurrying


@dataclass(frozen=True, slots=True)
class Launch:
    argv: list[str]
    problems: list[str]


def switch(project: Project, name: str, prompt: str, topic: str | None = None) -> Launch:
    """Save the note, and give the command line that starts an agent on the latest topic, or on the one named."""
    with access.caught_up(project, "switch") as store:
        chosen = _on_this_branch(store, topic) if topic else store.shown_topic(project.place.branch())
        argv = command_for(store, agents.get(name), prompt, chosen)
        if chosen:
            store.topics.change(chosen.id, handed_to=name, handed_at=time.time())
        notes.write(store)
        hurrying.hurry(store)
        return Launch(argv, access.problems(store))


def _on_this_branch(store: Store, id: str) -> Topic:
    topic = store.topics.named(id)
    if topic.branch != store.project.place.branch():
        raise HandoverError(f"The topic {topic.id} is on the branch {topic.branch}. Check that out first.")
    if topic.closed:  # Going on with it says that it was not done.
        store.topics.change(topic.id, closed="")
    return replace(topic, closed="")


def command_for(store: Store, agent: Agent, prompt: str, topic: Topic | None = None) -> list[str]:
    project = store.project
    program = settings.program_of(agent.name, project.settings)
    if program is None:
        raise HandoverError(
            f"`{agent.name}` was not found. Install it, or set HANDOVER_{agent.name.upper()}_BIN."
        )
    sheet = sheets.sheet(store, topic=topic)
    unfinished = any(i.kind is Kind.REQUEST and i.current and i.status in UNFINISHED for i in sheet.items)
    # Where no hook will bring the brief, the prompt does.
    brief = "" if _is_briefed(project, agent) else briefing.brief(project, sheet, agent)
    words = (brief, CONTINUE if unfinished else "", prompt)
    return [program, *agent.launcher.start("\n\n".join(filter(None, words)))]


def _is_briefed(project: Project, agent: Agent) -> bool:
    return agent.name in project.agents and "SessionStart" in hooks.installed_events(agent)
