"""Running a client with no terminal."""

import contextlib
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import IO, BinaryIO

from msgspec import Struct

from handover.agents.capabilities import Agent
from handover.host import family, system
from handover.service.running.stage import Next
from handover.service.running.starts import Start
from handover.service.running.watch import Watch

# A client that is going to exit at its limit has done so by then.
_EXIT_SECONDS = 5


class Unattended(Struct):
    """Only the last agent's answer is the run's answer."""

    answer: BinaryIO
    can_ask: bool = False

    def play(self, start: Start, watch: Watch, following: Callable[[Watch], Next | None]) -> int | None:
        with tempfile.TemporaryFile() as piped, tempfile.TemporaryFile() as output:
            piped.write(start.piped or b"")
            piped.seek(0)
            code = _wait_for(start.argv, watch, None if start.piped is None else piped, output)
            if code is None or (code and watch.limit(afresh=True)):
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
            return family.shell_code(client.wait(0.5))
    family.end(family.of(client.pid))
    client.wait()
    return None


def _wait_for(argv: list[str], watch: Watch, piped: IO[bytes] | None, output: IO[bytes]) -> int | None:
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    tie = None if system.WINDOWS else system.die_with_parent
    client = subprocess.Popen(argv, stdin=piped, stdout=output, env=watch.env, preexec_fn=tie)
    try:
        return _exit_code(client, watch)
    except BaseException:
        family.end(family.of(client.pid))
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
