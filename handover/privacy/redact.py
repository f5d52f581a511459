"""Remove secrets and private passages from text before it is stored.

A secret is found by its shape, by its vendor's prefix, or by the name in front of it. Every stored string
passes through here in a short-lived process, so each search waits behind a substring check, and is
imported and compiled on first use.
"""

import functools
import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from handover import config
from handover.privacy.secret_values import (
    MASK,
    PRIVATE,
    SAMPLE,
    Span,
    has_generated_tail,
    is_mixed_random,
    is_placeholder,
    is_random,
    is_unlikely_word,
    names_identifier,
    pattern,
    regex,
    words,
)

_MAX_PASSES = 8
_SHORT = 300

_QUOTES = ("``", '""', "''", "“”", "‘’", "「」")

_LONG_RUN = r"[A-Za-z0-9_+/-]{20,}={0,2}"
_RUN_CHARACTERS = (string.ascii_letters + string.digits + "_+/-").encode()
_OUTLINE = bytes(byte in _RUN_CHARACTERS for byte in range(256))
_RUN_START = b"\1" * 20


def redact(text: str) -> str:
    """Replace each secret in `text` by `[redacted]` and keep the words around it."""
    return _redact_short(text) if len(text) <= _SHORT else _redact(text)


@functools.lru_cache(maxsize=512)
def _redact_short(text: str) -> str:
    """A command comes by at its start and at its end, and a path at every edit."""
    return _redact(text)


def _redact(text: str) -> str:
    # A mask can bring a name and a value within reach of each other, so one pass is not always final.
    for _ in range(_MAX_PASSES):
        masked = _mask(text, _secrets(text))
        if masked == text:
            return text
        text = masked
    # Only crafted text never settles. Hiding it whole keeps the cost linear and the result stable.
    return MASK


@functools.cache
def _search() -> Callable[[str, str], list[Span]]:
    from handover.privacy.secret_names import named_secrets

    return lambda text, lowered: [
        *tokens(text),
        *shaped_secrets(text, lowered),
        *named_secrets(text, lowered),
    ]


def _secrets(text: str) -> list[Span]:
    lowered = text.lower()
    if len(lowered) != len(text):
        # The dotted capital I becomes two characters, which would shift every later position.
        lowered = text.replace("İ", "I").lower()
    return _search()(text, lowered)


def _mask(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


# MERGED: Find the passages that the user marked as private.


def strip_private(text: str) -> str:
    """Replace each `<private>` passage by `[private]`.

    An unclosed tag hides the rest of the text, unless it is only mentioned: in quotes, or as "a <private> tag".
    """
    if "<" not in text:
        return text
    pieces = []
    position = 0
    for start, end in _passages(text):
        pieces += [text[position:start], PRIVATE]
        position = end
    return "".join(pieces) + text[position:]


def _passages(text: str) -> Iterator[Span]:
    tags = regex(r"(?i)<(/?)private\s*>").finditer(text)
    # What looks like a mention opens a passage after all if a plain closing tag answers it.
    mention = None
    for tag in tags:
        if _is_mention(tag):
            mention = None if tag[1] else tag
            continue
        if not tag[1]:
            yield tag.start(), _end_of_passage(tags, len(text))
        elif mention:
            yield mention.start(), tag.end()
        mention = None


def _end_of_passage(tags: Iterator[re.Match[str]], end_of_text: int) -> int:
    """Take tags up to the one that closes the passage. Passages can nest."""
    depth = 1
    for tag in tags:
        depth += _change_of_depth(tag)
        if not depth:
            return tag.end()
    return end_of_text


def _change_of_depth(tag: re.Match[str]) -> int:
    if tag[1]:
        return -1
    return 0 if _is_mention(tag) else 1


def _is_mention(tag: re.Match[str]) -> bool:
    text, (start, end) = tag.string, tag.span()
    before = text[max(0, start - 2) : start]
    if before[-1:] + text[end : end + 1] in _QUOTES:
        return True
    follows_word = not tag[1] and before.rstrip(" ")[-1:].isalpha()
    return follows_word and pattern("private", "noun").match(text, end) is not None


# MERGED: Find the secrets that have a known shape, such as a private key or a password in a URL.


class _Shape(NamedTuple):
    gates: str
    pattern: str
    hint: str = ""
    kind: str = ""


@functools.cache
def _gated() -> dict[str, list[_Shape]]:
    shapes: dict[str, list[_Shape]] = {}
    for row in config.load("redaction")["shapes"].values():
        for gate in row["gates"].split():
            shapes.setdefault(gate, []).append(_Shape(**row))
    return shapes


def shaped_secrets(text: str, lowered: str) -> Iterator[Span]:
    for shape in _past_gates(lowered):
        if regex(shape.hint).search(lowered):
            yield from _matches(text, shape)


def _past_gates(lowered: str) -> set[_Shape]:
    return {shape for gate in filter(lowered.__contains__, _gated()) for shape in _gated()[gate]}


def _matches(text: str, shape: _Shape) -> Iterator[Span]:
    for start, found in map(_last_group, regex(shape.pattern).finditer(text)):
        if found and _is_secret(found[:SAMPLE], shape.kind):
            yield start, start + len(found)


def _last_group(match: re.Match[str]) -> tuple[int, str]:
    if match.lastindex is None:
        return match.start(), ""
    return match.start(match.lastindex), match[match.lastindex].rstrip()


def _is_secret(value: str, kind: str) -> bool:
    return not is_placeholder(value) and (not kind or is_unlikely_word(value, kind))


# MERGED: Find the secrets that need no name: a vendor's prefix, or a long random word that stands alone.


def tokens(text: str) -> Iterator[Span]:
    for run in _long_runs(text):
        if _is_unlabeled_secret(text, run):
            yield run.span()
        else:
            yield from _prefixed(text, run)


def _long_runs(text: str) -> Iterator[re.Match[str]]:
    """Searching an outline with one byte for each character is several times faster than the pattern alone."""
    outline = text.encode("ascii", "replace").translate(_OUTLINE)
    start = outline.find(_RUN_START)
    while start >= 0 and (run := regex(_LONG_RUN).match(text, start)):
        yield run
        start = outline.find(_RUN_START, run.end())


@functools.cache
def _prefixes() -> tuple[str, ...]:
    return tuple(words("tokens", "prefixes"))


def _prefixed(text: str, run: re.Match[str]) -> Iterator[Span]:
    for part in regex(r"(?a)(?<![\w-])[\w-]{20,}").finditer(text, *run.span()):
        if part[0].startswith(_prefixes()) and has_generated_tail(part[0][:SAMPLE]):
            # A token with a base64 body goes on past a slash, but a path goes on after the token.
            whole = is_random(text[part.end() : min(run.end(), part.end() + SAMPLE)])
            yield part.start(), run.end() if whole else part.end()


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
