"""Find the secrets that need no name: by a known shape, by a vendor's prefix, or as a long random word."""

import functools
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from handover import config
from handover.privacy.secret_values import (
    SAMPLE,
    Span,
    has_generated_tail,
    is_mixed_random,
    is_placeholder,
    is_random,
    is_unlikely_word,
    names_identifier,
    regex,
    words,
)

_LONG_RUN = r"[A-Za-z0-9_+/-]{20,}={0,2}"
_RUN_CHARACTERS = (string.ascii_letters + string.digits + "_+/-").encode()
_OUTLINE = bytes(byte in _RUN_CHARACTERS for byte in range(256))
_RUN_START = b"\1" * 20


class _Shape(NamedTuple):
    """One of the tables `shapes` in config/redaction.toml, which explains the fields."""

    gates: str
    pattern: str
    hint: str = ""
    kind: str = ""
    starts_at_gate: bool = False


def shaped_secrets(text: str, lowered: str, gates: set[str]) -> Iterator[Span]:
    """Such as a private key, or the password in a URL."""
    by_gate = shapes_by_gate()
    for shape in {shape for gate in gates for shape in by_gate.get(gate, ())}:
        for match in _matches(shape, text, lowered):
            if match.lastindex is None:
                continue
            start, value = match.start(match.lastindex), match[match.lastindex].rstrip()
            if not value or is_placeholder(value[:SAMPLE]):
                continue
            if not shape.kind or is_unlikely_word(value[:SAMPLE], shape.kind):
                yield start, start + len(value)


def _matches(shape: _Shape, text: str, lowered: str) -> Iterator[re.Match[str]]:
    if shape.starts_at_gate:
        for gate in shape.gates.split():
            start = -1
            while (start := lowered.find(gate, start + 1)) >= 0:
                if match := regex(shape.pattern).match(text, start):
                    yield match
    elif regex(shape.hint).search(lowered):
        yield from regex(shape.pattern).finditer(text)


@functools.cache
def shapes_by_gate() -> dict[str, list[_Shape]]:
    shapes: dict[str, list[_Shape]] = {}
    for row in config.load("redaction")["shapes"].values():
        for gate in row["gates"].split():
            shapes.setdefault(gate, []).append(_Shape(**row))
    return shapes


def tokens(text: str) -> Iterator[Span]:
    """Those with a vendor's prefix, and long random words that stand alone."""
    # Searching an outline with one byte for each character is several times faster than the pattern alone.
    outline = text.encode("ascii", "replace").translate(_OUTLINE)
    start = outline.find(_RUN_START)
    while start >= 0 and (run := regex(_LONG_RUN).match(text, start)):
        if _is_unlabeled_secret(text, run):
            yield run.span()
        else:
            yield from _prefixed(text, run)
        start = outline.find(_RUN_START, run.end())


def _is_unlabeled_secret(text: str, run: re.Match[str]) -> bool:
    word = run[0]
    if not 32 <= len(word) <= SAMPLE or word.startswith("/") or not is_mixed_random(word[-40:]):
        return False
    return not _is_identifier(text, run) and ("/" not in word or is_mixed_random(word[:20]))


def _is_identifier(text: str, run: re.Match[str]) -> bool:
    before = text[max(0, run.start() - 24) : run.start()]
    in_file_name = regex(r"\.[a-z]{1,5}\b").match(text, run.end())
    if in_file_name or before.endswith((".", ":", ",", "%", "\\")):
        return True
    return re.split("[-_]", run[0])[0] in words("tokens", "public") or names_identifier(before)


def _prefixed(text: str, run: re.Match[str]) -> Iterator[Span]:
    for part in regex(r"(?a)(?<![\w-])[\w-]{20,}").finditer(text, *run.span()):
        if not (part[0].startswith(_prefixes()) and has_generated_tail(part[0][:SAMPLE])):
            continue
        # A token with a base64 body goes on past a slash, but a path goes on after the token.
        if is_random(text[part.end() : min(run.end(), part.end() + SAMPLE)]):
            yield part.start(), run.end()
        else:
            yield part.span()


@functools.cache
def _prefixes() -> tuple[str, ...]:
    return tuple(words("tokens", "prefixes"))
