"""The tests, builds and lints that a command ran, each judged by its exit code and its output."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import filterfalse

from handover.events import Command
from handover.facts import programs, reports, scope, shell
from handover.facts.evidence import Evidence
from handover.facts.shell import Role, Script, Step
from handover.text import printable

_EVIDENCE_LIMIT = 240


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True)
class Check:
    # This one check as a command that can be run, without pipes and redirects.
    line: str
    outcome: Outcome
    evidence: str


def checks_in(command: Command, root: str = "") -> list[Check]:
    """One for each check that ran. Its line is to be run from `root`, or else from the command's folder."""
    evidence = _evidence(command)
    if evidence is None:
        return []
    found = (
        _check(evidence, index, _line(evidence.steps[index], command.cwd, root)) for index in evidence.ran()
    )
    return list({check.line: check for check in found}.values())


def _evidence(command: Command) -> Evidence | None:
    line = printable(command.line)
    if not programs.may_hold_check(line) or _was_refused(command):
        return None
    script = shell.parse(line)
    if script.main.role is not Role.CHECK:
        return None
    return Evidence(script, command.exit, reports.lines_of(command.output))


def _was_refused(command: Command) -> bool:
    return command.exit != 0 and shell.pattern("refused").match(command.output.lstrip()) is not None


def _check(evidence: Evidence, index: int, line: str) -> Check:
    if index in evidence.failed:
        text = reports.failure_evidence(
            evidence.output_of(index), evidence.said(index, True), _EVIDENCE_LIMIT
        )
        return Check(line, Outcome.FAILED, text)
    if index in evidence.passed:
        return Check(line, Outcome.PASSED, _pass_evidence(evidence.said(index, False)))
    return Check(line, Outcome.UNKNOWN, "")


def _pass_evidence(said: list[str]) -> str:
    return reports.joined([reports.count_line(said)], _EVIDENCE_LIMIT)


def _line(step: Step, cwd: str, root: str) -> str:
    here = step.folder if step.folder.startswith(("~", "$")) else posixpath.join(cwd, step.folder)
    here = posixpath.normpath(here)
    typed = " ".join(_relative(word, here) for word in _without_keywords(step.typed))
    folder = _relative(here, posixpath.normpath(root or cwd))
    return typed if folder == "." else f"cd {_quoted(folder)} && {typed}"


def _without_keywords(typed: tuple[str, ...]) -> Iterator[str]:
    yield from (word for word in typed[:1] if word not in ("!", "time", "exec", "do", "then", "else", "if"))
    yield from (word.replace("\n", " ") for word in typed[1:])


def _relative(path: str, folder: str) -> str:
    if path == folder:
        return "."
    inside = path.removeprefix(folder + "/")
    return inside if folder.startswith("/") and inside else path


def _quoted(folder: str) -> str:
    if "$" in folder:
        return f'"{folder}"'
    return re.sub(r"[^~/].*", lambda rest: shlex.quote(rest[0]), folder)


def supersedes(later: str, earlier: str) -> bool:
    """Tell whether the later check is the same or wider, so that its result replaces the earlier one's."""
    return later == earlier or scope.is_as_wide(shell.parse(later).main, shell.parse(earlier).main)


def same_tool(a: str, b: str) -> bool:
    """Tell whether two checks run the same tool or task, on whatever and wherever."""
    return scope.is_same_tool(shell.parse(a).main, shell.parse(b).main)


def has_failed(command: Command) -> bool:
    """Tell whether any command went wrong. Finding nothing is not failing, nor is being refused."""
    if _was_refused(command):
        return False
    if command.exit and not _found_nothing(command):
        return True
    evidence = _evidence(command)
    return evidence is not None and evidence.shows_failure()


def _found_nothing(command: Command) -> bool:
    """Exit code 1 is how `grep`, `diff` and `test` say no."""
    blamed = _blamed(shell.parse(command.line))
    if command.exit != 1 or all(step.role is not Role.QUESTION for step in blamed):
        return False
    could_fail = any(step.role > Role.LOOKUP for step in blamed)
    return not (could_fail and reports.telling(reports.lines_of(command.output)))


def _blamed(script: Script) -> list[Step]:
    return [script.steps[index] for index in script.exit.blames] or list(script.steps)


def result_line(command: Command, limit: int = 200) -> str:
    """The one or two lines of any command's output that say most of how it went."""
    shown = [check for check in checks_in(command) if check.evidence]
    if has_failed(command):
        return _failure_line(command, shown, limit)
    return reports.joined([check.evidence for check in shown[-2:]] or _summary(command), limit)


def _failure_line(command: Command, checks: list[Check], limit: int) -> str:
    for check in checks:
        if check.outcome is Outcome.FAILED:
            return reports.joined(check.evidence.split(reports.JOINT), limit)
    lines = reports.lines_of(command.output)
    return reports.failure_evidence(lines, list(filter(shell.pattern("failed").search, lines)), limit)


def _summary(command: Command) -> list[str]:
    """A program that acts ends with its result. What was only looked at has none, unless it is short."""
    lines = list(filterfalse(shell.pattern("blank").search, reports.lines_of(command.output)))
    if shell.parse(command.line).main.role < Role.ACTION:
        return lines if len(lines) <= 2 else []
    results = list(filter(shell.pattern("result").search, lines))
    return results[-2:] or [line for line in lines if re.search(r"\w", line)][-1:]
