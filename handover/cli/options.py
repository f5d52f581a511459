"""Options and first steps that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from handover import agents
from handover.cli import output
from handover.project import Project

Command = TypeVar("Command", bound=Callable[..., Any])
PATH = click.Path(path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
level = click.option("--level", type=click.IntRange(1, 3), help="Depth: 1 is brief, 3 is full.")
budget = click.option(
    "--budget", type=click.IntRange(400), metavar="CHARS", help="The note's greatest length."
)
session = click.option("--session", metavar="PREFIX", help="The session whose id starts with this.")
transcript = click.option("--transcript", type=PATH, metavar="FILE", help="A transcript file.")
last = click.option("--last", is_flag=True, hidden=True, expose_value=False)


def out_file(command: Command) -> Command:
    command = click.option("--force", is_flag=True, help="Replace a file that handover did not write.")(
        command
    )
    return click.option("-o", "--out", type=PATH, metavar="FILE", help="Write here instead of printing.")(
        command
    )


def agent_flags(command: Command) -> Command:
    """Add `--claude`, `--codex` and so on. `named` turns them into a list."""
    for agent in reversed(agents.having("installer")):
        command = click.option(f"--{agent.name}", is_flag=True, help=f"Only for {agent.title}.")(command)
    return command


def named(flags: dict[str, Any]) -> list[str]:
    return [name for name in agents.NAMES if flags.pop(name, False)]


def here(nearest: bool = False) -> Project:
    """With `nearest`, a submodule is a project of its own."""
    project = Project.at(nearest=nearest)
    for problem in project.settings.problems:
        output.progress(f"handover: warning: {problem}")
    return project


def is_outside(project: Project) -> bool:
    """Whether the folder is neither a project nor a repository that could be one."""
    return not (project.known or project.place.git)


def report_changes(changes: list[str], as_json: bool, otherwise: str = "Nothing had to change.") -> None:
    if as_json:
        output.data({"changes": changes})
    else:
        output.say("\n".join(changes) or otherwise)
