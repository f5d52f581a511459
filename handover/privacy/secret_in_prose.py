"""Find a secret that stands near its name in a sentence."""

from collections.abc import Iterator
from typing import NamedTuple

from handover.privacy.secret_values import (
    MASK,
    SAMPLE,
    UUID,
    Span,
    end_of,
    has_generated_tail,
    is_mixed_random,
    is_placeholder,
    is_random,
    is_unlikely_word,
    is_unpronounceable,
    names_identifier,
    pattern,
    regex,
    words,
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
    if leading and is_mixed_random(leading[1]) and (kind == "password" or len(leading[1]) >= 16):
        yield leading.span(1)


def after_name(text: str, end: int, last_start: int, kind: str) -> Iterator[Span]:
    """Find a value that stands a few words from its name: "the token for staging is …"."""
    limit = end + REACH + SAMPLE
    for match in regex(_WORD).finditer(text, end, limit):
        if match.start() > last_start:
            return
        value = match[0].rstrip(".?")
        is_plain_word = value.isalpha() and value.islower() and len(value) < 16
        if len(value) < 4 or (is_plain_word and not (kind == "password" and is_unpronounceable(value))):
            continue
        between = text[end : match.start()]
        if MASK in between or "\n" in between.rstrip("\n `"):
            return
        if not between or _belongs_to_another(between) or is_placeholder(value):
            continue
        if between == "(" and "." in value:  # A call, as in check_token(request.headers).
            return
        if _is_announced_secret(value, _gap(between), kind) and not names_identifier(between):
            if match.end() == limit:
                yield match.start(), end_of(_WORD, text, match.start())
            else:
                yield match.start(), match.start() + len(value)
            return


def _belongs_to_another(between: str) -> bool:
    """Glued to a sign far from the name, the word is the value of something else."""
    return between.endswith((":", "=", "[", "\\")) and len(between) > 8


def _gap(between: str) -> _Gap:
    found = between.lower().strip(" \n`\"'「“*(").split()
    linked = not found or _is_link(found[-1])
    longest = 16 if between.isascii() else 6
    short = len(found) <= 2 and len(between) <= longest
    return _Gap(found, linked, linked and short)


def _is_link(word: str) -> bool:
    # In Japanese, Chinese and Korean, a particle does the linking.
    is_particle = word[-1].isalpha() and not word[-1].isascii()
    return word in words("prose", "links") or word[-1] in ":=>-：→" or is_particle


def _is_announced_secret(value: str, gap: _Gap, kind: str) -> bool:
    """Judge a word by its looks and by what stands between it and a name of this kind."""
    if regex(UUID).search(value):
        return gap.adjacent and (kind == "token" or gap.words == ["is"]) and len(value) == 36
    if regex(r"[0-9a-fA-F]{16,}").fullmatch(value):
        return gap.linked and is_random(value)
    if regex(r"/|\.[a-z]{1,5}$").search(value):
        # It looks like a path.
        return len(value) >= 20 and is_mixed_random(value) and is_mixed_random(value[:20])
    if kind == "password":
        return _is_password(value, gap)
    return _is_generated(value, gap, kind)


def _is_password(value: str, gap: _Gap) -> bool:
    is_stated = bool(gap.words) and gap.linked and (gap.adjacent or gap.words[-1] == "is")
    if is_stated and "-" not in value and len(value) > 5:
        return is_unlikely_word(value, "password") and not pattern("values", "algorithm").match(value)
    if is_unlikely_word(value, "generated"):
        return True
    bare = value.rstrip("!#$*")
    if not gap.words and len(bare) > 6 and bare.isalnum() and not bare.isdigit():
        return is_unlikely_word(value, "password")
    return _is_generated(value, gap, "password")


def _is_generated(value: str, gap: _Gap, kind: str) -> bool:
    shortest = 12 if gap.linked and kind == "token" else 16
    if len(value) < shortest:
        return False
    return is_mixed_random(value) or (gap.linked and has_generated_tail(value))
