"""`run`: one piece of work, carried from agent to agent as each meets its usage limit."""

import math
import os
import time
from collections.abc import Callable
from typing import Protocol

from handover import agents
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.pipeline import quota as limits
from handover.project import Project
from handover.service import switching
from handover.service.running.watch import Watch
from handover.service.switching import Manner
from handover.store import quota
from handover.values import mutable

# EX_TEMPFAIL: the same command may work later.
STILL_LIMITED = 75
# A server's clock and ours need not agree to the second.
_AFTER_RESET = 2


class Stage(Protocol):
    """Where the clients run: in the user's terminal, or with none."""

    manner: Manner

    def play(self, argv: list[str], watch: Watch) -> int | None:
        """Run a client. Returns its exit code, or None if its usage limit ended it."""

    def stays(self, question: str) -> bool:
        """Whether the user wants to keep the agent that was just ended."""


@mutable
class Run:
    project: Project
    lineup: list[Agent]
    stage: Stage
    say: Callable[[str], None]
    max_wait: float = math.inf

    def go(self, prompt: str) -> int:
        """Returns the exit code of the last client."""
        self._check()
        agent = self._next(None)
        if agent is None:
            return STILL_LIMITED
        launch = switching.first_start(self.project, agent, prompt, self.stage.manner)
        while True:
            with Watch(self.project, agent, self.stage.manner is Manner.WATCHED, launch.env) as watch:
                os.chdir(launch.folder or ".")
                code = self.stage.play(self._within_reach(agent, launch.argv), watch)
            if code is not None:
                return code
            following = self._after_limit(agent, watch)
            if following is None:
                return STILL_LIMITED
            agent, launch = following

    def _within_reach(self, agent: Agent, argv: list[str]) -> list[str]:
        """A client may send a run with no terminal to its shared service too, where it cannot be followed."""
        program, *arguments = argv
        flags = agent.launcher.within_reach(program) if self.stage.manner is Manner.PRINT else []
        return [program, *(flag for flag in flags if flag not in arguments), *arguments]

    def _check(self) -> None:
        for agent in self.lineup:
            switching.program(self.project, agent)
            if not switching.is_briefed(self.project, agent):
                raise HandoverError(
                    f"handover is not on for {agent.title} here, so it could not follow that session. "
                    f"Run `handover on --{agent.name}`."
                )
            if not agent.tells_of_limits:
                self.say(
                    f"{agent.title} leaves no sign of a usage limit. If it meets one, quit it and run `handover switch`."
                )
        # What the transcripts say of a limit may not have been read yet.
        switching.catch_up(self.project)

    def _after_limit(self, limited: Agent, watch: Watch) -> tuple[Agent, switching.Launch] | None:
        self.say(f"{limited.title} hit its usage limit{_reset(quota.standing(limited))}.")
        free = self._free(limited)
        if free and self.stage.stays(f"Going on in {free.title}"):
            return limited, switching.stay(self.project, limited, watch.session, self.stage.manner)
        agent = free or self._next(limited)
        if agent is None:
            return None
        self.say(f"Handing over to {agent.title}." if agent is not limited else f"Resuming {agent.title}.")
        return agent, switching.carry_on(self.project, agent, watch.session, self.stage.manner)

    def _limited_until(self, agent: Agent) -> float:
        return limits.limited_until(quota.standing(agent))

    def _free(self, last: Agent | None) -> Agent | None:
        return next(
            (agent for agent in self.lineup if agent is not last and not self._limited_until(agent)), None
        )

    def _next(self, last: Agent | None) -> Agent | None:
        """The first agent that is not limited, if need be after waiting for one."""
        if free := self._free(last):
            return free
        agent = min(self.lineup, key=self._limited_until)
        until = self._limited_until(agent)
        seconds = max(until - time.time(), 0)
        known = f"Every agent is limited. The first to reset is {agent.title}, {limits.local_time(until or time.time())}"
        if seconds > self.max_wait:
            self.say(f"{known}, which is later than --max-wait allows. `handover switch` goes on from here.")
            return None
        self.say(f"{known}. Waiting; Ctrl-C gives up.")
        self.max_wait -= seconds
        while (
            time.time() < until + _AFTER_RESET
        ):  # One long sleep would not count the time with the lid shut.
            time.sleep(0.5)
        return agent


def _reset(standing: quota.Standing) -> str:
    return (
        f", which resets {limits.local_time(standing.resets)}" if standing.resets > standing.limited else ""
    )


def lineup(names: tuple[str, ...]) -> list[Agent]:
    return list(map(agents.get, dict.fromkeys(names)))
