"""Pasted logs, of which the ends tell enough. A specification or code is no log: every line of it may matter."""

import re
from itertools import groupby

from handover.text import lazy_regex

_LOGGED = lazy_regex(
    r"""\s*(?:[\w.-]+\ +\|\ )?
    (?:\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d|[A-Z][a-z]{2}\ [ \d]\d\ \d\d:\d\d:\d\d|\[\ *\d+\.\d{3,}\]
    |\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|TRACE|FATAL|FAILED|PASSED|FAIL|PASS)\b(?!\ *[=(,])
    |npm\ (?:ERR|WARN|warn|error|notice|http)|at\ \S+\ ?\(\S*[:)]|at\ \S+:\d|File\ ".+",\ line\ \d
    |\S+::\S+\ (?:PASSED|FAILED|SKIPPED|ERROR)|(?:\d{1,3}\.){3}\d{1,3}\ -\ |\{"(?:level|time|ts|timestamp)":)""",
    re.VERBOSE,
)
_FIRST, _LAST, _SHORTEST = 6, 14, 40


def with_ends_only(text: str) -> str:
    """The text with the middle of each long log left out. A stack frame may be followed by its line of code."""
    lines = text.split("\n")
    logged = [_LOGGED.match(line) is not None for line in lines]
    for index, line in enumerate(lines[1:], 1):
        logged[index] |= line.startswith("    ") and lines[index - 1].lstrip().startswith('File "')
    kept: list[str] = []
    for is_log, pairs in groupby(zip(logged, lines, strict=True), key=lambda pair: pair[0]):
        run = [line for _, line in pairs]
        if is_log and len(run) >= _SHORTEST:
            run[_FIRST:-_LAST] = [f"[… {len(run) - _FIRST - _LAST:,} lines of log …]"]
        kept += run
    return "\n".join(kept)
