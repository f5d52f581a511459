"""Hooks, a finder and a launcher for a client that needs little of its own."""

import contextlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path

from handover import config
from handover.agents import transcript
from handover.agents.capabilities import context_for
from handover.agents.readers import Json
from handover.errors import HandoverError
from handover.host import presence


class PlainHooks:
    """The hooks of a client that understands answers in Claude Code's form."""

    events: tuple[str, ...] = ()
    steerable = False
    brief_cap = 10_000

    def __init__(self, name: str) -> None:
        self._name = name

    def brief_size(self, text: str) -> int:
        return len(text.encode("utf-8", "replace"))

    def is_unattended(self) -> bool:
        """Our own extension sets this, in a client that tells it."""
        return os.environ.get("HANDOVER_UNATTENDED") == self._name

    def give_context(self, event: str, text: str) -> Json:
        return context_for(event, text)

    def answer_prompt(self, message: str) -> Json:
        return {"decision": "block", "reason": message}

    def compacts_at(self, window: int, root: Path | None = None, model: str = "") -> int:
        """An estimate: the model's window if the transcript gives it, or else a usual one."""
        return window or int(config.load("agents")[self._name]["default_window"])


class PlainFinder:
    """For a reader that has to look back in its transcript, or beside it."""

    def transcript_of(self, session: str) -> Path | None:
        return None

    def known_beside(self, transcript: Path) -> Json:
        return {"path": str(transcript.absolute())}


def read_again(state: Json) -> Iterator[Json]:
    """The records of the transcript that `PlainFinder` noted, so that no dialogue need be kept in the state."""
    with contextlib.suppress(OSError, HandoverError):
        yield from transcript.records(Path(state.get("path", "")))


def probe_by_observation(patience: int = 0) -> Callable[[str, Path], str]:
    return lambda session, transcript: presence.by_observation(session, str(transcript), patience)


def option(name: str, value: str) -> list[str]:
    """An option and its value as one word, so that the value cannot be taken for an option."""
    return [f"{name}={value}"] if value else []


class OptionLauncher:
    """Starts a client that takes `--resume`, and `--prompt` for a run with no terminal."""

    def __init__(self, first_prompt: str) -> None:
        self._first_prompt = first_prompt

    def start(self, prompt: str) -> list[str]:
        return option(self._first_prompt, prompt)

    def resume(self, session: str, prompt: str) -> list[str]:
        return [*option("--resume", session), *self.start(prompt)]

    def unattended(self, flags: list[str], session: str, prompt: str) -> list[str]:
        return [*flags, *option("--resume", session), *option("--prompt", prompt)]

    def within_reach(self, program: str) -> list[str]:
        return []


def relayed(message: str) -> str:
    """For a client in which nothing can keep a prompt from the model: it is asked to pass the answer on."""
    return f"handover has run this command. Only show the user its answer:\n{message}"
