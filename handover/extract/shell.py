"""What a shell command line does, judged from its text alone: `parse` goes through its calls as the shell would."""

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from handover.extract import programs
from handover.extract.programs import Role, Step
from handover.extract.shell_syntax import CallGroup, ShellCall, calls, unquoted
from handover.text import lazy_regex, unbroken

_SCRIPT_WRITE = lazy_regex(
    r"""(?:open\(\s*(["'])([^"'\n]+)\1\s*,\s*["'][wa]|Path\((["'])([^"'\n]+)\3\)\.write_|writeFileSync\((["'])([^"'\n]+)\5)"""
)
_ODD_PATH = lazy_regex(r"[$*?`{}\n]|^-|^/dev/|(?:^|/)\.*$")
_SHELL_CALL = lazy_regex(r"(?:ba|z|da)?sh (?:(?:-[\w-]+|pipefail) )*?-[a-z]*c ")
_MAX_STEPS = 300

# Positions in `Script.steps`.
Steps = frozenset[int]


class Flow(NamedTuple):
    """How a step is joined to the others."""

    # It runs only if all of these succeeded.
    needs: Steps = frozenset()
    # It reads the output of the step before.
    piped: bool = False
    # Some of its output goes to a file.
    diverted: bool = False


class Exit(NamedTuple):
    """What an exit code says of the steps."""

    # If it is 0, all of these ran and succeeded.
    proves: Steps = frozenset()
    # If it is not, one of these failed. Empty if that cannot be told.
    blames: Steps = frozenset()

    def __or__(self, other: "Exit") -> "Exit":
        return Exit(self.proves | other.proves, self.blames | other.blames)


class Script(Struct, frozen=True):
    steps: tuple[Step, ...]
    # Each path that the line writes or removes, and whether it removes it.
    changes: tuple[tuple[str, bool], ...]
    # The step that the line was run for: the last of those that matter most.
    main: Step
    # One for each step.
    flows: tuple[Flow, ...] = ()
    exit: Exit = Exit()

    def runs(self, *families: str) -> bool:
        return any(step.family in families for step in self.steps)


@functools.lru_cache(maxsize=512)
def parse(line: str) -> Script:
    walk = _Walk()
    result = walk.sequence(calls(line), _Shell(), frozenset())
    changes = [change for change in _script_writes(line) + walk.changes if not _ODD_PATH.search(change[0])]
    main = max(reversed(walk.steps), key=lambda step: step.role, default=Step("", (), Role.SYNTAX))
    return Script(tuple(walk.steps), tuple(changes), main, tuple(walk.flows), result)


def headline(line: str) -> str:
    """The line itself if it is short, and otherwise the step that it was run for."""
    if (len(line) <= 80 and "\n" not in line) or len(parse(line).steps) < 2:
        return unbroken(line.replace("\\\n", "\n"))
    return as_typed(parse(line).main)


def as_typed(step: Step) -> str:
    """A step on one line. The text of a here-document is no part of it, and is marked as left out."""
    return unbroken(" ".join(step.typed)).replace("$(cat )", "$(cat …)")


class _Shell(Struct):
    """What a subshell inherits and cannot hand back."""

    folder: str = ""
    previous: str = ""
    errexit: bool = False
    pipefail: bool = False

    def follow(self, command: list[str]) -> None:
        program, *arguments = command
        if program == "popd" or command == ["cd", "-"]:
            self._enter(self.previous)
        elif program in ("cd", "pushd"):
            target = arguments[-1] if arguments else "~"
            if not target.startswith(("~", "$")):
                target = posixpath.join(self.folder, target)
            self._enter(target)
        elif program == "set":
            self.set(arguments)

    def set(self, flags: list[str]) -> None:
        for sign, letters, name in re.findall(r"(?<!\S)([-+])([a-z]+)(?: (\w+))?", " ".join(flags)):
            if "e" in letters or name == "errexit":
                self.errexit = sign == "-"
            if name == "pipefail":
                self.pipefail = sign == "-"

    def _enter(self, folder: str) -> None:
        self.folder, self.previous = folder, self.folder


class _Walk:
    """Goes through the calls as the shell would, and gathers the steps."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.flows: list[Flow] = []
        self.changes: list[tuple[str, bool]] = []

    def sequence(self, calls: list[ShellCall], shell: _Shell, needs: Steps) -> Exit:
        chain = fatal = Exit()
        before = ";"
        for pipeline in _pipelines(calls):
            needed = needs | fatal.proves
            if before == "&&":
                needed |= chain.proves
            last = self._pipeline(pipeline, shell, needed)
            after = pipeline[-1].then
            chain = _joined(chain, before, last)
            if after == "&":
                chain = Exit()
            if shell.errexit and before == after == ";":
                fatal |= last
            before = after
        return chain | fatal

    def _pipeline(self, calls: list[ShellCall], shell: _Shell, needs: Steps) -> Exit:
        result = Exit()
        for position, call in enumerate(calls):
            last = self._call(call, shell, Flow(needs, position > 0, bool(call.writes)))
            if shell.pipefail:
                result |= last
            else:
                result = last
        if calls[0].words[:1] == ["!"]:
            return Exit()
        return result

    def _call(self, call: ShellCall, shell: _Shell, flow: Flow) -> Exit:
        if call.writes:
            self._change(dict.fromkeys(call.writes, False).items(), shell)
        if call.group:
            return self._group(call, shell, flow)
        command = programs.unwrapped(list(map(unquoted, call.words)))
        if not command or len(self.steps) >= _MAX_STEPS:
            return Exit()
        if command[0].endswith("sh") and (nested := _SHELL_CALL.match(" ".join(command[:8]))):
            return self._nested(command, nested[0].count(" "), _Shell(shell.folder), flow)
        return self._step(command, call, shell, flow)

    def _change(self, changes: Iterable[tuple[str, bool]], shell: _Shell) -> None:
        self.changes += [(posixpath.join(shell.folder, path), gone) for path, gone in changes]

    def _group(self, call: ShellCall, shell: _Shell, flow: Flow) -> Exit:
        if call.group is CallGroup.SUBSHELL:
            shell = replace(shell)
        result = self.sequence(call.inner, shell, flow.needs)
        if call.group is CallGroup.CONTROL:
            return Exit()
        return result

    def _nested(self, command: list[str], script: int, shell: _Shell, flow: Flow) -> Exit:
        shell.set(command[1:script])
        return self.sequence(calls("".join(command[script : script + 1])), shell, flow.needs)

    def _step(self, command: list[str], call: ShellCall, shell: _Shell, flow: Flow) -> Exit:
        own = frozenset([len(self.steps)])
        self.steps.append(programs.step_of(command, shell.folder, tuple(call.words)))
        self.flows.append(flow)
        self._change(programs.changes_of(command), shell)
        shell.follow(command)
        return Exit(own, own)


def _pipelines(calls: list[ShellCall]) -> Iterator[list[ShellCall]]:
    start = 0
    for end, call in enumerate(calls, 1):
        if call.then != "|" or end == len(calls):
            yield calls[start:end]
            start = end


def _joined(chain: Exit, operator: str, last: Exit) -> Exit:
    if operator == "||":
        return Exit(blames=last.blames)
    if operator != "&&":
        return last
    if chain.blames and last.blames:
        return chain | last
    return Exit(proves=chain.proves | last.proves)


def _script_writes(line: str) -> list[tuple[str, bool]]:
    """The files that an inline Python or Node script names as it writes them."""
    if "open(" not in line and "write" not in line:
        return []
    return [(match[2] or match[4] or match[6], False) for match in _SCRIPT_WRITE.finditer(line)]
