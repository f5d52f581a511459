"""`trust`: have the clients trust our hooks."""

from handover.install import hooks
from handover.project import Project


def trust(project: Project) -> list[str]:
    """Returns what changed."""
    return hooks.trust(project, hooks.present(project))
