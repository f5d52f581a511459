"""`run`: one piece of work, carried from agent to agent as each meets its usage limit."""

import math
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from handover import agents, settings
from handover.agents.arguments import Arguments
from handover.agents.capabilities import Agent
from handover.commands import switch
from handover.commands.run import client
from handover.commands.run.client import ClientRunner, NextAgent, Unattended, at_limit
from handover.commands.run.watch import Watch
from handover.commands.switch import Manner, SwitchOptions
from handover.errors import HandoverError
from handover.host import system
from handover.ingest.quota import end_of, local_time
from handover.project import Project, quota
from handover.store import database, inbox

# EX_TEMPFAIL: the same command may work later.
STILL_LIMITED = 75
# A server's clock and ours need not agree to the second.
_AFTER_RESET = 2


class RunOptions(Struct, frozen=True):
    names: Sequence[str]
    # For the first agent alone.
    arguments: Sequence[str]
    prompt: str
    prints: bool
    max_wait: float | None
    # It was started in place of the client's own name, and so says nothing where it is not wanted.
    stands_in: bool


def run(project: Project, asked: RunOptions, say: Callable[[str], None]) -> int:
    """Returns the exit code of the last client."""
    first, *others = _named(project, asked.names)
    arguments = Arguments(first.name, asked.arguments)
    if not (arguments.can_be_followed or asked.prompt or asked.prints):
        return system.become([switch.program(project, first), *asked.arguments])
    prints = asked.prints or arguments.prints
    manner = Manner.PRINT if prints else Manner.WATCHED
    options = SwitchOptions(asked.prompt, flags=asked.arguments, manner=manner)
    if hindrance := _hindrance(project, first, arguments, prints):
        if not asked.stands_in:
            say(f"{first.title} runs alone, and nothing takes over at its limit. {hindrance}")
        return _become(client.first(project, first, options, is_followed=False))
    try:
        switch.catch_up(project)  # What the transcripts say of a limit may not have been read yet.
    except (HandoverError, OSError, *database.ERRORS) as error:
        say(f"{first.title} runs alone, and nothing takes over at its limit. {error}")
        return _become(client.first(project, first, options, is_followed=False))
    for problem in project.settings.problems:
        say(f"warning: {problem}")
    agents_in_order = [first, *(agent for agent in others if _can_take_over(project, agent, say))]
    max_wait = asked.max_wait
    if max_wait is None:  # Whoever types `claude -p` expects no wait for a reset.
        max_wait = 0 if arguments.prints else math.inf
    return _Chain(project, agents_in_order, _runner(prints), say, max_wait).go(options)


