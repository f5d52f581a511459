"""Changing a JSON text so that all that did not change keeps its bytes.

No comment is lost: some clients accept `//` and `/* */` in their settings.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from handover.text import lazy_regex

_SPACE = re.compile(r"[ \t\r\n]*")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_BEFORE_THE_VALUE = re.compile(r"\ufeff?[ \t\r\n]*")
_DECODER = json.JSONDecoder()

_COMMENT = r"//(?:[^\r\n]|\r(?!\n))*+|/\*(?s:.*?)(?:\*/|\Z)"
_STRING_OR_COMMENT = lazy_regex(rf'"(?:[^"\\]|\\.)*+"?|({_COMMENT})')


class _Member(Struct, frozen=True):
    """One entry of an object or an array, with the space and comments around it. `head` is its key and colon."""

    lead: str
    key: str
    head: str
    value: str
    trail: str = ""

    def __str__(self) -> str:
        return self.lead + self.head + self.value + self.trail


def _past(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


def _loaded(text: str) -> Any:
    return json.loads(blanked(text))


def _member_at(text: str, plain: str, start: int) -> _Member:
    """`plain` is the text with its comments blanked."""
    key, head = "", _past(_SPACE, plain, start)
    value = head
    if text.startswith("{"):
        key, colon = _DECODER.raw_decode(plain, head)
        value = _past(_COLON, plain, colon)
    end = _DECODER.raw_decode(plain, value)[1]
    trail = text[end : _past(_SPACE, plain, end)]
    return _Member(text[start:head], key, text[head:value], text[value:end], trail)


def _members(text: str) -> tuple[list[_Member], str]:
    """The entries of a container that has some, and the space before its closing bracket."""
    found, start, plain = [], 1, blanked(text)
    while start < len(text):
        found.append(_member_at(text, plain, start))
        start += len(str(found[-1])) + 1
    return [*found[:-1], replace(found[-1], trail="")], found[-1].trail


def _paired_by_likeness(members: list[_Member], values: list[Any]) -> Iterator[_Member | None]:
    """For each value of an array, the entry that it came from."""
    old, new = [json.dumps(_loaded(member.value)) for member in members], list(map(json.dumps, values))
    for _, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for text in new[first:last]:
            likeness = [SequenceMatcher(None, other, text).ratio() for other in old[start:end]]
            if not likeness:
                yield None
                continue
            start += likeness.index(max(likeness)) + 1
            yield members[start - 1]


class Layout(Struct):
    """A JSON text, and how to write other values in its manner."""

    text: str
    # How the empty values were written that were filled since, by path: emptied again, they look as they did.
    blanks: dict[str, str] = {}

    def holding(self, value: Any) -> str:
        plain = blanked(self.text)
        before = self.text[: _past(_BEFORE_THE_VALUE, plain, 0)]
        body = self.text[len(before) : len(plain.rstrip())]
        if not value and "" in self.blanks:
            return self._keeping(self.text, self.blanks.pop(""))
        if not body or not _loaded(body):
            self.blanks[""] = self.text
            return self._keeping(self.text, before + self._fresh(value, self._newline) + self._newline)
        margin = self._newline if "\n" in body else ""
        return before + self._changed(body, value, "", margin) + self.text[len(before) + len(body) :]

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def _keeping(self, old: str, new: str) -> str:
        return keeping(old, new, self._newline)

    def _joined(self, remarks: str, gap: str) -> str:
        return joined(remarks, gap, self._newline)

    def _fresh(self, value: Any, margin: str) -> str:
        """`margin` is the line end and indent before the value's entry, or nothing if it shares its line."""
        escaped = self.text.isascii() and "\\u" in self.text
        if not margin:
            return json.dumps(value, ensure_ascii=escaped)
        indent = re.search(r'^([ \t]+)"', self.text, re.MULTILINE)
        step = indent[1] if indent else "  "
        return json.dumps(value, ensure_ascii=escaped, indent=step).replace("\n", margin)

    def _changed(self, text: str, value: Any, path: str, margin: str) -> str:
        old = _loaded(text)
        if old == value:
            return text
        if not value and path in self.blanks:
            return self._keeping(text, self.blanks.pop(path))
        if not old:
            self.blanks[path] = text
        elif value and type(old) is type(value) and isinstance(value, dict | list):
            return self._container(text, value, path)
        return self._keeping(text, self._fresh(value, margin))

    def _container(self, text: str, value: dict[str, Any] | list[Any], path: str) -> str:
        members, closing = _members(text)
        first_lead, next_lead = (spacing(members[at].lead, self._newline) for at in (0, -1))
        paired = _paired(members, value)
        written = [
            self._entry(member or _new_member(key, next_lead or " "), inner, f"{path}/{key or ''}")
            for member, key, inner in paired
        ]
        _fit_ends(written, first_lead)
        closing = self._move_comments(members, [member for member, _, _ in paired], written, closing)
        return text[0] + ",".join(map(str, written)) + closing + text[-1]

    def _move_comments(
        self, members: list[_Member], origins: list[_Member | None], written: list[_Member], closing: str
    ) -> str:
        """Those of a removed entry go to the next one, and those at the end stay before what is appended.

        Returns what is left to stand before the closing bracket.
        """
        positions = {id(member): at for at, member in enumerate(origins) if member}
        carried, after = "", 0
        for member in members:
            if id(member) in positions:
                after = positions[id(member)] + 1
                self._put_before(written, after - 1, carried)
                carried = ""
            else:
                carried = self._with_comments_of(member, carried)
        closing = self._joined(carried, closing)
        if after == len(written):
            return closing
        remarks, space = split(closing)
        self._put_before(written, after, remarks)
        return space

    def _put_before(self, written: list[_Member], at: int, remarks: str) -> None:
        written[at] = replace(written[at], lead=self._joined(remarks, written[at].lead))

    def _with_comments_of(self, member: _Member, remarks: str) -> str:
        inner = listed(comments(member.head + member.value + member.trail), self._newline)
        own = split(member.lead)[0] + inner
        if not own:
            return remarks
        return self._joined(remarks, own)

    def _entry(self, member: _Member, value: Any, path: str) -> _Member:
        margin = ""
        if "\n" in member.lead:
            margin = self._newline + indent(member.lead)
        if not member.value:
            return replace(member, value=self._fresh(value, margin))
        return replace(member, value=self._changed(member.value, value, path, margin))


