"""A summarizer's processes under one deadline."""

import asyncio
import contextlib
import os
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from handover.agents.calls import CallError, Output, Trouble
from handover.host import system

_OUTPUT_LIMIT = 4 * 1024 * 1024
_GRACE = 5
# Hooks that the summarizer's client fires see these and do nothing, ours and pbhandover's alike.
_GUARDS = {"HANDOVER_WORKER": "1", "PBHANDOVER_WORKER": "1"}


class CallInterruptedError(Exception):
    """The consumer was told to stop, and the call was ended for that."""


class Supervisor:
    """A `Runner`: each program runs under `guard`, in `folder`, within the time that is left."""

    def __init__(self, folder: Path, seconds: float, interrupt: threading.Event | None = None) -> None:
        self._interrupt = interrupt or threading.Event()
        self.folder = folder
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def __call__(self, argv: list[str], stdin: str = "", env: Mapping[str, str | None] = {}) -> Output:
        merged = {
            name: value for name, value in {**os.environ, **env, **_GUARDS}.items() if value is not None
        }
        output = asyncio.run(self._run(argv, stdin.encode("utf-8", "replace"), merged))
        if output.exit == system.CANNOT_START:
            raise CallError(Trouble.SETUP, output.stderr.strip())
        return output

    def _is_over(self) -> bool:
        return self._interrupt.is_set() or time.monotonic() > self._deadline

    async def _run(self, argv: list[str], stdin: bytes, env: dict[str, str]) -> Output:
        pipe = asyncio.subprocess.PIPE
        guard = await asyncio.create_subprocess_exec(
            *(*system.PYTHON, "-m", "handover.summarize.guard", *argv),
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=self.folder,
            env=env,
            start_new_session=not system.WINDOWS,
            creationflags=system.NO_WINDOW,
        )
        assert guard.stdin and guard.stdout and guard.stderr
        guard.stdin.write(b"%d\n%s" % (len(stdin), stdin))
        outputs = asyncio.gather(_drain(guard.stdout), _drain(guard.stderr))
        try:
            finished = await _exited(guard, self._is_over)
        finally:
            guard.stdin.close()
            last = time.monotonic() + _GRACE
            await _exited(guard, lambda: time.monotonic() > last)
            system.kill_group(guard.pid)  # In case the guard itself was killed.
        stdout = stderr = ""
        with contextlib.suppress(TimeoutError):
            stdout, stderr = await asyncio.wait_for(outputs, _GRACE)
        if not finished and self._interrupt.is_set():
            raise CallInterruptedError
        if not finished:
            raise CallError(Trouble.PASSING, f"no answer within {self._seconds:g} s; the call was ended")
        return Output(guard.returncode or 0, stdout, stderr)


async def _exited(process: asyncio.subprocess.Process, give_up: Callable[[], bool]) -> bool:
    # `process.wait()` also waits for the pipes, which a stray descendant can hold for ever.
    while process.returncode is None and not give_up():
        await asyncio.sleep(0.02)
    return process.returncode is not None


async def _drain(stream: asyncio.StreamReader) -> str:
    kept = bytearray()
    while chunk := await stream.read(1 << 16):
        kept += chunk
        del kept[:-_OUTPUT_LIMIT]
    return kept.decode("utf-8", "replace")
