"""`off`: stop recording a project."""

from handover import agents
from handover.commands.everywhere import settled
from handover.host import everywhere
from handover.project import Project


def off(project: Project, names: list[str]) -> list[str]:
    """That also holds against `on --everywhere`, even before an agent has worked here."""
    if project.worktree.git and not project.known and everywhere.agents():
        project = settled(project, take=True)
    stopped = disable(project, names)
    if project.worktree.git and not project.agents and (project.known or everywhere.agents()):
        everywhere.keep_off(project.worktree)
    return stopped


def disable(project: Project, names: list[str], by: str = "off") -> list[str]:
    """Switch agents off, and return those that were on."""
    stopped = [name for name in project.agents if name in (names or agents.NAMES)]
    if project.known:
        project.switch_to([name for name in project.worktree.switched_on() if name not in stopped], by)
    return stopped