class _Chain(Struct):
    """The clients of one `run`, one after the other."""

    project: Project
    agents_in_order: list[Agent]
    runner: ClientRunner
    say: Callable[[str], None]
    max_wait: float = math.inf
    # The first agent's options that hold for all of its starts.
    _lasting: list[str] = []
    _has_prompt: bool = False
    # For each account that met a limit in this run, when that ends.
    _met: dict[str, float] = {}

    def go(self, options: SwitchOptions) -> int:
        """Returns the exit code of the last client."""
        self._lasting = Arguments(self.agents_in_order[0].name, options.flags).lasting()
        self._has_prompt = bool(options.prompt)
        agent = self.agents_in_order[0] if options.flags else self._first()
        if agent is None:
            return STILL_LIMITED
        start = client.first(self.project, agent, options)
        while True:
            with Watch(self.project, agent, options.manner is Manner.WATCHED, start.env) as watch:
                code = self.runner.run(start, watch, self._after_limit)
            if code is not None:
                return code
            self.say(at_limit(watch))
            following = self._after_limit(watch)
            if following is None:
                self.say(
                    "That work is no longer waiting for an agent. `handover status` says where it stands."
                )
                return STILL_LIMITED
            agent = self._when_free(following)
            if agent is None:
                return STILL_LIMITED
            if agent is watch.agent:
                self.say(f"Resuming {agent.title}.")
            else:
                self.say(f"Handing over to {agent.title}.")
            start = self._start_after(watch, agent, replace(options, flags=self._flags(agent)))

    def _start_after(self, watch: Watch, agent: Agent, options: SwitchOptions) -> client.ClientStart:
        if self._owes_prompt(watch):
            return client.first(self.project, agent, options)
        launch = client.carry_on(self.project, agent, watch.session, replace(options, prompt=""))
        for remark in launch.remarks:
            self.say(remark)
        if launch.folder:
            os.chdir(launch.folder)
            os.environ["PWD"] = str(launch.folder)
        return client.ClientStart(launch.argv, launch.env)

    def _owes_prompt(self, watch: Watch) -> bool:
        """A prompt such as "hello" begins no topic, and still wants its answer."""
        return self._has_prompt and not client.has_topic(self.project, watch.session)

    def _flags(self, agent: Agent) -> list[str]:
        return self._lasting if agent is self.agents_in_order[0] else []

    def _first(self) -> Agent | None:
        wanted, soonest = self.agents_in_order[0], self._soonest(self.agents_in_order)
        if soonest.agent is wanted and not soonest.at:
            return wanted
        if soonest.at:
            return self._when_free(soonest)
        self.say(f"{wanted.title} is at its usage limit, which resets {local_time(self._free_at(wanted))}.")
        if self.runner.is_refused(soonest.agent, wanted):
            return wanted
        return soonest.agent

    def _after_limit(self, watch: Watch) -> NextAgent | None:
        """Who goes on with the session's work, and when. None if it needs nobody."""
        if limit := watch.limit():
            self._met[watch.account] = end_of(limit.at, limit.resets)
        topic = client.cut_work_of(self.project, watch.session)
        if topic is None and not self._owes_prompt(watch):
            return None
        others = [agent for agent in self.agents_in_order if agent is not watch.agent]
        if topic and topic.mode and not self.runner.can_ask:
            others = [agent for agent in others if switch.can_print_read_only(self.project, agent)]
        following = self._soonest([*others, watch.agent])
        return replace(following, is_too_late=following.at - time.time() > self.max_wait)

    def _free_at(self, agent: Agent) -> float:
        recorded = switch.recorded_limit(self.project, agent, self._flags(agent))
        until = max(recorded, self._met.get(quota.account(agent), 0.0))
        until += _AFTER_RESET
        return until if until > time.time() else 0.0

    def _soonest(self, agents: list[Agent]) -> NextAgent:
        """A recorded limit may have been lifted. With nobody to ask, it is tried before any wait."""
        soonest = min((NextAgent(agent, self._free_at(agent)) for agent in agents), key=lambda turn: turn.at)
        untried = [agent for agent in agents if quota.account(agent) not in self._met]
        if soonest.at and untried and not self.runner.can_ask:
            return NextAgent(untried[0], 0.0)
        return soonest

    def _when_free(self, following: NextAgent) -> Agent | None:
        if not following.at:
            return following.agent
        seconds = max(following.at - _AFTER_RESET - time.time(), 0)
        if seconds > self.max_wait:
            self.say(
                f"{following.all_limited} That is later than --max-wait allows. `handover switch` goes on from here."
            )
            return None
        self.say(following.all_limited)
        self.max_wait -= seconds
        if self.runner.waits(following.at, self.agents_in_order[0]):
            return following.agent
        return self.agents_in_order[0]


def _runner(prints: bool) -> ClientRunner:
    if sys.platform != "win32" and not prints:
        from handover.commands.run.terminal import Attended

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
        return switch.is_briefed(project, agent)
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


def _become(start: client.ClientStart) -> int:
    if start.piped:
        with tempfile.TemporaryFile() as piped:
            piped.write(start.piped)
            piped.seek(0)
            os.dup2(piped.fileno(), 0)
    return system.become(start.argv)
