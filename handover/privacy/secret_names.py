"""Find the secrets that a name announces, such as DB_PASSWORD, in code or in a sentence."""

import functools
import re
import string
from collections.abc import Iterator
from typing import NamedTuple

from handover.privacy.secret_values import (
    MASK,
    NAME_PART,
    SAMPLE,
    UUID,
    Span,
    end_of,
    has_generated_tail,
    is_mixed_random,
    is_placeholder,
    is_random,
    is_reference,
    is_unlikely_word,
    names_identifier,
    pattern,
    regex,
    words,
)

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_-"
_NAME_END = r"[A-Za-z0-9_-]{0,40}"
_KINDS = ("password", "token", "key")

# How far from its name a value may stand.
REACH = 60

_WORD = r"[A-Za-z0-9!#$%&*+/@^_~-][A-Za-z0-9!#$%&*+/@^_~?.|-]*={0,2}"
_LEADING_LINK = " is | as |[がを是]|作为"
_LEADING_VALUE = r"""(?x) (?<![!-~]) [`"']? ([!#-&*+/-9@-Z^_a-z-]{8,}) [`"']? \ ?
    (?: [ia]s\ (?:[\w-]{1,12}\ ){0,3} | [がを是作]\w{0,8}\ ? ) $"""

_SEPARATOR = r"""(?x)
    (?:\\{0,3}["'`])? (?:\]|\*\*)?
    (?: (?P<field>,?\s{1,40}(?:-\ )?"?value"?\ ?[:=]|</key>\s{0,40}<string>)
      | (?::\ ?&?[Ss]tr(?:ing)?|\ string)? [ \t]{0,40}
        (?P<sign>=>|[:?]=|={1,3}|:(?!:)|[：＝>,(]) (?:\*\*(?=\ ))?
      | [ \t] )
    (?P<gap>[ \t]{0,40}) (?:[bru@]?(?P<quote>\\{0,3}["'`])|(?P<bracket>[「“]))?"""
_BARE_VALUE = r"""(?:(?![&,;][\w.-]{1,40}=|</|\\[nr"])[!#-&(-_a-~])+"""
_CODE = r"[&*!@:]?[A-Za-z_][\w:]*(?:[(\[<]|(?:\??\.|->)[A-Za-z_])"
_CLOSING = {"「": "」", "“": "”"}
_ASSIGNING = ("=", ":", "=>", ":=", "?=", "：", "＝")


# MERGED: Find the names that announce a secret, such as DB_PASSWORD, and look for a value at each.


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


# MERGED: Find a secret that stands near its name in a sentence.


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


# MERGED: Find the value that code gives to a name, in any syntax, and judge it.


class _Assignment(NamedTuple):
    name: str
    kind: str
    separator: re.Match[str]
    # What closes the value, if it is quoted.
    quote: str
    # The start of the value as it stands, and without the punctuation after it.
    sample: str
    value: str
    # The characters around the name and the sample.
    before: str
    rest: str

    @property
    def sign(self) -> str | None:
        return self.separator["sign"]

    @property
    def assigns(self) -> bool:
        return self.sign in _ASSIGNING or bool(self.separator["field"])

    @property
    def is_element(self) -> bool:
        """As in <password>…</password>."""
        return self.rest.startswith("</") and self.before in "<:"

    @property
    def is_setting(self) -> bool:
        """As in `ENV TOKEN …` or `auth_token …`."""
        return self.sign is None and (self.name.isupper() or "_" in self.name)

    @property
    def is_code(self) -> bool:
        return not self.quote and bool(regex(_CODE).match(self.sample))


def assigned(text: str, start: int, end: int, kind: str) -> Span | None:
    """Return the value given to the name at `start:end` if it is a secret."""
    found = _read(text, start, end, kind)
    if found is None or not _is_secret(found) or _stands_for_another(found):
        return None
    first = found.separator.end()
    if len(found.sample) == SAMPLE:
        return first, end_of(_value_pattern(found.quote), text, first)
    return first, first + len(found.value)


def _value_pattern(quote: str) -> str:
    return f"(?:(?!{re.escape(quote)})(?:\\\\.|[^\\n]))+" if quote else _BARE_VALUE


def _closing_quote(separator: re.Match[str]) -> str:
    return separator["quote"] or _CLOSING.get(separator["bracket"], "")


def _read(text: str, start: int, end: int, kind: str) -> _Assignment | None:
    separator = regex(_SEPARATOR).match(text, end)
    if separator is None:
        return None
    quote = _closing_quote(separator)
    if not quote and separator["sign"] in (",", "("):
        return None
    first = separator.end()
    last = end_of(_value_pattern(quote), text, first, first + SAMPLE)
    sample = text[first:last]
    value = sample if quote else sample.rstrip(".,;:)]}>")
    before, rest = text[start - 1 : start], text[last : last + 4]
    return (
        _Assignment(text[start:end], kind, separator, quote, sample, value, before, rest) if value else None
    )


def _stands_for_another(found: _Assignment) -> bool:
    """A placeholder, a reference or an expression is not the secret itself."""
    if is_placeholder(found.sample) or is_placeholder(found.value) or is_reference(found.value, found.name):
        return True
    return found.is_code and not is_mixed_random(found.value.split("(")[0])


def _is_secret(found: _Assignment) -> bool:
    if found.kind in ("key", "mention"):
        return _is_key(found)
    if found.assigns:
        return _is_literal(found) or is_unlikely_word(found.value, found.kind)
    if found.sign == ">":
        return found.is_element
    return _is_argument(found)


def _is_key(found: _Assignment) -> bool:
    given = found.sign or found.separator["field"] or found.name.startswith("-")
    if not given or not is_unlikely_word(found.value, "key"):
        return False
    return found.kind == "key" or not regex(UUID).search(found.value)


def _is_argument(found: _Assignment) -> bool:
    """Judge a value that no sign assigns: `--password x`, `set("token", "x")`, `ENV TOKEN x`."""
    if found.sign is None and found.name.startswith("--"):
        return _is_option_value(found)
    if found.quote:
        return is_unlikely_word(found.value, found.kind)
    return found.is_setting and is_unlikely_word(found.value, "generated")


def _is_option_value(found: _Assignment) -> bool:
    if found.value.startswith("-"):
        return False
    return found.kind == "password" or is_unlikely_word(found.value, found.kind)


def _is_literal(found: _Assignment) -> bool:
    """Tell whether the syntax alone shows the value to be the secret, even if it is a plain word."""
    if found.quote:
        return _is_string(found)
    if found.sign == "=" and not found.separator["gap"]:
        return _is_shell_literal(found)
    return found.kind == "password" and found.sign == ":" and _is_word_to_line_end(found)


def _is_string(found: _Assignment) -> bool:
    # An unpaired quote is the end of a prompt, as in input("Password: ").
    paired = (len(found.sample) == SAMPLE or found.rest.startswith(found.quote)) and found.value[
        0
    ] not in " ),;"
    return paired and (found.kind == "password" or " " not in found.value)


def _is_shell_literal(found: _Assignment) -> bool:
    """NAME=word is a shell's literal, while name=word before "," or ")" passes a variable."""
    if found.kind == "password":
        return found.name.isupper() or found.sample == found.value
    return found.name.isupper() and not found.value.isdigit()


def _is_word_to_line_end(found: _Assignment) -> bool:
    ends_line = found.sample == found.value and found.rest[:1] in ("", "\n", "\r")
    return ends_line and found.value.isalpha() and found.value.islower()
