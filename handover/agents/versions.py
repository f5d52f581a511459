"""Which release of a client is installed, and what that release knows."""

import functools
import re
from typing import NamedTuple

from handover import agents, config
from handover.host import system


class Version(NamedTuple):
    numbers: tuple[int, ...]

    def __str__(self) -> str:
        return ".".join(map(str, self.numbers))


def parse(text: str) -> Version | None:
    match = re.search(r"(\d{1,9})\.(\d{1,9})\.(\d{1,9})", text)
    if not match:
        return None
    return Version(tuple(map(int, match.groups())))


@functools.cache
def of(program: str | None) -> Version | None:
    """Ask a client for its version, once in a process. None if it is missing or does not say."""
    if not program:
        return None
    return parse(system.output_of([program, "--version"]) or "")


def first_with(agent: str, kind: str, name: str) -> Version | None:
    """The release that brought one of a client's "events", "flags" or "features". None if all have it."""
    return parse(config.load("versions").get(agent, {}).get(kind, {}).get(name, ""))


def knows(agent: str, version: Version | None, kind: str, name: str) -> bool:
    """A client of unknown version is taken for the oldest that is still likely to be met."""
    first = first_with(agent, kind, name)
    if first is None:
        return True
    version = version or parse(config.load("versions")[agent].get("assumed", ""))
    return version is not None and version >= first


def ignores_unknown_events(agent: str) -> bool:
    return bool(config.load("versions").get(agent, {}).get("ignores_unknown_events"))


def too_old_to_summarize(agent: str, version: Version | None) -> str:
    """Say why a release gets no call, or nothing if it does."""
    if version is None or knows(agent, version, "features", "summarizer"):
        return ""
    first = first_with(agent, "features", "summarizer")
    return f"{label(agent, version)} is too old for a safe model call, which needs {first}"


def label(agent: str, version: Version | None) -> str:
    return f"{agents.title(agent)} {version or '(version unknown)'}"
