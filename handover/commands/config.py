"""`config`: the user's settings."""

from typing import Any

from handover import settings
from handover.commands import everywhere
from handover.install import ignore
from handover.project import Project


def config(project: Project, level: str, key: str, value: Any) -> list[str]:
    """Set a key at one level, or remove it with None."""
    if level == "local":
        project.require_writable()
    path = settings.store(project.worktree, level, key, value)
    if key.startswith("everywhere."):
        everywhere.follow_settings()
    project = Project(project.worktree)
    lines = []
    if project.agents and project.writable and key in ("note.file", "note.in_tree", "share.handover"):
        ignore.exclude(project)
        if project.wants_note_in_tree and level != "user":
            lines = ignore.add_lines(project, for_note=True)
    if value is None:
        return [f"Removed {key} in {path}", *lines]
    winner = project.settings.by_key[key]
    if winner.level != level:
        lines.insert(0, f"The {winner.level} level still overrides it here: {winner.where}")
    return [f"Set {key} in {path}", *lines]
