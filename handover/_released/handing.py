"""`handover.handing`."""

from collections.abc import Mapping
from pathlib import Path

from handover._released._current import store_of
from handover.agents.capabilities import Agent
from handover.items import Kind
from handover.pipeline import briefing, sheets
from handover.project import Project
from handover.service import access, notes, switching


def save(project: Project, marks: Mapping[Kind, str] = {}, level: int = 0) -> list[Path]:
    if marks or level:
        project.require_writable()
    return notes.write(store_of(project), marks, level)


def problems(project: Project) -> list[str]:
    return access.problems(store_of(project))


def brief_text(project: Project, agent: Agent | None = None) -> str:
    return briefing.brief(project, sheets.sheet(store_of(project)), agent)


def command_for(project: Project, agent: Agent, prompt: str) -> list[str]:
    store = store_of(project)
    topic = store.shown_topic(project.place.branch())
    return switching.hand_over(store, agent, topic, switching.Wishes(prompt, new=True)).argv
