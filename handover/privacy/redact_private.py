"""Find the passages that the user marked as private."""

import re
from collections.abc import Iterator

from handover.privacy.redact_data import PRIVATE, Span, pattern, regex

_QUOTES = ("``", '""', "''", "“”", "‘’", "「」")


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
