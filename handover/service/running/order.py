"""What `run` was asked for. Where it has no session to follow, it becomes the client."""

import math
import os
import sys
import tempfile
from collections.abc import Callable, Sequence

from msgspec import Struct

from handover import agents, settings
from handover.agents.arguments import Arguments
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import system
from handover.project import Project
from handover.service import switching
from handover.service.running import Run, starts
from handover.service.running.stage import Stage
from handover.service.running.unattended import Unattended
from handover.service.switching import Manner, Wishes
from handover.store import database, inbox


class Order(Struct, frozen=True):
    names: Sequence[str]
    # For the first agent alone.
    arguments: Sequence[str]
    prompt: str
    prints: bool
    max_wait: float | None
    # It was started in place of the client's own name, and so says nothing where it is not wanted.
    stands_in: bool


def carry_out(project: Project, order: Order, say: Callable[[str], None]) -> int:
    """Returns the exit code of the last client."""
    first, *others = _named(project, order.names)
    arguments = Arguments(first.name, order.arguments)
    if not (arguments.can_be_followed or order.prompt or order.prints):
        return system.become([switching.program(project, first), *order.arguments])
    prints = order.prints or arguments.prints
    wishes = Wishes(order.prompt, flags=order.arguments, manner=Manner.PRINT if prints else Manner.WATCHED)
    if hindrance := _hindrance(project, first, arguments, prints):
        if not order.stands_in:
            say(f"{first.title} runs alone, and nothing takes over at its limit. {hindrance}")
        return _become(starts.first(project, first, wishes, is_followed=False))
    try:
        switching.catch_up(project)  # What the transcripts say of a limit may not have been read yet.
    except (HandoverError, OSError, *database.ERRORS) as error:
        say(f"{first.title} runs alone, and nothing takes over at its limit. {error}")
        return _become(starts.first(project, first, wishes, is_followed=False))
    for problem in project.settings.problems:
        say(f"warning: {problem}")
    lineup = [first, *(agent for agent in others if _can_take_over(project, agent, say))]
    for agent in lineup:
        if not agent.tells_of_limits:
            say(
                f"{agent.title} leaves no sign of a usage limit. If it meets one, quit it and run `handover switch`."
            )
    max_wait = order.max_wait
    if max_wait is None:  # Whoever types `claude -p` expects no wait for a reset.
        max_wait = 0 if arguments.prints else math.inf
    return Run(project, lineup, _stage(prints), say, max_wait).go(wishes)


def _stage(prints: bool) -> Stage:
    if sys.platform != "win32" and not prints:
        from handover.service.running.attended import Attended

        return Attended()
    return Unattended(sys.stdout.buffer)


def _named(project: Project, names: Sequence[str]) -> list[Agent]:
    if names:
        return list(map(agents.get, dict.fromkeys(names)))
    on = [agent for agent in agents.having("launcher") if agent.name in project.agents]
    if not on:
        raise HandoverError(
            "handover is on for no agent here. Run `handover on`, or name one: `handover run claude`."
        )
    return [agent for agent in on if settings.program_of(agent.name, project.settings)] or on


def _hindrance(project: Project, agent: Agent, arguments: Arguments, prints: bool) -> str:
    if not arguments.can_be_followed:
        return "No other agent could honor these arguments."
    if inbox.switched_on("DISABLE"):
        return "HANDOVER_DISABLE is set."
    if not _is_on(project, agent):
        return f"handover is not on for it here. Run `handover on --{agent.name}`."
    if not prints and system.WINDOWS:
        return "On Windows that needs --print, or `handover switch`."
    if not (prints or (os.isatty(0) and os.isatty(1))):
        return "There is no terminal. Add --print to go on without one."
    return ""


def _is_on(project: Project, agent: Agent) -> bool:
    try:
        return switching.is_briefed(project, agent)
    except HandoverError:  # The client's settings cannot be read, which it will say itself.
        return False


def _can_take_over(project: Project, agent: Agent, say: Callable[[str], None]) -> bool:
    if not settings.program_of(agent.name, project.settings):
        say(f"{agent.title} is left out, since `{agent.name}` was not found.")
        return False
    if not _is_on(project, agent):
        say(
            f"{agent.title} is left out, since handover is not on for it here. Run `handover on --{agent.name}`."
        )
        return False
    return True


def _become(start: starts.Start) -> int:
    if start.piped:
        with tempfile.TemporaryFile() as piped:
            piped.write(start.piped)
            piped.seek(0)
            os.dup2(piped.fileno(), 0)
    return system.become(start.argv)
