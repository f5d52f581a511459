"""The vocabulary of a headless call to an agent, and how its failures are told apart."""

import re
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from handover import config
from handover.agents.limits import reset_time

# The task itself goes to standard input, where no limit on the length of a command line applies.
SYSTEM_PROMPT = "You keep a handover note. Answer with one JSON object and nothing else."


class Trouble(StrEnum):
    LIMIT = "limit"
    LOGIN = "login"
    MODEL = "model"
    SETUP = "setup"
    PASSING = "passing"


class CallError(Exception):
    def __init__(self, trouble: Trouble, message: str, resets: float = 0.0) -> None:
        super().__init__(message)
        self.trouble = trouble
        self.resets = resets

    @property
    def may_be_the_model(self) -> bool:
        """A gateway may forbid one model, and say no more than 403."""
        is_forbidden = self.trouble is Trouble.LOGIN and re.search(r"\b403\b", str(self)) is not None
        return self.trouble is Trouble.MODEL or is_forbidden

    @property
    def is_about_the_schema(self) -> bool:
        refusal = config.load("agents")["calls"]["schema_refused"]
        return re.search(refusal, str(self), re.IGNORECASE) is not None


class Route(Struct, frozen=True):
    """What has a client call the account and provider that one session used."""

    # Variables to set, and with None to remove.
    env: Mapping[str, str | None] = {}
    flags: tuple[str, ...] = ()
    # Variables that must beat the client's own settings too.
    overrides: Mapping[str, str] = {}
    # The session's model, if it is known.
    model: str = ""

    def __repr__(self) -> str:
        """Without the variables, which may hold a credential."""
        return f"Route(flags={self.flags!r}, model={self.model!r})"


class Schema(Struct, frozen=True):
    """The answer's JSON schema, as text."""

    # For a client that checks the answer itself, and would lose all of it over a missing key.
    lenient: str
    # For a provider that takes only schemas in which every key is required.
    strict: str


class Output(Struct, frozen=True):
    exit: int
    stdout: str
    stderr: str


class Completion(Struct, frozen=True):
    text: str
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0.0


class Runner(Protocol):
    """Runs a program in an empty folder, under the call's deadline."""

    folder: Path

    def __call__(self, argv: list[str], stdin: str = "", env: Mapping[str, str | None] = ...) -> Output:
        """`env` adds variables, and removes those whose value is None."""


def classify(message: str, resets: float = 0.0) -> CallError:
    """Turn a client's error text into the kind of failure that it is."""
    for name, pattern in config.load("agents")["troubles"].items():
        if not re.search(pattern, message, re.IGNORECASE):
            continue
        if name == Trouble.LIMIT:
            return CallError(Trouble.LIMIT, message, resets or reset_time(message))
        if name == "barred":
            return CallError(Trouble.MODEL, message)
        return CallError(Trouble(name), message)
    return CallError(Trouble.PASSING, message)
