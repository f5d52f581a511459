"""The tests, builds and lints that a command ran: how each went, and whether one run can stand for another."""

import functools
import posixpath
import re
import shlex
from collections.abc import Callable, Iterator
from itertools import islice, repeat
from typing import NamedTuple

from handover import config
from handover.extract import programs, reports, shell
from handover.extract.evidence import Evidence
from handover.extract.programs import Role, Step
from handover.extract.shell_syntax import unquoted
from handover.model.events import Command
from handover.model.items import Outcome
from handover.text import lazy_regex, printable

_LONGEST_RESULT = 200
_EVIDENCE_LIMIT = 240
_KEYWORDS = ("!", "time", "exec", "do", "then", "else", "if")
_WORD = lazy_regex(r"\w")
_GO_FILE = lazy_regex(r"(?<!\S)([^\s:]+\.go):\d")


class Check(NamedTuple):
    # This one check as a command that can be run, without pipes and redirects.
    line: str
    outcome: Outcome
    evidence: str


class _JudgedCommand:
    """One command, judged once however much is asked about it."""

    def __init__(self, line: str, exit: int | None, output: str) -> None:
        self.script = shell.parse(printable(line))
        self.exit = exit
        self.lines = reports.lines_of(output)
        self.was_refused = exit != 0 and programs.pattern("refused").match(output.lstrip()) is not None
        # Each check that ran, with its outcome and the evidence for that.
        self.checks: list[tuple[Step, Outcome, str]] = []
        self.shows_failure = False
        if self.script.main.role is Role.CHECK and not self.was_refused:
            evidence = Evidence(self.script, exit, self.lines)
            self.checks = [(self.script.steps[index], *_result(evidence, index)) for index in evidence.ran()]
            self.shows_failure = evidence.shows_failure()


class _Scope:
    """What a check runs, where, and on what."""

    def __init__(self, step: Step) -> None:
        self.step = step
        self.tool = _tool(step)
        self.tasks = _tasks(step)
        self.folder = posixpath.normpath(step.folder)
        paths = step.targets
        if paths[:1] in (("run",), ("discover",)):  # `vitest run` and `unittest discover` name no path.
            paths = paths[1:]
        self.targets = _normal(paths)

    def is_same_tool(self, other: "_Scope") -> bool:
        return self.tool == other.tool and (not self.tasks or bool(self.tasks & other.tasks))

    def is_as_wide(self, earlier: "_Scope") -> bool:
        if (
            self.step.role is not Role.CHECK
            or not self.is_same_tool(earlier)
            or self.folder != earlier.folder
        ):
            return False
        if self.tasks:
            has_targets = self.tasks >= earlier.tasks
        elif self.step.words[0] == "go":
            has_targets = _holds_packages(self.targets, earlier.targets)
        else:
            has_targets = _holds(self.targets, earlier.targets, _within)
        return has_targets and _has_options_of(self.step, earlier.step)


_judged_once = functools.lru_cache(maxsize=2)(_JudgedCommand)


def checks_in(command: Command, root: str = "") -> list[Check]:
    """One for each check that ran. Its line is to be run from `root`, or else from the command's folder."""
    by_line = {}
    for step, outcome, evidence in _judged(command).checks:
        line = _runnable_line(step, command.cwd, root)
        by_line[line] = Check(line, outcome, evidence)
    return list(by_line.values())


def has_failed(command: Command) -> bool:
    """Tell whether any command went wrong. Finding nothing is not failing, nor is being refused."""
    run = _judged(command)
    if run.was_refused:
        return False
    return run.shows_failure or bool(run.exit and not _found_nothing(run))


def result_line(command: Command) -> str:
    """The one or two lines of any command's output that say most of how it went."""
    run = _judged(command)
    shown = [check for check in checks_in(command) if check.evidence]
    if not has_failed(command):
        lines = [check.evidence for check in shown[-2:]] or _summary(run)
        return reports.joined(lines, _LONGEST_RESULT)
    for check in shown:
        if check.outcome is Outcome.FAILED:
            return reports.joined(check.evidence.split(reports.JOINT), _LONGEST_RESULT)
    return reports.failure_evidence(run.lines, reports.matching("failed", run.lines), _LONGEST_RESULT)


