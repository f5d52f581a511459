"""A client's config folders. Many users keep one for each account, and choose it with a variable."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from handover import config
from handover.host import named_homes


def current(agent: str) -> Path:
    """The one that the client would use if this process started it."""
    return Path(named_homes.in_environment(agent) or _default(agent))


def others(agent: str) -> list[Path]:
    """The default and those named like it, if they hold sessions, and those that were named to us."""
    if agent not in named_homes.VARIABLES:
        return []
    facts, default = config.load("agents")[agent], _default(agent)
    alike = []
    if facts["home"].startswith(".") and "/" not in facts["home"]:
        alike = sorted(Path.home().glob(f"{default.name}-*"))
    found = {os.path.realpath(current(agent)): current(agent)}
    named = list(map(Path, named_homes.remembered(agent)))
    for home in (default, *alike, *named):
        with contextlib.suppress(OSError):
            if (home in named and home.is_dir()) or any(home.glob(facts["sessions"])):
                found.setdefault(os.path.realpath(home), home)
    return list(found.values())[1:]


def of(agent: str) -> list[Path]:
    return [current(agent), *others(agent)]


def of_transcript(agent: str, transcript: str) -> Path | None:
    """The one under which a session ran."""
    if agent not in named_homes.VARIABLES:
        return None
    path = Path(os.path.realpath(transcript))
    holding = [home for home in of(agent) if path.is_relative_to(os.path.realpath(home))]
    return max(holding, key=lambda home: len(home.parts), default=None)


def transcripts(agent: str, pattern: str) -> Iterator[Path]:
    """In all of them. A folder that began as a copy of another repeats its sessions, and the later file counts."""
    found: dict[Path, Path] = {}
    for home in of(agent):
        for path in home.glob(pattern):
            first = found.setdefault(path.relative_to(home), path)
            with contextlib.suppress(OSError):
                if first != path and path.stat().st_mtime > first.stat().st_mtime:
                    found[path.relative_to(home)] = path
    return iter(found.values())


def environment(agent: str, home: Path) -> dict[str, str]:
    """The variable that chooses a folder. For the default it is empty, and must be unset.

    Claude Code looks for its login elsewhere once the variable is set, even to the default.
    """
    value = "" if home == _default(agent) else str(home)
    return {named_homes.VARIABLES[agent]: value}


def apply(variables: dict[str, str]) -> None:
    """Set these in our own environment, and unset the empty ones."""
    for name, value in variables.items():
        if value:
            os.environ[name] = value
        else:
            os.environ.pop(name, None)


@contextlib.contextmanager
def entered(agent: str, home: Path) -> Iterator[None]:
    """For a while, this process and the clients that it starts take that folder for the client's own."""
    variables = environment(agent, home)
    before = {name: os.environ.get(name, "") for name in variables}
    apply(variables)
    try:
        yield
    finally:
        apply(before)


def _default(agent: str) -> Path:
    return Path.home() / str(config.load("agents")[agent]["home"])
