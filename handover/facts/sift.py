"""The step before redaction: drop what cannot matter, and make paths relative while they are still whole."""

from collections.abc import Iterator

from msgspec.structs import replace

from handover import events
from handover.events import Event
from handover.facts import memory, paths, shell
from handover.facts.paths import Paths

_SEARCHES = ("rg", "grep", "find", "fd")
_STANDING = ("git status", "git log", "git branch", "gh ")


def sifted(event: Event, where: Paths, cwd: str = "") -> Iterator[Event]:
    """A relative path starts at `cwd`, the session's folder, which need not be the repository's."""
    match event:
        case events.Command():
            yield from _command(event, where, cwd)
        case events.Started() if shell.parse(event.line).main.role < shell.Role.ACTION:
            return
        case events.Started():
            yield replace(event, line=_without_memory(event.line))
        case events.FileChange():
            yield from _file(event, where, cwd)
        case events.Reference() if event.path:
            yield replace(event, path=where.relative(event.path, cwd))
        case events.Declined() if " " not in event.what and "/" in event.what:
            yield replace(event, what=where.relative(event.what, cwd))
        case _:
            yield event


def _file(event: events.FileChange, where: Paths, cwd: str) -> Iterator[Event]:
    """A tool's edit counts wherever it is, but for a client's own files."""
    name = where.relative(event.path, cwd)
    if name.startswith("/") or not paths.is_scratch(name):
        yield replace(event, path=name)


def _without_memory(line: str) -> str:
    """What a command writes into a memory file is for briefs alone."""
    if any(memory.is_file(path) for path, _ in shell.parse(line).changes):
        for text in memory.printed_by(line):
            line = line.replace(text, "…")
    return line


def _command(command: events.Command, where: Paths, cwd: str) -> Iterator[Event]:
    script = shell.parse(command.line)
    for path, deleted in () if command.exit else script.changes:
        if not paths.is_scratch(name := where.relative(path, command.cwd or cwd)):
            added = memory.by_command(command.line) if memory.is_file(name) else ("", False)
            yield events.FileChange(command.at, name, deleted, *added)
    if script.main.role >= shell.Role.ACTION:
        yield replace(command, line=_without_memory(command.line))
    elif script.main.family.startswith(_STANDING):
        yield events.Lookup(command.at, command.line, command.output)
    elif script.main.family in _SEARCHES and command.output:
        found = {line.partition(":")[0] for line in command.output[:20_000].split("\n") if "/" in line}
        yield events.Working(command.at, len(found))