def _fit_ends(written: list[_Member], first_lead: str) -> None:
    """Whichever entries are now the first and the last are spaced as those were."""
    if not comments(written[0].lead):
        written[0] = replace(written[0], lead=first_lead)
    if not comments(written[-1].trail):
        written[-1] = replace(written[-1], trail="")


def _paired(
    members: list[_Member], value: dict[str, Any] | list[Any]
) -> list[tuple[_Member | None, str | None, Any]]:
    """Each entry that the container is to have: the one that it was, its key and its value."""
    if isinstance(value, list):
        return [(old, None, new) for old, new in zip(_paired_by_likeness(members, value), value, strict=True)]
    keys = {member.key for member in members}
    kept = [(member, member.key, value[member.key]) for member in members if member.key in value]
    return [*kept, *((None, key, inner) for key, inner in value.items() if key not in keys)]


def _new_member(key: str | None, lead: str) -> _Member:
    if key is None:
        return _Member(lead, "", "", "")
    return _Member(lead, key, json.dumps(key, ensure_ascii=False) + ": ", "")


def comments(text: str) -> list[str]:
    return list(filter(None, _STRING_OR_COMMENT.findall(text)))


def blanked(text: str) -> str:
    """With spaces in place of the comments, so that every position and line number still holds."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(".", " ", found[1] or "") or found[0], text)


def split(gap: str) -> tuple[str, str]:
    """What stands between two tokens, up to the end of its last comment, and the space after that."""
    end = max((found.end() for found in _STRING_OR_COMMENT.finditer(gap)), default=0)
    return gap[:end], gap[end:]


def spacing(gap: str, newline: str) -> str:
    """The space that sets a token as `gap` does, without its comments."""
    if not comments(gap):
        return gap
    if "\n" in gap:
        return newline + indent(gap)
    return " "


def indent(gap: str) -> str:
    line = gap.rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def joined(remarks: str, rest: str, newline: str) -> str:
    """`rest` must not become part of a comment that runs to its line's end."""
    is_open = any(last.startswith("//") for last in comments(remarks)[-1:])
    if is_open and not rest.startswith(("\n", "\r\n")):
        return remarks + newline + rest
    return remarks + rest


def keeping(old: str, new: str, newline: str) -> str:
    """`new`, with the comments of `old` that it lacks: inside its first bracket, or else before it."""
    lost = Counter(comments(old)) - Counter(comments(new))
    opening = re.match(r"\ufeff?\s*[\[{]", blanked(new))
    at = opening.end() if opening else 0
    return new[:at] + joined(listed(list(lost.elements()), newline), new[at:], newline)


def listed(remarks: list[str], newline: str) -> str:
    return "".join(newline + remark for remark in remarks)
