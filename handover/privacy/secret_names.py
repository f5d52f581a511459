"""Find the names that announce a secret, such as DB_PASSWORD, and look for a value at each."""

import functools
import string
from collections.abc import Iterator

from handover.privacy.secret_in_code import assigned
from handover.privacy.secret_in_prose import REACH, after_name, before_name
from handover.privacy.secret_values import (
    NAME_PART,
    Span,
    end_of,
    regex,
    words,
)

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_NAME_END = r"[A-Za-z0-9_-]{0,40}"
_KINDS = ("password", "token", "key")


def named_secrets(text: str, lowered: str, gates: set[str]) -> Iterator[Span]:
    for gate in gates & words("names", "gates"):
        yield from _named(text, lowered, gate)


def _named(text: str, lowered: str, gate: str) -> Iterator[Span]:
    """Find the values that follow a name holding `gate`, in code or in a sentence."""
    end = 0
    while (hit := lowered.find(gate, end)) >= 0:
        start, end, name = _name_around(text, hit, gate)
        kind = _kind(name)
        if kind is None or (kind == "key" and _follows_public_word(text, start)):
            continue
        if span := assigned(text, start, end, kind):
            yield span
            end = span[1]
        elif kind != "mention":
            # What follows the next such name is left to it, so that no stretch is read twice.
            last_start = lowered.find(gate, end, end + REACH)
            if last_start < 0:
                last_start = end + REACH
            yield from after_name(text, end, last_start, kind)
            yield from before_name(text, start, kind)


def _name_around(text: str, hit: int, gate: str) -> tuple[int, int, str]:
    """The start, end and deciding text of the name that has the gate at `hit`."""
    end = hit + len(gate.rstrip("="))
    if gate.isascii():
        head = text[max(0, hit - 40) : hit]
        start = hit - len(head) + len(head.rstrip(_NAME_CHARACTERS))
        end = end_of(_NAME_END, text, end)
        return start, end, text[start:end]
    if gate == "パス":
        whole = end_of("ワード|フレーズ|コード", text, end)
        if whole == end:  # Alone it usually means "path".
            return hit, end, ""
        return hit, whole, gate
    return hit, end, gate


def _follows_public_word(text: str, start: int) -> bool:
    before = text[max(0, start - 16) : start].lower()
    return before.endswith(" ") and not words("names", "public").isdisjoint(before.split()[-1:])


@functools.lru_cache(maxsize=1024)
def _kind(name: str) -> str | None:
    """Return "password", "token", "key", "mention" (such a word inside a longer name) or None."""
    parts = list(map(str.lower, regex(NAME_PART).findall(name))) or [name]
    while len(parts) > 1 and parts[-1] in words("names", "suffixes"):
        parts.pop()
    previous, last = ["", *parts][-2:]
    if last == "key" and previous in words("names", "secret_keys"):
        return "token"
    kind, public = _kind_of_word(last), words("names", "public")
    if kind is None:
        secret = words("names", "password") | words("names", "token") | {"key"}
        if last not in public and secret.intersection(parts):
            return "mention"
        return None
    is_surely_secret = name == "id_token" or (kind == "password" and len(last) > 4)
    if previous in public and not is_surely_secret:
        return None
    # The words "pass" and "pin" are everyday ones, and a session's id is usually an identifier.
    if parts in (["pass"], ["pin"]):
        return "token"
    if last in words("names", "common"):
        return "mention"
    return kind


def _kind_of_word(word: str) -> str | None:
    for kind in _KINDS:
        if word in words("names", kind) or word.endswith(_endings(kind)):
            return kind
    return None


@functools.cache
def _endings(kind: str) -> tuple[str, ...]:
    """The words that may be glued to another, as in PGPASSWORD."""
    return tuple(word for word in words("names", kind) if len(word) > 5 or word == "token")
