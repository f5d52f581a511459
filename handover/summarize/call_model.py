"""The call of the model: through an agent's client or the user's command, with its processes under one deadline."""

import asyncio
import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from msgspec import Struct

from handover import agents, config
from handover.agents import versions
from handover.agents.headless import CallError, Completion, Output, Route, Runner, Schema, Trouble, classify
from handover.host import system
from handover.settings import Settings, program_of
from handover.summarize.summarizer import COMMAND, models_of

_OUTPUT_LIMIT = 4 * 1024 * 1024
_GRACE = 5
# Hooks that the summarizer's client fires see these and do nothing, ours and pbhandover's alike.
_GUARDS = {"HANDOVER_WORKER": "1", "PBHANDOVER_WORKER": "1"}


class Summarizer(Struct):
    name: str
    settings: Settings
    model: str = ""
    # Set from another thread to end the call.
    interrupt: threading.Event | None = None
    route: Route | None = None
    schema: Schema | None = None
    # Why the cheap model was not used, if it was not.
    fallback: str = ""

    def complete(self, prompt: str) -> Completion:
        sessions_model = self.route.model if self.route else ""
        *cheap, last = models_of(self.name, self.settings)
        with tempfile.TemporaryDirectory(prefix="handover-", ignore_cleanup_errors=True) as folder:
            run = Supervisor(Path(folder), self.settings.summarizer.timeout, self.interrupt)
            for model in cheap:
                try:
                    return self._call(run, model, prompt)
                except CallError as error:
                    if not error.may_be_the_model or model == sessions_model:
                        raise
                instead = "the client's default"
                if sessions_model:
                    instead = f"the session's model, {sessions_model},"
                self.fallback = f"{model} was refused, so {instead} was used"
            return self._call(run, last or sessions_model, prompt)

    def remedy(self, error: CallError) -> str:
        """How to mend a failure that no retry will."""
        if self.name == COMMAND:
            return "Check the setting summarizer.command."
        login = config.load("agents").get(self.name, {}).get("login", self.name)
        return {
            "login": f"Log in with `{login}`, or check the account's credit.",
            "model": f"Choose a model with `handover config set {self.name}.model NAME`.",
        }.get(error.trouble, f"Install or upgrade it, or set HANDOVER_{self.name.upper()}_BIN.")

    def _call(self, run: Runner, model: str, prompt: str) -> Completion:
        self.model = model
        if self.name == COMMAND:
            output = run(self.settings.summarizer.command, prompt)
            if output.exit:
                raise classify((output.stderr or output.stdout).strip()[-500:] or f"exit code {output.exit}")
            return Completion(output.stdout)
        program = program_of(self.name, self.settings)
        if program is None:
            wanted = self.settings.agents[self.name].bin or self.name
            raise CallError(Trouble.SETUP, f"`{wanted}` was not found")
        if shortfall := versions.too_old_to_summarize(self.name, versions.of(program)):
            raise CallError(Trouble.SETUP, shortfall)
        headless = agents.get(self.name).headless
        try:
            return headless.complete(run, program, model, prompt, self.route, self.schema)
        except CallError as error:
            if not (self.schema and error.is_about_the_schema):
                raise
        self.schema = None
        return headless.complete(run, program, model, prompt, self.route)


class CallInterruptedError(Exception):
    """The worker was told to stop, and the call was ended for that."""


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
