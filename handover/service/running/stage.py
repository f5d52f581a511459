"""Where `run` runs its clients: in the user's terminal, or with none."""

import time
from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from handover.agents.capabilities import Agent
from handover.pipeline.quota import local_time
from handover.service.running.starts import Start
from handover.service.running.watch import Watch


class Next(Struct, frozen=True):
    """Who goes on, and when: 0 is at once."""

    agent: Agent
    at: float
    is_too_late: bool = False

    @property
    def all_limited(self) -> str:
        return f"Every agent is limited. The first to reset is {self.agent.title}, {local_time(self.at)}."


def at_limit(watch: Watch) -> str:
    limit = watch.limit()
    resets = f", which resets {local_time(limit.resets)}" if limit and limit.resets > time.time() else ""
    return f"{watch.agent.title} hit its usage limit{resets}."


class Stage(Protocol):
    can_ask: bool

    def play(self, start: Start, watch: Watch, following: Callable[[Watch], Next | None]) -> int | None:
        """Run a client. Returns its exit code, or None if it has ended at a limit and the work is to go on."""

    def is_refused(self, offered: Agent, wanted: Agent) -> bool:
        """Whether the user would rather try a limited agent than start another."""

    def waits(self, until: float, wanted: Agent) -> bool:
        """False if the user would rather try a limited agent now."""
