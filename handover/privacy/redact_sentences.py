"""Find a secret that stands near its name in a sentence."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from handover.privacy.redact_data import MASK, SAMPLE, UUID, Span, end_of, pattern, regex, words
from handover.privacy.redact_values import (
    has_generated_tail,
    is_mixed_random,
    is_placeholder,
    is_random,
    is_unlikely_word,
    names_identifier,
)

# How far from its name a value may stand.
REACH = 60

_WORD = r"[A-Za-z0-9!#$%&*+/@^_~-][A-Za-z0-9!#$%&*+/@^_~?.|-]*={0,2}"
_LEADING_LINK = " is | as |[がを是]|作为"
_LEADING_VALUE = r"""(?x) (?<![!-~]) [`"']? ([!#-&*+/-9@-Z^_a-z-]{8,}) [`"']? \ ?
    (?: [ia]s\ (?:[\w-]{1,12}\ ){0,3} | [がを是作]\w{0,8}\ ? ) $"""


class _Gap(NamedTuple):
    """The words between a name and a value."""

    words: list[str]
    # They announce a value, as "is" does.
    linked: bool
    # They do, and are few.
    adjacent: bool


def before_name(text: str, start: int, kind: str) -> Iterator[Span]:
    """Find a value that its name follows: "… is the staging password"."""
    if not regex(_LEADING_LINK).search(text, max(0, start - 30), start):
        return
    leading = regex(_LEADING_VALUE).search(text, max(0, start - SAMPLE), start)
    if leading and _is_leading_secret(leading[1], kind):
        yield leading.span(1)


def _is_leading_secret(value: str, kind: str) -> bool:
    return is_mixed_random(value) and (kind == "password" or len(value) >= 16)


def after_name(text: str, end: int, last_start: int, kind: str) -> Iterator[Span]:
    """Find a value that stands a few words from its name: "the token for staging is …"."""
    for match, value, between in _words_after(text, end, last_start):
        if not _is_candidate(value, between):
            continue
        if _is_call(value, between):
            return
        if _is_announced_secret(value, _gap(between), kind) and not names_identifier(between):
            yield match.start(), _end_of_value(match, value, end + REACH + SAMPLE)
            return


def _words_after(text: str, end: int, last_start: int) -> Iterator[tuple[re.Match[str], str, str]]:
    """Each word within reach that is not short or plain, with the text that leads to it."""
    for match in regex(_WORD).finditer(text, end, end + REACH + SAMPLE):
        if match.start() > last_start:
            return
        value = match[0].rstrip(".?")
        if len(value) < 4 or _is_plain_word(value):
            continue
        between = text[end : match.start()]
        if MASK in between or "\n" in between.rstrip("\n `"):
            return
        yield match, value, between


def _end_of_value(match: re.Match[str], value: str, limit: int) -> int:
    return end_of(_WORD, match.string, match.start()) if match.end() == limit else match.start() + len(value)


def _is_candidate(value: str, between: str) -> bool:
    return bool(between) and not _belongs_to_another(between) and not is_placeholder(value)


def _belongs_to_another(between: str) -> bool:
    """Glued to a sign far from the name, the word is the value of something else."""
    return between.endswith((":", "=", "[", "\\")) and len(between) > 8


def _is_call(value: str, between: str) -> bool:
    """As in check_token(request.headers)."""
    return between == "(" and "." in value


def _is_plain_word(value: str) -> bool:
    return value.isalpha() and value.islower() and len(value) < 16


def _gap(between: str) -> _Gap:
    found = between.lower().strip(" \n`\"'「“*(").split()
    linked = not found or _is_link(found[-1])
    short = len(found) <= 2 and len(between) <= (16 if between.isascii() else 6)
    return _Gap(found, linked, linked and short)


def _is_link(word: str) -> bool:
    # In Japanese, Chinese and Korean, a particle does the linking.
    is_particle = word[-1].isalpha() and not word[-1].isascii()
    return word in words("prose", "links") or word[-1] in ":=>-：→" or is_particle


def _is_announced_secret(value: str, gap: _Gap, kind: str) -> bool:
    """Judge a word by its looks and by what stands between it and a name of this kind."""
    if regex(UUID).search(value):
        return _is_secret_uuid(value, gap, kind)
    if regex(r"[0-9a-fA-F]{16,}").fullmatch(value):
        return gap.linked and is_random(value)
    if regex(r"/|\.[a-z]{1,5}$").search(value):
        return _is_random_despite_path(value)
    return _is_password(value, gap) if kind == "password" else _is_generated(value, gap, kind)


def _is_secret_uuid(value: str, gap: _Gap, kind: str) -> bool:
    return gap.adjacent and (kind == "token" or gap.words == ["is"]) and len(value) == 36


def _is_random_despite_path(value: str) -> bool:
    return len(value) >= 20 and is_mixed_random(value) and is_mixed_random(value[:20])


def _is_password(value: str, gap: _Gap) -> bool:
    if _states_password(value, gap):
        return is_unlikely_word(value, "password") and not pattern("values", "algorithm").match(value)
    if is_unlikely_word(value, "generated"):
        return True
    if not gap.words and _is_long_alphanumeric(value.rstrip("!#$*")):
        return is_unlikely_word(value, "password")
    return _is_generated(value, gap, "password")


def _states_password(value: str, gap: _Gap) -> bool:
    stated = bool(gap.words) and gap.linked and (gap.adjacent or gap.words[-1] == "is")
    return stated and "-" not in value and len(value) > 5


def _is_long_alphanumeric(value: str) -> bool:
    return len(value) > 6 and value.isalnum() and not value.isdigit()


def _is_generated(value: str, gap: _Gap, kind: str) -> bool:
    if len(value) < (12 if gap.linked and kind == "token" else 16):
        return False
    return is_mixed_random(value) or (gap.linked and has_generated_tail(value))
