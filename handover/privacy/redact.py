"""Where a secret is masked: each one in a text becomes `[redacted]`, and each private passage `[private]`.

A secret is found by its shape or its vendor's prefix (`secret_shapes`), or by the name in front of it
(`secret_names`). Every stored string passes through here in a short-lived process, so each search waits
behind a *gate*, a substring that the text must have, and is compiled on first use.
"""

import functools
import re
from collections.abc import Iterator

import ahocorasick

from handover.privacy.secret_names import named_secrets
from handover.privacy.secret_shapes import shaped_secrets, shapes_by_gate, tokens
from handover.privacy.secret_values import MASK, PRIVATE, Span, pattern, regex, words

_MAX_PASSES = 8
# As much as is kept of a command.
_SHORT = 4000
_QUOTES = ("``", '""', "''", "“”", "‘’", "「」")


def redact(text: str) -> str:
    """Replace each secret in `text` by `[redacted]` and keep the words around it."""
    return _redact_short(text) if len(text) <= _SHORT else _redact(text)


@functools.lru_cache(maxsize=256)
def _redact_short(text: str) -> str:
    """A command comes by at its start and at its end, and a path at every edit."""
    return _redact(text)


def _redact(text: str) -> str:
    # A mask can bring a name and a value within reach of each other, so one pass is not always final.
    for _ in range(_MAX_PASSES):
        spans = _secrets(text)
        if not spans or (masked := _mask(text, spans)) == text:
            return text
        text = masked
    # Only crafted text never settles. Hiding it whole keeps the cost linear and the result stable.
    return MASK


def _secrets(text: str) -> list[Span]:
    lowered = text.lower()
    if len(lowered) != len(text):
        # The dotted capital I becomes two characters, which would shift every later position.
        lowered = text.replace("İ", "I").lower()
    gates = {gate for _, gate in _gate_finder().iter(lowered)}
    if not gates:
        return list(tokens(text))
    return [*tokens(text), *shaped_secrets(text, lowered, gates), *named_secrets(text, lowered, gates)]


@functools.cache
def _gate_finder() -> ahocorasick.Automaton:
    finder = ahocorasick.Automaton()
    for gate in (*shapes_by_gate(), *words("names", "gates")):
        finder.add_word(gate, gate)
    finder.make_automaton()
    return finder


def _mask(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not pieces:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join(pieces) + text[position:]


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
        closes = bool(tag[1])
        if _is_mention(tag):
            mention = None if closes else tag
            continue
        if not closes:
            yield tag.start(), _end_of_passage(tags, len(text))
        elif mention:
            yield mention.start(), tag.end()
        mention = None


def _end_of_passage(tags: Iterator[re.Match[str]], end_of_text: int) -> int:
    """Take tags up to the one that closes the passage. Passages can nest."""
    depth = 1
    for tag in tags:
        if tag[1]:
            depth -= 1
        elif not _is_mention(tag):
            depth += 1
        if not depth:
            return tag.end()
    return end_of_text


def _is_mention(tag: re.Match[str]) -> bool:
    text, (start, end) = tag.string, tag.span()
    before = text[max(0, start - 2) : start]
    if before[-1:] + text[end : end + 1] in _QUOTES:
        return True
    follows_word = not tag[1] and before.rstrip(" ")[-1:].isalpha()
    return follows_word and pattern("private", "noun").match(text, end) is not None
