"""`off`: stop recording a project."""

from handover import agents
from handover.commands import everywhere
from handover.host.everywhere import agents as on_everywhere
from handover.host.everywhere import keep_off
from handover.project import Project


def disable(project: Project, names: list[str], by: str = "off") -> list[str]:
    """Switch agents off, and return those that were on."""
    stopped = [name for name in project.agents if name in (names or agents.NAMES)]
    if project.known:
        project.set_marks([mark for mark in project.worktree.marks() if mark not in stopped], by)
    return stopped


def off(project: Project, names: list[str]) -> list[str]:
    """That also holds against `on --everywhere`, even before an agent has worked here."""
    if project.worktree.git and not project.known and on_everywhere():
        project = everywhere.settled(project, take=True)
    stopped = disable(project, names)
    if project.worktree.git and not project.agents and (project.known or on_everywhere()):
        keep_off(project.worktree)
    return stopped