def supersedes(later: str, earlier: str) -> bool:
    """Tell whether the later check is the same or wider, so that its result replaces the earlier one's."""
    return later == earlier or _scope(later).is_as_wide(_scope(earlier))


def same_tool(a: str, b: str) -> bool:
    """Tell whether two checks run the same tool or task, on whatever and wherever."""
    return _scope(a).is_same_tool(_scope(b))


def outdates(later: str, failed: str, evidence: str) -> bool:
    """Tell whether the later check had to compile the code that an earlier one, by its evidence, could not.

    See `[compilers]` in commands.toml.
    """
    new, old = shell.parse(later).main, shell.parse(failed).main
    row = _compilers_by_program().get(old.family.partition(" ")[0])
    return row is not None and _compiles_again(row, new, old, evidence) and _reaches(new, old, evidence)


def covers(passed: Step, failed: Step) -> bool:
    """Tell whether a later success shows that a failure is over."""
    if failed.role is Role.CHECK:
        return _Scope(passed).is_as_wide(_Scope(failed))
    if passed.family != failed.family:
        return False
    if failed.family.endswith(" -c"):  # Two inline scripts are the same attempt if they mostly agree.
        first, second = set(passed.targets), set(failed.targets)
        return len(first & second) * 2 >= len(first | second)
    if " " in failed.family:
        return True
    now, before = _normal(passed.targets), _normal(failed.targets)
    each_held_one = all(any(_within(earlier, later) for earlier in before) for later in now)
    return each_held_one or _holds(now, before, _within)


def _judged(command: Command) -> _JudgedCommand:
    return _judged_once(command.line, command.exit, command.output)


def _result(evidence: Evidence, index: int) -> tuple[Outcome, str]:
    if index in evidence.failed:
        said = evidence.said(index, failed=True)
        return Outcome.FAILED, reports.failure_evidence(evidence.output_of(index), said, _EVIDENCE_LIMIT)
    if index in evidence.passed:
        said = evidence.said(index, failed=False)
        return Outcome.PASSED, reports.joined([reports.count_line(said)], _EVIDENCE_LIMIT)
    return Outcome.UNKNOWN, ""


def _runnable_line(step: Step, cwd: str, root: str) -> str:
    here = step.folder
    if not here.startswith(("~", "$")):
        here = posixpath.join(cwd, here)
    here = posixpath.normpath(printable(here).replace("\n", " "))
    words = [word for word in step.typed[:1] if word not in _KEYWORDS]
    words += [word.replace("\n", " ") for word in step.typed[1:]]
    typed = " ".join(_relative(word, here) for word in words)
    folder = _relative(here, posixpath.normpath(root or cwd))
    if folder == ".":
        return typed
    return f"cd {_quoted(folder)} && {typed}"


def _relative(path: str, folder: str) -> str:
    if path == folder:
        return "."
    inside = path.removeprefix(folder + "/")
    if folder.startswith("/") and inside:
        return inside
    return path


def _quoted(folder: str) -> str:
    if "$" in folder:
        return f'"{folder}"'
    return re.sub(r"[^~/].*", lambda rest: shlex.quote(rest[0]), folder)


@functools.lru_cache(maxsize=128)
def _scope(line: str) -> _Scope:
    """Each new result is compared with all that are open."""
    return _Scope(shell.parse(line).main)


def _found_nothing(run: _JudgedCommand) -> bool:
    """Exit code 1 is how `grep`, `diff` and `test` say no."""
    steps = run.script.steps
    blamed = [steps[index] for index in run.script.exit.blames] or list(steps)
    if run.exit != 1 or all(step.role is not Role.QUESTION for step in blamed):
        return False
    could_fail = any(step.role > Role.LOOKUP for step in blamed)
    return not (could_fail and reports.telling(run.lines))


def _summary(run: _JudgedCommand) -> list[str]:
    """A program that acts ends with its result. What was only looked at has none, unless it is short."""
    blank = set(reports.matching("blank", run.lines))
    lines = [line for line in run.lines if line not in blank]
    if run.script.main.role < Role.ACTION:
        return lines if len(lines) <= 2 else []
    return reports.matching("result", lines)[-2:] or list(islice(filter(_WORD.search, reversed(lines)), 1))


