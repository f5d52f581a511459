"""Running a client in the user's terminal, and asking before it is ended. POSIX only."""

import sys
import time
from collections.abc import Callable

from handover import config
from handover.agents.capabilities import Agent
from handover.commands.run.client import ClientStart, NextAgent, at_limit
from handover.commands.run.watch import Watch
from handover.errors import HandoverError
from handover.host import keyboard, terminal
from handover.model import events
from handover.store import database

assert sys.platform != "win32"

_COUNTDOWN = 5
# Time to read the client's own notice, and to start typing.
_NOTICE_SECONDS = 2
# How often to ask who can go on, while nobody can.
_ASKING_SECONDS = 30
# With `on --resume-at-reset`, a client has taken our message by then.
_RESUMED_WITHIN = 30


class Attended:
    can_ask = True

    def run(
        self, start: ClientStart, watch: Watch, following: Callable[[Watch], NextAgent | None]
    ) -> int | None:
        with terminal.Relay(start.argv, watch.env, watch.see) as client:
            handled = None
            while client.until(lambda: _left_at_limit(client, watch) not in (None, handled)):  # noqa: B023
                handled = watch.limit()
                if _AtLimit(client, watch).gives_way(following):
                    return None
            return client.code

    def is_refused(self, offered: Agent, wanted: Agent) -> bool:
        line = f"Starting {offered.title} in {_COUNTDOWN} s. Press any key to start {wanted.title} anyway."
        return _is_answered(line, time.time() + _COUNTDOWN)

    def waits(self, until: float, wanted: Agent) -> bool:
        return not _is_answered(
            f"Waiting. Press any key to start {wanted.title} anyway, or Ctrl-C to give up.", until
        )


def _is_answered(line: str, until: float) -> bool:
    with terminal.raw():
        terminal.write(f"handover: {line}\r\n".encode())
        key = terminal.key_before(until)
    if key == keyboard.INTERRUPT:
        raise KeyboardInterrupt
    return bool(key)


def _left_at_limit(client: terminal.Relay, watch: Watch) -> events.Ended | None:
    """The client's limit, if the user has no draft there and has not touched it since."""
    limit = watch.limit()
    client.draft.follow(watch.last_prompt, watch.last_event)
    if limit is None or client.draft.exists:
        return None
    if client.draft.typed < limit.at < time.time() - _NOTICE_SECONDS:
        return limit
    return None


class _AtLimit:
    """A client at one limit."""

    def __init__(self, client: terminal.Relay, watch: Watch) -> None:
        self._client, self._watch = client, watch
        self._limit, self._name = watch.limit(), watch.agent.title

    def gives_way(self, following: Callable[[Watch], NextAgent | None]) -> bool:
        """Whether the client is to be ended."""
        try:
            successor = self._await_successor(following)
        except (HandoverError, OSError, *database.ERRORS) as error:
            self._tell([at_limit(self._watch), f"handover cannot pass the work on: {error}"])
            return False
        if successor is None:
            return False
        if self._client.count_down(
            _COUNTDOWN, lambda left: self._offer(successor, left), self._is_still_left
        ):
            return True
        self._client.repaint()
        return False

    def _await_successor(self, following: Callable[[Watch], NextAgent | None]) -> Agent | None:
        """The client stays open for as long as nobody can go on."""
        has_told = False
        # Asking takes a moment, in which keys may have come.
        while (soonest := following(self._watch)) and not soonest.is_too_late and self._rest_until(0):
            at = max(soonest.at, self._own_resumption(soonest.agent))
            if at <= time.time():
                return soonest.agent
            if soonest.at and not has_told:
                has_told = True
                self._tell([soonest.all_limited, f"Leave {self._name} open, and the task goes on then."])
            if not self._rest_until(min(at, time.time() + _ASKING_SECONDS)):
                break
        return None

    def _own_resumption(self, successor: Agent) -> float:
        """By when a client that goes on by itself at the reset has done so."""
        seconds = config.load("agents").get(successor.name, {}).get("goes_on_within")
        if successor.goes_on and self._watch.project.settings.resume_at_reset:
            seconds = _RESUMED_WITHIN
        if successor is self._watch.agent and seconds and self._limit and self._limit.resets:
            return float(self._limit.resets + seconds)
        return 0.0

    def _is_still_left(self) -> bool:
        return _left_at_limit(self._client, self._watch) == self._limit

    def _rest_until(self, moment: float) -> bool:
        is_running = self._client.until(lambda: time.time() >= moment or not self._is_still_left())
        return is_running and self._is_still_left()

    def _offer(self, successor: Agent, left: int) -> list[str]:
        cause, effect = (
            at_limit(self._watch),
            f"closes {self._name}, and {successor.title} goes on with your task",
        )
        if successor is self._watch.agent:
            cause, effect = "The usage limit is over.", f"restarts {self._name}, which goes on with your task"
        return [
            cause,
            f"In {left} s, handover {effect}.",
            f"Press any key to cancel that and stay in {self._name}.",
        ]

    def _tell(self, lines: list[str]) -> None:
        self._client.count_down(_COUNTDOWN, lambda _: lines, self._is_still_left)
        self._client.repaint()
