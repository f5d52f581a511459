"""Find the value that code gives to a secret's name, in any syntax, and judge it."""

import re
from typing import NamedTuple

from handover.privacy.secret_values import (
    SAMPLE,
    UUID,
    Span,
    end_of,
    is_mixed_random,
    is_placeholder,
    is_reference,
    is_unlikely_word,
    regex,
)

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
    if not quote:
        return _BARE_VALUE
    return f"(?:(?!{re.escape(quote)})(?:\\\\.|[^\\n]))+"


def _read(text: str, start: int, end: int, kind: str) -> _Assignment | None:
    separator = regex(_SEPARATOR).match(text, end)
    if separator is None:
        return None
    quote = separator["quote"] or _CLOSING.get(separator["bracket"], "")
    if not quote and separator["sign"] in (",", "("):
        return None
    first = separator.end()
    last = end_of(_value_pattern(quote), text, first, first + SAMPLE)
    sample = text[first:last]
    value = sample if quote else sample.rstrip(".,;:)]}>")
    if not value:
        return None
    before, rest = text[start - 1 : start], text[last : last + 4]
    return _Assignment(text[start:end], kind, separator, quote, sample, value, before, rest)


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
        if found.value.startswith("-"):
            return False
        return found.kind == "password" or is_unlikely_word(found.value, found.kind)
    if found.quote:
        return is_unlikely_word(found.value, found.kind)
    return found.is_setting and is_unlikely_word(found.value, "generated")


def _is_literal(found: _Assignment) -> bool:
    """Tell whether the syntax alone shows the value to be the secret, even if it is a plain word."""
    is_password, is_whole = found.kind == "password", found.sample == found.value
    if found.quote:
        # An unpaired quote is the end of a prompt, as in input("Password: ").
        is_closed = len(found.sample) == SAMPLE or found.rest.startswith(found.quote)
        is_paired = is_closed and found.value[0] not in " ),;"
        return is_paired and (is_password or " " not in found.value)
    if found.sign == "=" and not found.separator["gap"]:
        # NAME=word is a shell's literal, while name=word before "," or ")" passes a variable.
        if is_password:
            return found.name.isupper() or is_whole
        return found.name.isupper() and not found.value.isdigit()
    ends_line = is_whole and found.rest[:1] in ("", "\n", "\r")
    return is_password and found.sign == ":" and ends_line and found.value.isalpha() and found.value.islower()
