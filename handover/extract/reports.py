"""What a command's output says of how it went."""

import functools
import re
from collections import defaultdict
from typing import NamedTuple

from handover import config
from handover.extract import programs
from handover.extract.programs import Step
from handover.text import clip, lazy_regex, one_line, printable

JOINT = " · "
_HEAD, _TAIL = 6000, 18_000
_LINE_LIMIT = 400
# What mise, turbo and their like put before each line of a task.
_TASK_LABEL = lazy_regex(
    r"\n(?:\[(?!error|warn|info|success)[a-z][\w:-]*\] |[\w@/-]++:(?:test|lint|build)[\w:-]*: )"
)


class ReportFormat(NamedTuple):
    """How one kind of tool reports. See `[dialects]` in commands.toml."""

    tools: re.Pattern[str]
    failed: re.Pattern[str]
    passed: re.Pattern[str]
    tests: bool
    any_task: bool
    in_parts: bool
    relays: bool


class ResultLine(NamedTuple):
    """A line that reports a failure or a success, and the steps that may have printed it."""

    line: str
    failed: bool
    # It speaks of one package or file among several.
    partial: bool
    # A runner prints it whatever went wrong, even if the task never started.
    relayed: bool
    speakers: frozenset[int]


# A dialect, the checks that are likely to speak it, and those that only might.
_Voice = tuple[ReportFormat, set[int], set[int]]


@functools.cache
def _dialects() -> list[ReportFormat]:
    return [
        ReportFormat(
            tools=lazy_regex(rf"(?:{row['tools']})(?!\S)"),
            failed=lazy_regex(row["failed"]),
            passed=lazy_regex(row.get("passed", "(?!)")),
            tests=row.get("tests", False),
            any_task=row.get("any_task", False),
            in_parts=row.get("in_parts", False),
            relays=row.get("relays", False),
        )
        for row in config.load("commands")["dialects"].values()
    ]


def lines_of(output: str) -> list[str]:
    """The lines as a terminal would leave them, without the blank ones and the middle of a long output."""
    if len(output) > _HEAD + _TAIL:
        output = output[:_HEAD].rpartition("\n")[0] + "\n" + output[-_TAIL:].split("\n", 1)[-1]
    if "\r" in output:
        output = "\n".join([line.rstrip("\r").rpartition("\r")[2] for line in output.split("\n")])
    shown = _TASK_LABEL.sub("\n", "\n" + printable(output)).split("\n")
    return [line[:_LINE_LIMIT].rstrip() for line in shown if line.strip()]


def matching(key: str, lines: list[str]) -> list[str]:
    """The lines in which a pattern of `[checks]` in commands.toml is found."""
    hinted = _hinted(key, lines)
    return list(filter(_line_pattern(key).search, hinted)) if hinted else []


@functools.cache
def _line_pattern(key: str) -> re.Pattern[str]:
    return re.compile(config.load("commands")["checks"][key])


def _hinted(key: str, lines: list[str]) -> list[str]:
    """Looking for a few words in the whole text is far quicker than trying a pattern on each line."""
    hints = config.load("commands")["hints"].get(key)
    if hints is None:
        return lines
    text = "\n".join(lines).lower()
    present = list(filter(text.__contains__, hints))
    lowered = text.split("\n") if present else []
    numbers = {number for hint in present for number, line in enumerate(lowered) if hint in line}
    return [lines[number] for number in sorted(numbers)]


def verdicts(lines: list[str], checks: dict[int, Step]) -> list[ResultLine]:
    """The verdicts in `lines` that some of these checks, keyed by their position, can have printed."""
    voices = _voices(checks)
    heard = (_verdict(line, voices) for line in _hinted("verdict", lines))
    return [verdict for verdict in heard if verdict]


def _voices(checks: dict[int, Step]) -> list[_Voice]:
    scripts = {index for index, step in checks.items() if is_script(step.family)}
    likely: dict[ReportFormat, set[int]] = defaultdict(set)
    for index, step in checks.items():
        for dialect in _own_dialects(step.family) or _fitting_dialects(step):
            likely[dialect].add(index)
    return [(dialect, likely[dialect], scripts) for dialect in (_dialects() if scripts else likely)]


def _verdict(line: str, voices: list[_Voice]) -> ResultLine | None:
    if failing := [voice for voice in voices if voice[0].failed.search(line)]:
        return _spoken(line, True, failing)
    passing = [voice for voice in voices if voice[0].passed.search(line)]
    return _spoken(line, False, passing) if passing else None


def _spoken(line: str, failed: bool, voices: list[_Voice]) -> ResultLine:
    dialects, likely, possible = zip(*voices, strict=True)
    speakers = frozenset().union(*likely) or frozenset().union(*possible)
    partial = all(dialect.in_parts for dialect in dialects)
    return ResultLine(line, failed, partial, failed and all(dialect.relays for dialect in dialects), speakers)


@functools.lru_cache(maxsize=256)
def _own_dialects(family: str) -> list[ReportFormat]:
    return [dialect for dialect in _dialects() if dialect.tools.match(family)]


def is_script(family: str) -> bool:
    """A task or script, such as `make test`, can run any tool."""
    return not _own_dialects(family)


def _fitting_dialects(script: Step) -> list[ReportFormat]:
    parts = programs.name_parts(" ".join([script.family, *script.targets]))
    tests = bool(parts & programs.listed("testing", "checks"))
    other = bool(parts & programs.listed("not_testing", "checks"))
    return [dialect for dialect in _dialects() if dialect.any_task or tests in (other, dialect.tests)]


@functools.cache
def _ranked(key: str) -> list[re.Pattern[str]]:
    return [lazy_regex(row) for row in config.load("commands")["checks"][key]]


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
    named = "" if matching("test_name", [reason]) else "".join(matching("test_name", reported)[:1])
    return joined([count_line(reported), named, reason], limit)


def joined(lines: list[str], limit: int) -> str:
    """One line, in which no part crowds out the last."""
    parts = list(dict.fromkeys(one_line(line).strip("= ") for line in lines if line))
    whole = JOINT.join(parts)
    if len(whole) <= limit:
        return whole
    return clip(JOINT.join([*(clip(part, limit * 2 // 5) for part in parts[:-1]), parts[-1]]), limit)
