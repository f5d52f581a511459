"""`run`: one piece of work, carried from agent to agent as each meets its usage limit."""

import math
import os
import time
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from handover.agents.arguments import Arguments
from handover.agents.capabilities import Agent
from handover.pipeline import quota as limits
from handover.project import Project
from handover.service import switching
from handover.service.running import starts
from handover.service.running.stage import Next, Stage, at_limit
from handover.service.running.watch import Watch
from handover.service.switching import Manner, Wishes
from handover.store import quota

# EX_TEMPFAIL: the same command may work later.
STILL_LIMITED = 75
# A server's clock and ours need not agree to the second.
_AFTER_RESET = 2


class Run(Struct):
    project: Project
    lineup: list[Agent]
    stage: Stage
    say: Callable[[str], None]
    max_wait: float = math.inf
    # The first agent's options that hold for all of its starts.
    _lasting: list[str] = []
    _has_prompt: bool = False
    # For each account that met a limit in this run, when that ends.
    _met: dict[str, float] = {}

    def go(self, wishes: Wishes) -> int:
        """Returns the exit code of the last client."""
        self._lasting = Arguments(self.lineup[0].name, wishes.flags).lasting()
        self._has_prompt = bool(wishes.prompt)
        agent = self.lineup[0] if wishes.flags else self._first()
        if agent is None:
            return STILL_LIMITED
        start = starts.first(self.project, agent, wishes)
        while True:
            with Watch(self.project, agent, wishes.manner is Manner.WATCHED, start.env) as watch:
                code = self.stage.play(start, watch, self._after_limit)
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
            self.say(
                f"Resuming {agent.title}." if agent is watch.agent else f"Handing over to {agent.title}."
            )
            start = self._start_after(watch, agent, replace(wishes, flags=self._flags(agent)))

    def _start_after(self, watch: Watch, agent: Agent, wishes: Wishes) -> starts.Start:
        if self._owes_prompt(watch):
            return starts.first(self.project, agent, wishes)
        launch = starts.carry_on(self.project, agent, watch.session, replace(wishes, prompt=""))
        for remark in launch.remarks:
            self.say(remark)
        if launch.folder:
            os.chdir(launch.folder)
            os.environ["PWD"] = str(launch.folder)
        return starts.Start(launch.argv, launch.env)

    def _owes_prompt(self, watch: Watch) -> bool:
        """A prompt such as "hello" begins no topic, and still wants its answer."""
        return self._has_prompt and not starts.has_topic(self.project, watch.session)

    def _flags(self, agent: Agent) -> list[str]:
        return self._lasting if agent is self.lineup[0] else []

    def _first(self) -> Agent | None:
        wanted, soonest = self.lineup[0], self._soonest(self.lineup)
        if soonest.agent is wanted and not soonest.at:
            return wanted
        if soonest.at:
            return self._when_free(soonest)
        self.say(
            f"{wanted.title} is at its usage limit, which resets {limits.local_time(self._free_at(wanted))}."
        )
        return wanted if self.stage.is_refused(soonest.agent, wanted) else soonest.agent

    def _after_limit(self, watch: Watch) -> Next | None:
        """Who goes on with the session's work, and when. None if it needs nobody."""
        if limit := watch.limit():
            self._met[watch.account] = limits.end_of(limit.at, limit.resets)
        topic = starts.cut_work_of(self.project, watch.session)
        if topic is None and not self._owes_prompt(watch):
            return None
        others = [agent for agent in self.lineup if agent is not watch.agent]
        if topic and topic.mode and not self.stage.can_ask:
            others = [agent for agent in others if switching.can_print_read_only(self.project, agent)]
        following = self._soonest([*others, watch.agent])
        return replace(following, is_too_late=following.at - time.time() > self.max_wait)

    def _free_at(self, agent: Agent) -> float:
        recorded = switching.recorded_limit(self.project, agent, self._flags(agent))
        until = max(recorded, self._met.get(quota.account(agent), 0.0))
        return until + _AFTER_RESET if until + _AFTER_RESET > time.time() else 0.0

    def _soonest(self, agents: list[Agent]) -> Next:
        """A recorded limit may have been lifted. With nobody to ask, it is tried before any wait."""
        soonest = min((Next(agent, self._free_at(agent)) for agent in agents), key=lambda turn: turn.at)
        untried = [agent for agent in agents if quota.account(agent) not in self._met]
        if soonest.at and untried and not self.stage.can_ask:
            return Next(untried[0], 0.0)
        return soonest

    def _when_free(self, following: Next) -> Agent | None:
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
        return following.agent if self.stage.waits(following.at, self.lineup[0]) else self.lineup[0]
