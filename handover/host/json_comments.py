"""The `//` and `/* */` comments that some clients accept in their JSON settings."""

import re
from collections import Counter

from handover.text import lazy_regex

_COMMENT = r"//(?:[^\r\n]|\r(?!\n))*+|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_OR_COMMENT = lazy_regex(rf'"(?:[^"\\]|\\.)*+"?|({_COMMENT})')


def comments(text: str) -> list[str]:
    return list(filter(None, _STRING_OR_COMMENT.findall(text)))


def blanked(text: str) -> str:
    """With spaces in place of the comments, so that every position and line number still holds."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(".", " ", found[1]) if found[1] else found[0], text)


def split(gap: str) -> tuple[str, str]:
    """What stands between two tokens, up to the end of its last comment, and the space after that."""
    end = max((found.end() for found in _STRING_OR_COMMENT.finditer(gap)), default=0)
    return gap[:end], gap[end:]


def spacing(gap: str, newline: str) -> str:
    """The space that sets a token as `gap` does, without its comments."""
    if not comments(gap):
        return gap
    return newline + indent(gap) if "\n" in gap else " "


def indent(gap: str) -> str:
    line = gap.rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def joined(remarks: str, rest: str, newline: str) -> str:
    """`rest` must not become part of a comment that runs to its line's end."""
    is_open = any(last.startswith("//") for last in comments(remarks)[-1:])
    return remarks + newline + rest if is_open and not rest.startswith(("\n", "\r\n")) else remarks + rest


def keeping(old: str, new: str, newline: str) -> str:
    """`new`, with the comments of `old` that it lacks: inside its first bracket, or else before it."""
    lost = Counter(comments(old)) - Counter(comments(new))
    opening = re.match(r"\ufeff?\s*[\[{]", blanked(new))
    at = opening.end() if opening else 0
    return new[:at] + joined(listed(list(lost.elements()), newline), new[at:], newline)


def listed(remarks: list[str], newline: str) -> str:
    return "".join(newline + remark for remark in remarks)
