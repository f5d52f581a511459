"""What a command's output says of how it went."""

import functools
import re
from dataclasses import dataclass

from handover import config
from handover.facts import programs
from handover.facts.programs import Step, pattern
from handover.text import clip, one_line, printable

JOINT = " · "
_HEAD, _TAIL = 6000, 18_000
_LINE_LIMIT = 400
# What mise, turbo and their like put before each line of a task.
_TASK_LABEL = re.compile(
    r"^(?:\[(?!error|warn|info|success)[a-z][\w:-]*\] |[\w@/-]+:(?:test|lint|build)[\w:-]*: )"
)


@dataclass(frozen=True, slots=True)
class Dialect:
    """How one kind of tool reports. See `[dialects]` in commands.toml."""

    tools: re.Pattern[str]
    failed: re.Pattern[str]
    passed: re.Pattern[str]
    tests: bool
    any_task: bool
    in_parts: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    """A line that reports a failure or a success, and the steps that may have printed it."""

    line: str
    failed: bool
    # It speaks of one package or file among several.
    partial: bool
    speakers: frozenset[int]


# A dialect, the checks that are likely to speak it, and those that only might.
_Voice = tuple[Dialect, set[int], set[int]]


@functools.cache
def _dialects() -> list[Dialect]:
    return [
        Dialect(
            tools=re.compile(rf"(?:{row['tools']})(?!\S)"),
            failed=re.compile(row["failed"]),
            passed=re.compile(row.get("passed", "(?!)")),
            tests=row.get("tests", False),
            any_task=row.get("any_task", False),
            in_parts=row.get("in_parts", False),
        )
        for row in config.load("commands")["dialects"].values()
    ]


def lines_of(output: str) -> list[str]:
    """The lines as a terminal would leave them, without the blank ones and the middle of a long output."""
    if len(output) > _HEAD + _TAIL:
        output = output[:_HEAD].rpartition("\n")[0] + "\n" + output[-_TAIL:].split("\n", 1)[-1]
    shown = (printable(line.rstrip("\r").rpartition("\r")[2]) for line in output.split("\n"))
    return [_TASK_LABEL.sub("", line[:_LINE_LIMIT]).rstrip() for line in shown if line.strip()]


def verdicts(lines: list[str], checks: dict[int, Step]) -> list[Verdict]:
    """The verdicts in `lines` that some of these checks, keyed by their position, can have printed."""
    voices = _voices(checks)
    heard = (_verdict(line, voices) for line in lines if _may_be_verdict(line))
    return [verdict for verdict in heard if verdict]


@functools.lru_cache(maxsize=1024)
def _may_be_verdict(line: str) -> bool:
    """One output is asked about several times, and this search is most of the cost."""
    return pattern("verdict").search(line) is not None


def _voices(checks: dict[int, Step]) -> list[_Voice]:
    return [(dialect, *found) for dialect in _dialects() if any(found := _speakers(dialect, checks))]


def _verdict(line: str, voices: list[_Voice]) -> Verdict | None:
    if failing := [voice for voice in voices if voice[0].failed.search(line)]:
        return _spoken(line, True, failing)
    passing = [voice for voice in voices if voice[0].passed.search(line)]
    return _spoken(line, False, passing) if passing else None


def _spoken(line: str, failed: bool, voices: list[_Voice]) -> Verdict:
    dialects, likely, possible = zip(*voices, strict=True)
    speakers = frozenset().union(*likely) or frozenset().union(*possible)
    return Verdict(line, failed, all(dialect.in_parts for dialect in dialects), speakers)


def _speakers(dialect: Dialect, checks: dict[int, Step]) -> tuple[set[int], set[int]]:
    own = {index for index, step in checks.items() if dialect.tools.match(step.family)}
    scripts = {index for index, step in checks.items() if is_script(step.family)}
    return own | {index for index in scripts if _may_run(checks[index], dialect)}, scripts


@functools.lru_cache(maxsize=256)
def is_script(family: str) -> bool:
    """A task or script, such as `make test`, can run any tool."""
    return not any(dialect.tools.match(family) for dialect in _dialects())


def _may_run(script: Step, dialect: Dialect) -> bool:
    parts = programs.name_parts(" ".join([script.family, *script.targets]))
    tests = bool(parts & programs.listed("testing", "checks"))
    other = bool(parts & programs.listed("not_testing", "checks"))
    return dialect.any_task or tests == other or tests == dialect.tests


@functools.cache
def _ranked(key: str) -> list[re.Pattern[str]]:
    return [re.compile(row) for row in config.load("commands")["checks"][key]]


def _best(key: str, lines: list[str]) -> str:
    return next((line for rank in _ranked(key) for line in filter(rank.search, lines)), "")


def telling(lines: list[str]) -> str:
    """The line of a failure's output that says the most."""
    return _best("telling", lines)


def count_line(lines: list[str]) -> str:
    """The last line that sums up a run."""
    return _best("counts", lines[::-1])


def failure_evidence(lines: list[str], reported: list[str], limit: int) -> str:
    """The count, the failing test's name and the reason. `reported` are the lines known to tell of failure."""
    reason = telling(lines) or "".join((reported or lines)[-1:])
    names = pattern("test_name").search
    named = "" if names(reason) else next(filter(names, reported), "")
    return joined([count_line(reported), named, reason], limit)


def joined(lines: list[str], limit: int) -> str:
    """One line, in which no part crowds out the last."""
    parts = list(dict.fromkeys(one_line(line).strip("= ") for line in lines if line))
    whole = JOINT.join(parts)
    if len(whole) <= limit:
        return whole
    return clip(JOINT.join([*(clip(part, limit * 2 // 5) for part in parts[:-1]), parts[-1]]), limit)
