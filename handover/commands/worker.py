"""`worker`: be the worker, in the foreground."""

from handover.project import Project
from handover.tasks import background


def worker(project: Project) -> bool:
    """Work until idle. Returns False if there is a worker already."""
    project.require_writable()
    return background.run(project)
