"""What `handover.cli.options` lost."""

from handover._released.tasks_control import refresh
from handover.cli import options
from handover.project import Project


def caught_up(cause: str, to_change: bool = False) -> Project:
    project = options.here()
    if to_change:
        project.require_writable()
    refresh(project, cause)
    return project
