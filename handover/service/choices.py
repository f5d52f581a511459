"""The user's settings and templates."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from handover import settings
from handover.install import ignore, templates
from handover.note.template import PROMPT, TEMPLATE
from handover.project import Project


class TemplatePlaces(Struct, frozen=True):
    in_use: Path
    # By level, strongest first.
    levels: dict[str, Path]


def change(project: Project, level: str, key: str, value: Any) -> list[str]:
    """Set a key at one level, or remove it with None."""
    if level == "local":
        project.require_writable()
    path = settings.store(project.place, level, key, value)
    if key.startswith("everywhere."):
        from handover.service import everywhere

        everywhere.follow_settings()
    project = Project(project.place)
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


def template_places(project: Project) -> dict[str, TemplatePlaces]:
    return {
        name.removesuffix(".md"): TemplatePlaces(
            templates.in_use(project, name), templates.levels(project, name)
        )
        for name in (TEMPLATE, PROMPT)
    }


def copy_templates(project: Project, force: bool) -> list[str]:
    return [f"Wrote {path}" for path in templates.sync(project, force)]
