"""`template`: the user's templates."""

from pathlib import Path

from msgspec import Struct

from handover.install import templates
from handover.note.template import PROMPT, TEMPLATE
from handover.project import Project


class TemplatePaths(Struct, frozen=True):
    in_use: Path
    # By level, strongest first.
    levels: dict[str, Path]


def template(project: Project) -> dict[str, TemplatePaths]:
    return {
        name.removesuffix(".md"): TemplatePaths(
            templates.in_use(project, name), templates.levels(project, name)
        )
        for name in (TEMPLATE, PROMPT)
    }


def copy_templates(project: Project, force: bool) -> list[str]:
    return [f"Wrote {path}" for path in templates.sync(project, force)]
