"""Find the names that announce a secret, such as DB_PASSWORD, and look for a value at each."""

import functools
import string
from collections.abc import Iterator

from handover.privacy.redact_assignments import assigned
from handover.privacy.redact_data import NAME_PART, Span, end_of, regex, words
from handover.privacy.redact_sentences import REACH, after_name, before_name

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_NAME_END = r"[A-Za-z0-9_-]{0,40}"
_KINDS = ("password", "token", "key")


def named_secrets(text: str, lowered: str) -> Iterator[Span]:
    for gate in filter(lowered.__contains__, words("names", "gates")):
        yield from _named(text, lowered, gate)


def _named(text: str, lowered: str, gate: str) -> Iterator[Span]:
    """Find the values that follow a name holding `gate`, in code or in a sentence."""
    position = 0
    while (hit := lowered.find(gate, position)) >= 0:
        start, position, kind = _name_at(text, hit, gate)
        if kind is None:
            continue
        if span := assigned(text, start, position, kind):
            yield span
            position = span[1]
        elif kind != "mention":
            yield from after_name(text, position, _reach(lowered, gate, position), kind)
            yield from before_name(text, start, kind)


def _reach(lowered: str, gate: str, end: int) -> int:
    """What follows the next such name is left to it, so that no stretch is read twice."""
    following = lowered.find(gate, end, end + REACH)
    return following if following >= 0 else end + REACH


def _name_at(text: str, hit: int, gate: str) -> tuple[int, int, str | None]:
    """The start, end and kind of the name around a gate."""
    start, end, name = _extent(text, hit, gate)
    kind = _kind(name)
    return start, end, None if kind == "key" and _follows_public_word(text, start) else kind


def _extent(text: str, hit: int, gate: str) -> tuple[int, int, str]:
    end = hit + len(gate.rstrip("="))
    if gate.isascii():
        head = text[max(0, hit - 40) : hit]
        start, end = hit - len(head) + len(head.rstrip(_NAME_CHARACTERS)), end_of(_NAME_END, text, end)
        return start, end, text[start:end]
    if gate == "パス":  # Alone it usually means "path".
        whole = end_of("ワード|フレーズ|コード", text, end)
        return hit, whole, gate if whole > end else ""
    return hit, end, gate


def _follows_public_word(text: str, start: int) -> bool:
    before = text[max(0, start - 16) : start].lower()
    return before.endswith(" ") and not words("names", "public").isdisjoint(before.split()[-1:])


@functools.lru_cache(maxsize=1024)
def _kind(name: str) -> str | None:
    """Return "password", "token", "key", "mention" (such a word inside a longer name) or None."""
    parts = _parts(name)
    previous, last = ["", *parts][-2:]
    if _is_secret_key(previous, last):
        return "token"
    kind = _kind_of_word(last)
    if kind is None:
        return _mention(parts)
    if _is_public(previous, last, kind) and name != "id_token":
        return None
    return _weakened(kind, parts)


def _is_secret_key(previous: str, last: str) -> bool:
    return last == "key" and previous in words("names", "secret_keys")


def _parts(name: str) -> list[str]:
    parts = list(map(str.lower, regex(NAME_PART).findall(name))) or [name]
    while len(parts) > 1 and parts[-1] in words("names", "suffixes"):
        parts.pop()
    return parts


def _kind_of_word(word: str) -> str | None:
    for kind in _KINDS:
        if word in words("names", kind) or word.endswith(_endings(kind)):
            return kind
    return None


@functools.cache
def _endings(kind: str) -> tuple[str, ...]:
    """The words that may be glued to another, as in PGPASSWORD."""
    return tuple(word for word in words("names", kind) if len(word) > 5 or word == "token")


def _is_public(previous: str, last: str, kind: str) -> bool:
    return previous in words("names", "public") and not (kind == "password" and len(last) > 4)


def _weakened(kind: str, parts: list[str]) -> str:
    """The words "pass" and "pin" are everyday ones, and a session's id is usually an identifier."""
    if parts in (["pass"], ["pin"]):
        return "token"
    return "mention" if parts[-1] in words("names", "common") else kind


def _mention(parts: list[str]) -> str | None:
    secret = words("names", "password") | words("names", "token") | {"key"}
    return "mention" if parts[-1] not in words("names", "public") and secret.intersection(parts) else None
