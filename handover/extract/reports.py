"""What a command's output says of how it went."""

import functools
import re
from collections import defaultdict
from typing import NamedTuple

from handover import config
from handover.extract import programs
from handover.extract.programs import Step
from handover.text import NEVER, clip, lazy_regex, one_line, printable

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


class _FormatUsers(NamedTuple):
    """The checks that are likely to report in a format, and those that only might."""

    format: ReportFormat
    likely: set[int]
    possible: set[int]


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
    if not hinted:  # Then the pattern need not be compiled.
        return []
    return list(filter(_line_pattern(key).search, hinted))


def verdicts(lines: list[str], checks: dict[int, Step]) -> list[ResultLine]:
    """The verdicts in `lines` that some of these checks, keyed by their position, can have printed."""
    scripts = {index for index, step in checks.items() if is_script(step.family)}
    likely: dict[ReportFormat, set[int]] = defaultdict(set)
    for index, step in checks.items():
        for format in _own_formats(step.family) or _fitting_formats(step):
            likely[format].add(index)
    formats = _formats() if scripts else list(likely)
    expected = [_FormatUsers(format, likely[format], scripts) for format in formats]
    hinted = _hinted("verdict", lines)
    failing = _by_line(set(hinted), expected, failed=True)
    passing = _by_line(set(hinted) - failing.keys(), expected, failed=False)
    found = {line: _verdict(line, line in failing, users) for line, users in (failing | passing).items()}
    return [found[line] for line in hinted if line in found]


def is_script(family: str) -> bool:
    """A task or script, such as `make test`, can run any tool."""
    return not _own_formats(family)


def telling(lines: list[str]) -> str:
    """The line of a failure's output that says the most."""
    return _best("telling", lines)


def count_line(lines: list[str]) -> str:
    """The last line that sums up a run."""
    return _best("counts", lines[::-1])


def failure_evidence(lines: list[str], reported: list[str], limit: int) -> str:
    """The count, the failing test's name and the reason. `reported` are the lines known to tell of failure."""
    reason = telling(lines) or "".join((reported or lines)[-1:])
    named = ""
    if not matching("test_name", [reason]):
        named = "".join(matching("test_name", reported)[:1])
    return joined([count_line(reported), named, reason], limit)


def joined(lines: list[str], limit: int) -> str:
    """One line, in which no part crowds out the last."""
    parts = list(dict.fromkeys(one_line(line).strip("= ") for line in lines if line))
    whole = JOINT.join(parts)
    if len(whole) <= limit:
        return whole
    return clip(JOINT.join([*(clip(part, limit * 2 // 5) for part in parts[:-1]), parts[-1]]), limit)


@functools.cache
def _formats() -> list[ReportFormat]:
    return [
        ReportFormat(
            tools=lazy_regex(rf"(?:{row['tools']})(?!\S)"),
            failed=lazy_regex(row["failed"]),
            passed=lazy_regex(row.get("passed", NEVER)),
            tests=row.get("tests", False),
            any_task=row.get("any_task", False),
            in_parts=row.get("in_parts", False),
            relays=row.get("relays", False),
        )
        for row in config.load("commands")["dialects"].values()
    ]


@functools.cache
def _line_pattern(key: str) -> re.Pattern[str]:
    return re.compile(config.load("commands")["checks"][key])


def _hinted(key: str, lines: list[str]) -> list[str]:
    """Looking for a few words in the whole text is far quicker than trying a pattern on each line."""
    hints = config.load("commands")["hints"].get(key)
    if hints is None:
        return lines
    text = "\n".join(lines).lower()
    present = [hint for hint in hints if hint in text]
    if not present:
        return []
    lowered = text.split("\n")
    numbers = {number for hint in present for number, line in enumerate(lowered) if hint in line}
    return [lines[number] for number in sorted(numbers)]


def _by_line(lines: set[str], expected: list[_FormatUsers], failed: bool) -> dict[str, list[_FormatUsers]]:
    """For each line that reports a failure, or else a success: the formats in which it does."""
    if not lines:  # Then no pattern need be compiled.
        return {}
    found = defaultdict(list)
    for users in expected:
        pattern = users.format.failed if failed else users.format.passed
        for line in filter(pattern.search, lines):
            found[line].append(users)
    return found


def _verdict(line: str, failed: bool, matched: list[_FormatUsers]) -> ResultLine:
    formats, likely, possible = zip(*matched, strict=True)
    speakers = frozenset().union(*likely) or frozenset().union(*possible)
    partial = all(format.in_parts for format in formats)
    relayed = failed and all(format.relays for format in formats)
    return ResultLine(line, failed, partial, relayed, speakers)


@functools.lru_cache(maxsize=256)
def _own_formats(family: str) -> list[ReportFormat]:
    return [format for format in _formats() if format.tools.match(family)]


def _fitting_formats(script: Step) -> list[ReportFormat]:
    parts = programs.name_parts(" ".join([script.family, *script.targets]))
    tests = bool(parts & programs.listed("testing", "checks"))
    other = bool(parts & programs.listed("not_testing", "checks"))
    return [format for format in _formats() if format.any_task or tests in (other, format.tests)]


@functools.cache
def _ranked(key: str) -> list[re.Pattern[str]]:
    return [lazy_regex(row) for row in config.load("commands")["checks"][key]]


def _best(key: str, lines: list[str]) -> str:
    return next((line for rank in _ranked(key) for line in filter(rank.search, lines)), "")
