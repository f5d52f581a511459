"""`handover.install.projects`."""

from handover._released import _current
from handover.agents.capabilities import Agent
from handover.install.enabled import known as known
from handover.project import Project
from handover.service import leaving, projects
from handover.service.setup import choose_agents as choose_agents
from handover.service.setup import events_for as events_for
from handover.service.setup import record_everywhere as record_everywhere
from handover.service.setup import want_router as want_router


def enable(project: Project, chosen: list[Agent], options: projects.Options) -> list[str]:
    """It leaves the project connected."""
    changes = projects.enable(project, chosen, options)
    _current.connect(Project.at(project.root))
    return changes


def uninstall(here: Project, purge: bool) -> tuple[list[str], list[str]]:
    removed = leaving.uninstall(here, purge)
    return removed.changes, removed.problems
