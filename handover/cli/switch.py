"""switch, run."""

import os
import select
import sys

import click

from handover import agents
from handover.agents import homes
from handover.cli import options, output
from handover.commands import access
from handover.commands.run import RunOptions, run
from handover.commands.switch import SwitchOptions, available, switch, work_to_switch
from handover.errors import HandoverError
from handover.host import files, system
from handover.ingest.quota import local_time
from handover.project import Project

_AGENT = click.Choice([agent.name for agent in agents.having("launcher")])
_FOR_CLIENT, _HAS_DASHES = "handover.client_arguments", "handover.has_dashes"
_PIPE_SECONDS = 10


class _PassingOn(click.Command):
    """Keeps what follows `--` apart, which click would mix with the other arguments."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        ctx.meta[_FOR_CLIENT], ctx.meta[_HAS_DASHES] = args[end + 1 :], "--" in args
        return super().parse_args(ctx, args[:end])


@click.command(cls=_PassingOn)
@click.argument("agent", type=_AGENT, required=False)
@click.argument("prompt", nargs=-1)
@click.option("--topic", metavar="ID", help="Go on with this topic, in its worktree.")
@click.option("--new", is_flag=True, help="Start a new session, even if the agent has one in this topic.")
@click.option("--dry-run", is_flag=True, help="Save the note, and only say how to go on.")
def switch_command(
    agent: str | None,
    prompt: tuple[str, ...],
    topic: str | None = None,
    new: bool = False,
    dry_run: bool = False,
) -> int:
    """Go on in another agent, on the unfinished request. What follows -- is for its client."""
    project = options.here()
    if topic:
        project = access.project_of_topic(topic, project)
    topic = options.asking_which(lambda id: work_to_switch(project, id), topic)
    if dry_run:
        return _advise(agent, available(project), topic)
    agent = agent or _choose(available(project))
    flags = click.get_current_context().meta.get(_FOR_CLIENT, [])
    launch = switch(project, agent, SwitchOptions(" ".join(prompt), topic, new, flags))
    output.warn(launch.problems)
    folder = launch.folder
    if folder and folder.samefile("."):
        folder = None
    line = f"Handing over to {agents.title(agent)}"
    if launch.resumes:
        line += ", in its own session"
    if folder:
        line += f", in {folder}"
    output.progress(f"{line}.")
    for remark in launch.remarks:
        output.progress(remark)
    sys.stderr.flush()
    if folder:
        os.chdir(folder)
        os.environ["PWD"] = str(folder)
    homes.apply(launch.env)
    return system.become(launch.argv)


@click.command(cls=_PassingOn)
@click.argument("names", metavar="[AGENT]...", type=_AGENT, nargs=-1)
@click.option("--prompt", default="", metavar="TEXT", help="The first request.")
@click.option(
    "--print", "unattended", is_flag=True, help="Run without a terminal, and print the last answer."
)
@click.option(
    "--max-wait",
    type=click.FloatRange(min=0),
    metavar="SECONDS",
    help="Wait at most this long in all for resets, or else exit with 75.",
)
def run_command(names: tuple[str, ...], prompt: str, unattended: bool, max_wait: float | None) -> int:
    """Start an agent, and go on in the next at each usage limit.

    With no AGENT it takes those that are on. What follows -- is for the first one's client, so this can stand in for it:

    \b
      alias claude='handover run claude codex --'
    """
    meta = click.get_current_context().meta
    arguments = meta[_FOR_CLIENT]
    if unattended and (prompt or not arguments):
        prompt = "\n\n".join(filter(None, (prompt, _piped_text(is_needed=not prompt))))
        if not prompt.strip():
            raise HandoverError("--print needs a request: give --prompt, or pipe it in.")
    given = RunOptions(names, arguments, prompt, unattended, max_wait, meta[_HAS_DASHES])
    return run(Project.at(), given, _say)


def _with_limit(name: str, until: float) -> str:
    if until:
        return f"{name} (limited; resets {local_time(until)})"
    return name


def _free(limits: dict[str, float]) -> list[str]:
    return [name for name, until in limits.items() if not until]


def _choose(limits: dict[str, float]) -> str:
    if len(free := _free(limits)) == 1:
        return free[0]
    listed = ", ".join(_with_limit(*entry) for entry in limits.items())
    if not sys.stdin.isatty():
        raise HandoverError(f"Name the agent: {listed}.")
    return str(
        click.prompt(f"Which agent? {listed}", type=click.Choice(list(limits)), show_choices=False, err=True)
    )


def _advise(agent: str | None, limits: dict[str, float], topic: str | None) -> int:
    free = _free(limits)
    if not agent and len(free) == 1:
        agent = free[0]
    command = f"handover switch {agent or 'AGENT'}"
    if topic:
        command += f" --topic {topic}"
    output.say(f"The note is saved. In a terminal, run `{command}`.")
    output.say(f"Agents: {', '.join(_with_limit(*entry) for entry in limits.items())}.")
    return 0


def _say(line: str) -> None:
    click.echo(f"handover: {line}", err=True)


def _piped_text(is_needed: bool) -> str:
    """A program that starts us may leave our input open, and never write to it."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    if not (is_needed or system.WINDOWS or select.select([sys.stdin], [], [], _PIPE_SECONDS)[0]):
        _say(
            f"Nothing was piped in within {_PIPE_SECONDS} s, so only --prompt is sent. `< /dev/null` saves the wait."
        )
        return ""
    return files.decode_loosely(sys.stdin.buffer.read()).replace("\r\n", "\n").strip("\n")
