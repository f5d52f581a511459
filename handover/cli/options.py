"""Options and first steps that several commands share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from handover import agents
from handover.cli import output
from handover.errors import SeveralCutError
from handover.project import Project
from handover.text import printable

Command = TypeVar("Command", bound=Callable[..., Any])
Result = TypeVar("Result")
PATH = click.Path(path_type=Path)

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
level = click.option("--level", type=click.IntRange(1, 3), help="From 1, short, to 3, full.")
budget = click.option(
    "--budget", type=click.IntRange(400), metavar="CHARS", help="The note's greatest length."
)
session = click.option("--session", metavar="PREFIX", help="The session whose id starts with this.")
transcript = click.option("--transcript", type=PATH, metavar="FILE", help="A transcript file.")
last = click.option("--last", is_flag=True, hidden=True, expose_value=False)


def out_file(command: Command) -> Command:
    force = click.option("--force", is_flag=True, help="Replace a file that handover did not write.")
    out = click.option("-o", "--out", type=PATH, metavar="FILE", help="Write here instead of printing.")
    return out(force(command))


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


def asking_which(act: Callable[[str | None], Result], id: str | None, how: str = "with --topic ID") -> Result:
    """Where several topics are cut, a terminal asks which one is meant, and a script gets the list."""
    try:
        return act(id)
    except SeveralCutError as error:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise click.UsageError(f"{printable(str(error))}\nName one {how}.") from None
        ids = list(error.choices)
        output.progress("Several pieces of work were cut off:")
        for number, topic in enumerate(ids, 1):
            output.progress(f"  {number}  {topic}  {error.choices[topic]}")
    numbered = {str(number): topic for number, topic in enumerate(ids, 1)}
    answer = click.prompt(
        "Which one?", type=click.Choice([*numbered, *ids]), show_choices=False, prompt_suffix=" ", err=True
    )
    return act(numbered.get(answer, answer))


def is_outside(project: Project) -> bool:
    """Whether the folder is neither a project nor a repository that could be one."""
    return not (project.known or project.worktree.git)


def report_changes(changes: list[str], as_json: bool, otherwise: str = "Nothing had to change.") -> None:
    if as_json:
        output.data({"changes": changes})
    else:
        output.say("\n".join(changes) or otherwise)
