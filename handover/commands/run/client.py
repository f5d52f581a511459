"""Starting a client for `run`, and running it where there is no terminal."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from typing import IO, BinaryIO, Protocol

from msgspec import Struct

from handover.agents.arguments import Arguments
from handover.agents.capabilities import Agent
from handover.commands import access, switch
from handover.commands.run.watch import Watch
from handover.commands.switch import Launch, Manner, SwitchOptions
from handover.errors import HandoverError
from handover.host import processes, system
from handover.ingest.quota import local_time
from handover.model.topic import CUT, Topic
from handover.project import Project
from handover.store.store import Store

# Linux takes no argument of more than 128 KiB, and Windows no command line of more than 32,767 characters.
_LONGEST_ARGUMENT = 30_000 if system.WINDOWS else 120_000

# A client that is going to exit at its limit has done so by then.
_EXIT_SECONDS = 5
# A command that the client left running may keep its error output open.
_RELAY_SECONDS = 1


class NextAgent(Struct, frozen=True):
    """Who goes on, and when: 0 is at once."""

    agent: Agent
    at: float
    is_too_late: bool = False

    @property
    def all_limited(self) -> str:
        return f"Every agent is limited. The first to reset is {self.agent.title}, {local_time(self.at)}."


def at_limit(watch: Watch) -> str:
    limit = watch.limit()
    if limit and limit.resets > time.time():
        return f"{watch.agent.title} hit its usage limit, which resets {local_time(limit.resets)}."
    return f"{watch.agent.title} hit its usage limit."


class ClientStart(Struct, frozen=True):
    argv: list[str]
    env: dict[str, str] = {}
    # What a client with no terminal reads. With None it reads our own standard input.
    piped: bytes | None = b""


class ClientRunner(Protocol):
    """How `run` runs its clients: in the user's terminal, or with none."""

    can_ask: bool

    def run(
        self, start: ClientStart, watch: Watch, following: Callable[[Watch], NextAgent | None]
    ) -> int | None:
        """Run a client. Returns its exit code, or None if it has ended at a limit and the work is to go on."""

    def is_refused(self, offered: Agent, wanted: Agent) -> bool:
        """Whether the user would rather try a limited agent than start another."""

    def waits(self, until: float, wanted: Agent) -> bool:
        """False if the user would rather try a limited agent now."""


def first(project: Project, agent: Agent, options: SwitchOptions, is_followed: bool = True) -> ClientStart:
    """`options.flags` may be any arguments of the client's, with a subcommand or a prompt."""
    found, launcher = switch.program(project, agent), agent.launcher
    arguments, own = Arguments(agent.name, options.flags), switch.own_flags(project, agent)
    prompt, piped = options.prompt, None
    if options.manner is Manner.PRINT and prompt:
        piped = b""
        if len(prompt.encode("utf-8", "replace")) > _LONGEST_ARGUMENT or "\0" in prompt:
            prompt, piped = "", prompt.encode("utf-8", "replace")
    if options.manner is Manner.PRINT and not arguments.prints:
        words = Arguments(agent.name, launcher.unattended(arguments.words, "", prompt)).beside(own)
    else:
        words = [*arguments.beside(own), *launcher.start(prompt)]
    reach = launcher.within_reach(found) if is_followed else []
    return ClientStart([found, *(flag for flag in reach if flag not in words), *words], piped=piped)


def cut_work_of(project: Project, session: str) -> Topic | None:
    """A session's topic, if that is cut and nobody else has gone on with it."""
    with access.caught_up(project, "switch") as store:
        topic = store.topics.of_session(session)
        if topic and store.assess([topic])[0].state == CUT:
            return topic
        return None


def has_topic(project: Project, session: str) -> bool:
    with Store.open(project) as store:
        return store.topics.of_session(session) is not None


def carry_on(project: Project, agent: Agent, session: str, options: SwitchOptions) -> Launch:
    """Have an agent go on with a session's cut turn, whatever else was done on the branch."""
    with access.caught_up(project, "switch") as store:
        topic = store.topics.of_session(session)
        if topic is None or store.assess([topic])[0].state != CUT:
            raise HandoverError(
                "That work no longer waits for an agent. `handover status` says where it stands."
            )
        return switch.hand_over(store.worktree(topic.root) or store, agent, topic, options)


class Unattended(Struct):
    """Only the last agent's answer is the run's answer."""

    answer: BinaryIO
    can_ask: bool = False

    def run(
        self, start: ClientStart, watch: Watch, following: Callable[[Watch], NextAgent | None]
    ) -> int | None:
        with tempfile.TemporaryFile() as piped, tempfile.TemporaryFile() as output:
            piped.write(start.piped or b"")
            piped.seek(0)
            stdin = None if start.piped is None else piped
            code = _wait_for(start.argv, watch, stdin, output)
            if code:
                watch.client_failed()
            # A client that only prints its limit may exit with any code.
            if code is None or ((code or watch.agent.limit_in_output) and watch.limit(afresh=True)):
                return None
            output.seek(0)
            self.answer.write(output.read())
        return code

    def is_refused(self, offered: Agent, wanted: Agent) -> bool:
        return False

    def waits(self, until: float, wanted: Agent) -> bool:
        while time.time() < until:  # One long sleep would not count the time with the lid shut.
            time.sleep(0.5)
        return True


def _sleeps_until_reset(watch: Watch) -> bool:
    limit = watch.limit()
    return limit is not None and limit.at + _EXIT_SECONDS < time.time() < limit.resets


def _exit_code(client: "subprocess.Popen[bytes]", watch: Watch) -> int | None:
    """None for a client that had to be ended, because it waits out its limit."""
    while not _sleeps_until_reset(watch):
        with contextlib.suppress(subprocess.TimeoutExpired):
            return processes.shell_code(client.wait(0.5))
    processes.end(processes.of(client.pid))
    client.wait()
    return None


def _wait_for(argv: list[str], watch: Watch, piped: IO[bytes] | None, output: IO[bytes]) -> int | None:
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    tie = None if system.WINDOWS else system.die_with_parent
    errors = subprocess.PIPE if watch.agent.limit_in_output else None
    client = subprocess.Popen(argv, stdin=piped, stdout=output, stderr=errors, env=watch.env, preexec_fn=tie)
    relay = threading.Thread(target=_relay_errors, args=(client.stderr, watch), daemon=True)
    relay.start()
    try:
        code = _exit_code(client, watch)
        relay.join(_RELAY_SECONDS)
        return code
    except BaseException:
        processes.end(processes.of(client.pid))
        raise
    finally:
        signal.signal(signal.SIGTERM, before)


def _relay_errors(errors: IO[bytes] | None, watch: Watch) -> None:
    while errors and (data := os.read(errors.fileno(), 65536)):
        watch.see(data)
        with contextlib.suppress(OSError):
            sys.stderr.buffer.write(data)
            sys.stderr.flush()
