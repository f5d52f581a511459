"""Handing the work over to another agent."""

from dataclasses import dataclass

from handover import agents, settings
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.facts.extract import UNFINISHED
from handover.facts.requests import CONTINUE
from handover.install import hooks
from handover.items import Kind
from handover.pipeline import briefing, sheets
from handover.project import Project
from handover.service import access, notes
from handover.store.handle import Store


@dataclass(frozen=True, slots=True)
class Launch:
    argv: list[str]
    problems: list[str]


def switch(project: Project, name: str, prompt: str) -> Launch:
    """Save the note, and give the command line that starts an agent on the unfinished request."""
    with access.caught_up(project, "switch") as store:
        argv = command_for(store, agents.get(name), prompt)
        notes.write(store)
        return Launch(argv, access.problems(store))


def command_for(store: Store, agent: Agent, prompt: str) -> list[str]:
    project = store.project
    program = settings.program_of(agent.name, project.settings)
    if program is None:
        raise HandoverError(
            f"`{agent.name}` was not found. Install it, or set HANDOVER_{agent.name.upper()}_BIN."
        )
    sheet = sheets.sheet(store)
    unfinished = any(i.kind is Kind.REQUEST and i.current and i.status in UNFINISHED for i in sheet.items)
    # Where no hook will bring the brief, the prompt does.
    brief = "" if _is_briefed(project, agent) else briefing.brief(project, sheet, agent)
    words = (brief, CONTINUE if unfinished else "", prompt)
    return [program, *agent.launcher.start("\n\n".join(filter(None, words)))]


def _is_briefed(project: Project, agent: Agent) -> bool:
    return agent.name in project.agents and "SessionStart" in hooks.installed_events(agent)
