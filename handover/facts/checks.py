"""The tests, builds and lints that a command ran, each judged by its exit code and its output."""

import functools
import posixpath
import re
import shlex
from collections.abc import Iterator
from itertools import filterfalse, islice
from typing import NamedTuple

from handover.events import Command
from handover.facts import reports, shell
from handover.facts.evidence import Evidence
from handover.facts.scope import Scope
from handover.facts.shell import Role, Script, Step
from handover.items import Outcome
from handover.text import lazy_regex, printable

_LONGEST_RESULT = 200
_EVIDENCE_LIMIT = 240
_WORD = lazy_regex(r"\w")


class Check(NamedTuple):
    # This one check as a command that can be run, without pipes and redirects.
    line: str
    outcome: Outcome
    evidence: str


class _Run:
    """One command, judged once however much is asked about it."""

    def __init__(self, line: str, exit: int | None, output: str) -> None:
        self.script, self.exit = shell.parse(printable(line)), exit
        self.lines = reports.lines_of(output)
        self.was_refused = exit != 0 and shell.pattern("refused").match(output.lstrip()) is not None
        # Each check that ran, with its outcome and the evidence for that.
        self.checks: list[tuple[Step, Outcome, str]] = []
        self.shows_failure = False
        if self.script.main.role is Role.CHECK and not self.was_refused:
            evidence = Evidence(self.script, exit, self.lines)
            self.checks = [(self.script.steps[index], *_result(evidence, index)) for index in evidence.ran()]
            self.shows_failure = evidence.shows_failure()


_judged = functools.lru_cache(maxsize=2)(_Run)


def _run(command: Command) -> _Run:
    return _judged(command.line, command.exit, command.output)


def checks_in(command: Command, root: str = "") -> list[Check]:
    """One for each check that ran. Its line is to be run from `root`, or else from the command's folder."""
    found = (
        Check(_line(step, command.cwd, root), outcome, text) for step, outcome, text in _run(command).checks
    )
    return list({check.line: check for check in found}.values())


def _result(evidence: Evidence, index: int) -> tuple[Outcome, str]:
    if index in evidence.failed:
        text = reports.failure_evidence(
            evidence.output_of(index), evidence.said(index, True), _EVIDENCE_LIMIT
        )
        return Outcome.FAILED, text
    if index in evidence.passed:
        return Outcome.PASSED, _pass_evidence(evidence.said(index, False))
    return Outcome.UNKNOWN, ""


def _pass_evidence(said: list[str]) -> str:
    return reports.joined([reports.count_line(said)], _EVIDENCE_LIMIT)


def _line(step: Step, cwd: str, root: str) -> str:
    here = step.folder if step.folder.startswith(("~", "$")) else posixpath.join(cwd, step.folder)
    here = posixpath.normpath(printable(here).replace("\n", " "))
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
    return later == earlier or _scope(later).is_as_wide(_scope(earlier))


def same_tool(a: str, b: str) -> bool:
    """Tell whether two checks run the same tool or task, on whatever and wherever."""
    return _scope(a).is_same_tool(_scope(b))


@functools.lru_cache(maxsize=128)
def _scope(line: str) -> Scope:
    """Each new result is compared with all that are open."""
    return Scope(shell.parse(line).main)


def has_failed(command: Command) -> bool:
    """Tell whether any command went wrong. Finding nothing is not failing, nor is being refused."""
    run = _run(command)
    if run.was_refused:
        return False
    return run.shows_failure or bool(run.exit and not _found_nothing(run))


def _found_nothing(run: _Run) -> bool:
    """Exit code 1 is how `grep`, `diff` and `test` say no."""
    blamed = _blamed(run.script)
    if run.exit != 1 or all(step.role is not Role.QUESTION for step in blamed):
        return False
    could_fail = any(step.role > Role.LOOKUP for step in blamed)
    return not (could_fail and reports.telling(run.lines))


def _blamed(script: Script) -> list[Step]:
    return [script.steps[index] for index in script.exit.blames] or list(script.steps)


def result_line(command: Command) -> str:
    """The one or two lines of any command's output that say most of how it went."""
    shown = [check for check in checks_in(command) if check.evidence]
    if has_failed(command):
        return _failure_line(command, shown)
    return reports.joined(
        [check.evidence for check in shown[-2:]] or _summary(_run(command)), _LONGEST_RESULT
    )


def _failure_line(command: Command, checks: list[Check]) -> str:
    for check in checks:
        if check.outcome is Outcome.FAILED:
            return reports.joined(check.evidence.split(reports.JOINT), _LONGEST_RESULT)
    lines = _run(command).lines
    return reports.failure_evidence(lines, reports.matching("failed", lines), _LONGEST_RESULT)


def _summary(run: _Run) -> list[str]:
    """A program that acts ends with its result. What was only looked at has none, unless it is short."""
    blank = set(reports.matching("blank", run.lines))
    lines = list(filterfalse(blank.__contains__, run.lines))
    if run.script.main.role < Role.ACTION:
        return lines if len(lines) <= 2 else []
    return reports.matching("result", lines)[-2:] or list(islice(filter(_WORD.search, reversed(lines)), 1))
