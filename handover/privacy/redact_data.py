"""What the parts of redaction share: the marks, the limits, and the lists of config/redaction.toml."""

import functools
import re

from handover import config

MASK = "[redacted]"
PRIVATE = "[private]"

Span = tuple[int, int]

# A value is judged by this many characters, so that overlapping candidates cost linear time.
SAMPLE = 200
NAME_PART = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

regex = functools.cache(re.compile)


@functools.cache
def words(table: str, key: str) -> frozenset[str]:
    return frozenset(config.load("redaction")[table][key].split())


@functools.cache
def pattern(table: str, key: str) -> re.Pattern[str]:
    return re.compile(config.load("redaction")[table][key])


def end_of(expression: str, text: str, position: int, limit: int | None = None) -> int:
    """Where a match that starts at `position` ends, or `position` if there is none."""
    match = regex(expression).match(text, position, len(text) if limit is None else limit)
    return match.end() if match else position