@functools.cache
def _compilers_by_program() -> dict[str, dict[str, str]]:
    rows = config.load("commands")["compilers"].values()
    return {program: row for row in rows for program in row["programs"].split()}


def _compiles_again(row: dict[str, str], new: Step, old: Step, evidence: str) -> bool:
    if _runs(row["builds"], old):
        return _runs(row["builds"], new) or _runs(row["with_tests"], new)
    return _runs(row["with_tests"], new) and re.search(row["error"], evidence) is not None


def _runs(pattern: str, step: Step) -> bool:
    return re.match(rf"(?:{pattern})(?!\S)", " ".join([step.family, *step.targets])) is not None


def _reaches(new: Step, old: Step, evidence: str) -> bool:
    if not _builds_alike(new, old):
        return False
    if new.words[0] != "go":
        return _holds_packages(_packages(new, ("...",)), _packages(old, ()))
    wide = _packages(new, new.targets)
    if _holds_packages(wide, _packages(old, old.targets)):
        return True
    named = _GO_FILE.search(evidence)
    return named is not None and _holds_packages(wide, _packages(old, (posixpath.dirname(named[1]),)))


def _packages(step: Step, paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(posixpath.normpath(posixpath.join(step.folder, path)) for path in paths or (".",))


def _has_options_of(later: Step, earlier: Step) -> bool:
    return (
        _options(later, "selecting", "narrowing") <= _options(earlier, "selecting", "narrowing")
        and _options(later, "widening") >= _options(earlier, "widening")
        and _options(later, "varying") == _options(earlier, "varying")
    )


def _builds_alike(later: Step, earlier: Step) -> bool:
    """Tell whether the options of the later check leave out nothing that the earlier one compiled."""
    same = _options(later, "varying") == _options(earlier, "varying")
    return same and _options(later, "compiling_less") <= _options(earlier, "compiling_less")


def _holds_packages(wide: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
    return _holds(wide, narrow, _within_package)


def _tool(step: Step) -> str:
    program, _, subcommand = step.family.partition(" ")
    if program in programs.listed("task_runners"):
        return program
    if program in programs.listed("interpreters") and subcommand:  # `bash test.sh` is `./test.sh`.
        return posixpath.basename(subcommand)
    return step.family.removeprefix("./")


def _tasks(step: Step) -> set[str]:
    """For a program such as `make`, where each further word adds work, and none narrows it."""
    program, *names = step.family.split(" ")
    if program not in programs.listed("task_runners"):
        return set()
    return {*names, *step.targets} - {"clean"} or {"default"}


def _options(step: Step, *tables: str) -> set[tuple[str, str]]:
    known = frozenset[str]().union(*(programs.options(table, step.words[0]) for table in tables))
    return {(name, value) for name, value in _settings(step) if name in known}


def _settings(step: Step) -> Iterator[tuple[str, str]]:
    """Each option and variable with its value. A wrapper's options count only if they say where to run."""
    wrapping = [unquoted(word) for word in step.typed[: -len(step.words)]]
    own = programs.options("varying", "")
    yield from (setting for setting in _pairs("", wrapping) if setting[0] in own)
    yield from _pairs(step.words[0], list(step.words[1:]))


def _pairs(program: str, words: list[str]) -> Iterator[tuple[str, str]]:
    for word, following in zip(words, [*words[1:], ""], strict=False):
        name, sign, value = word.partition("=")
        if not sign and programs.takes_value(program, name):
            value = following
        yield name, value


def _normal(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(map(posixpath.normpath, paths))


def _holds(wide: tuple[str, ...], narrow: tuple[str, ...], within: Callable[[str, str], bool]) -> bool:
    return all(any(map(within, repeat(one), wide or (".",))) for one in narrow or (".",))


def _within(narrow: str, wide: str) -> bool:
    return wide in (".", narrow) or (narrow.startswith(wide) and narrow[len(wide)] in "/:[.")


def _within_package(narrow: str, wide: str) -> bool:
    """A Go package includes those below it only with `/...`."""
    if wide.endswith("..."):
        return _within(narrow, posixpath.normpath(wide.removesuffix("...")))
    return narrow == wide
