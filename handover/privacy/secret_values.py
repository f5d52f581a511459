"""What a secret looks like: the lists of config/redaction.toml, and judging a value by its looks."""

import functools
import itertools
import operator
import re
import string
import sys

from handover import config

MASK = "[redacted]"
PRIVATE = "[private]"

Span = tuple[int, int]

# A value is judged by this many characters, so that overlapping candidates cost linear time.
SAMPLE = 200
NAME_PART = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
_LONGEST_ACRONYM = 5

regex = functools.cache(re.compile)


@functools.cache
def words(table: str, key: str) -> frozenset[str]:
    return frozenset(config.load("redaction")[table][key].split())


@functools.cache
def pattern(table: str, key: str) -> re.Pattern[str]:
    return re.compile(config.load("redaction")[table][key])


def end_of(expression: str, text: str, position: int, limit: int = sys.maxsize) -> int:
    """Where a match that starts at `position` ends, or `position` if there is none."""
    match = regex(expression).match(text, position, limit)
    return match.end() if match else position


def is_placeholder(value: str) -> bool:
    return value.startswith((MASK[:-1], PRIVATE[:-1])) or bool(pattern("values", "placeholder").match(value))


def is_reference(value: str, name: str) -> bool:
    """Tell whether `value` is a type, a setting, a label, or says where the secret is kept."""
    lowered = value.lower()
    if lowered in words("values", "words") or lowered.startswith(("bearer ", "basic ", "token ")):
        return True
    return (_is_location(value) or _repeats_name(value, name)) and not is_mixed_random(value)


def _is_location(value: str) -> bool:
    if value.startswith(("/", "./", "../", "~/")) or "://" in value:
        return True
    return bool(regex(r"[A-Z]{2,}(?:_[A-Z]{2,})+").fullmatch(value))


def _repeats_name(value: str, name: str) -> bool:
    """A label or a variable does: "Enter your password", token=access_token."""
    if " " not in value and any(map(str.isdigit, value)):
        return False
    parts = regex(NAME_PART).findall(name) or [name]
    return parts[-1].lower() in regex(r"[a-z]+").findall(regex(r"(?=[A-Z][a-z])").sub(" ", value).lower())


def names_identifier(text: str) -> bool:
    """Tell whether `text` has a word such as "commit", after which random text is no secret."""
    public = words("prose", "public")
    if not public.isdisjoint(map(str.lower, regex(NAME_PART).findall(text))):
        return True
    return not text.isascii() and any(word in text for word in _unspaced_public_words())


@functools.cache
def _unspaced_public_words() -> list[str]:
    """Those of scripts that put no space around a word."""
    return [word for word in words("prose", "public") if not word.isascii()]


def is_unlikely_word(value: str, kind: str) -> bool:
    """Tell whether `value` differs enough from words and identifiers to be a secret of this kind."""
    if " " in value:
        return False
    if kind == "key":
        return len(value) >= 16 and (is_mixed_random(value) or has_generated_tail(value))
    if kind == "generated":
        return len(value) >= 8 and is_mixed_random(value)
    if kind == "password":
        return _is_password(value)
    return _is_token(value)


def _is_password(value: str) -> bool:
    if len(value) < 4:
        return False
    if value.isdigit() or regex(r"\d|\w[!@#$%^&*+]").search(value):
        return True
    if len(value) < 8:
        return False
    # Capitals in a row amid small letters are rare in identifiers and common in short random text.
    is_scrambled = bool(regex(r"[a-z][A-Z]{2,}[a-z]|[A-Z]{3}[a-z]+[A-Z]").search(value))
    return is_scrambled or is_random(value) or is_unpronounceable(value)


def is_unpronounceable(value: str) -> bool:
    """Tell generated letters from a word, and from an identifier that is made of words and acronyms."""
    if len(value) < 8 or not (value.isascii() and value.isalpha()):
        return False
    parts = regex(NAME_PART).findall(value)
    if len(parts) == 1 and not regex("(?i)[^aeiouy]{4}").search(value):
        return False
    flaws = 0
    for part in parts:
        if part.isupper() and 3 <= len(part) <= _LONGEST_ACRONYM:
            continue
        flaws += part.isupper() and len(part) > _LONGEST_ACRONYM
        flaws += sum(map(_rough_pairs().__contains__, map(operator.add, part, part[1:])))
        flaws += not regex("(?i)[aeiouy]").search(part)
    return flaws >= max(3, len(value) / 5)


def _is_token(value: str) -> bool:
    if len(value) < 6:
        return False
    if value.isdigit():
        return len(value) > 11
    return bool(regex(r"[A-Za-z]\d{3}|\d[A-Za-z]+\d").search(value)) or (len(value) >= 8 and is_random(value))


def has_generated_tail(token: str) -> bool:
    tail = token[4:]
    if regex("[0-9a-f]{24}|" + UUID).search(tail):
        return len(set(tail)) > 8
    if _rarer_case(tail) * 10 >= len(tail) * 3:
        return True
    return (tail != tail.lower() or max(map(len, re.split("[-_]", tail))) >= 16) and is_random(tail[-32:])


def is_mixed_random(value: str) -> bool:
    return _rarer_case(value) * 10 >= len(value) and is_random(value)


def _rarer_case(value: str) -> int:
    """The number of capitals or of small letters, whichever is less."""
    if value.islower():
        return 0
    return min(sum(map(str.isupper, value)), sum(map(str.islower, value)))


def is_random(value: str) -> bool:
    """Tell generated text from words by how often neighboring characters would not meet inside a word."""
    if regex(r"[0-9a-fA-F.]{16,}").fullmatch(value):
        return len(set(value)) > 5
    runs = regex(r"[A-Za-z0-9]+").findall(value)
    total = sum(map(len, runs)) - len(runs)
    rough = sum(map(_rough_pairs().__contains__, map(operator.add, value, value[1:])))
    return total >= 4 and rough >= 0.42 * total


@functools.cache
def _rough_pairs() -> frozenset[str]:
    """The pairs of letters and digits that are rare inside words and numbers."""
    every = map("".join, itertools.product(string.ascii_letters + string.digits, repeat=2))
    common = words("values", "pairs")
    digits = map("".join, itertools.product(string.digits, repeat=2))
    return frozenset(every).difference(common, map(str.upper, common), map(str.title, common), digits)
