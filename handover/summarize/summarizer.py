"""Who summarizes: the agent that did the turns, another agent, or a command of the user's."""

import asyncio
import contextlib
import os
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from handover import agents, config
from handover.agents.headless import CallError, Output, Trouble
from handover.host import system
from handover.settings import Settings, program_of

if TYPE_CHECKING:
    from handover.agents.headless import CallError, Completion, Route, Runner, Schema


COMMAND = "command"

_OUTPUT_LIMIT = 4 * 1024 * 1024
_GRACE = 5
# Hooks that the summarizer's client fires see these and do nothing, ours and pbhandover's alike.
_GUARDS = {"HANDOVER_WORKER": "1", "PBHANDOVER_WORKER": "1"}


def name_for(agent: str, settings: Settings) -> str:
    return COMMAND if settings.summarizer.command else settings.summarizer.agent or agent


def can_summarize(agent: str, settings: Settings) -> bool:
    """An agent that cannot be called safely has no summarizer, unless the user names one."""
    name = name_for(agent, settings)
    return name not in agents.NAMES or bool(agents.get(name).headless)


def is_used(agent: str, settings: Settings) -> bool:
    return settings.summarizer.enabled and can_summarize(agent, settings)


def models_of(name: str, settings: Settings) -> list[str]:
    """The model that is set, or else a cheap one and then "", which stands for the session's own."""
    if name == COMMAND:
        return [""]
    chosen = settings.agents[name].model
    return [chosen] if chosen else list(config.load("agents").get(name, {}).get("models", [""]))


def disclosure(names: list[str], settings: Settings) -> str:
    """One line on whose model the work of these agents goes to, if it goes to any."""
    names = [name for name in names if can_summarize(name, settings)]
    if not (names and settings.summarizer.enabled):
        return ""
    by = dict.fromkeys(name_for(name, settings) for name in names)
    if COMMAND in by:
        whose = f"your command `{Path(settings.summarizer.command[0]).name}`"
    else:
        models = (f"{agents.title(name)} ({models_of(name, settings)[0] or 'its own model'})" for name in by)
        whose = f"{' or '.join(models)} on the account that the session uses"
    return (
        f"To summarize the work, it will call a model through {whose}; `handover on --no-model` does without."
    )


class Summarizer(Struct):
    name: str
    settings: Settings
    model: str = ""
    # Set from another thread to end the call.
    interrupt: threading.Event | None = None
    route: "Route | None" = None
    schema: "Schema | None" = None
    # Why the cheap model was not used, if it was not.
    fallback: str = ""

    def complete(self, prompt: str) -> "Completion":
        import tempfile

        from handover.agents.headless import CallError

        with tempfile.TemporaryDirectory(prefix="handover-", ignore_cleanup_errors=True) as folder:
            run = Supervisor(Path(folder), self.settings.summarizer.timeout, self.interrupt)
            *cheap, last = models_of(self.name, self.settings)
            for model in cheap:
                try:
                    return self._call(run, model, prompt)
                except CallError as error:
                    self._fall_back(model, error)
            return self._call(run, last or self._sessions_model, prompt)

    @property
    def _sessions_model(self) -> str:
        return self.route.model if self.route else ""

    def _fall_back(self, refused: str, error: "CallError") -> None:
        if not error.may_be_the_model or refused == self._sessions_model:
            raise error
        instead = (
            f"the session's model, {self._sessions_model},"
            if self._sessions_model
            else "the client's default"
        )
        self.fallback = f"{refused} was refused, so {instead} was used"

    def _call(self, run: "Runner", model: str, prompt: str) -> "Completion":
        from handover.agents.headless import CallError, Trouble

        self.model = model
        if self.name == COMMAND:
            return self._run_command(run, prompt)
        program = program_of(self.name, self.settings)
        if program is None:
            wanted = self.settings.agents[self.name].bin or self.name
            raise CallError(Trouble.SETUP, f"`{wanted}` was not found")
        headless = agents.get(self.name).headless
        try:
            return headless.complete(run, program, model, prompt, self.route, self.schema)
        except CallError as error:
            if not (self.schema and error.is_about_the_schema):
                raise
        self.schema = None
        return headless.complete(run, program, model, prompt, self.route)

    def _run_command(self, run: "Runner", prompt: str) -> "Completion":
        from handover.agents.headless import Completion, classify

        output = run(self.settings.summarizer.command, prompt)
        if output.exit:
            raise classify((output.stderr or output.stdout).strip()[-500:] or f"exit code {output.exit}")
        return Completion(output.stdout)

    def remedy(self, error: "CallError") -> str:
        """How to mend a failure that no retry will."""
        if self.name == COMMAND:
            return "Check the setting summarizer.command."
        login = config.load("agents").get(self.name, {}).get("login", self.name)
        return {
            "login": f"Log in with `{login}`, or check the account's credit.",
            "model": f"Choose a model with `handover config set {self.name}.model NAME`.",
        }.get(error.trouble, f"Install or upgrade it, or set HANDOVER_{self.name.upper()}_BIN.")


# MERGED: A summarizer's processes under one deadline.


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
