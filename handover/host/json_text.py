"""Changing a JSON text so that all that did not change keeps its bytes."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from typing import Any

_SPACE = re.compile(r"[ \t\r\n]*")
_COLON = re.compile(r"[ \t\r\n]*:[ \t\r\n]*")
_BEFORE_THE_VALUE = re.compile(r"\ufeff?[ \t\r\n]*")
_DECODER = json.JSONDecoder()


@dataclass(frozen=True, slots=True)
class _Member:
    """One entry of an object or an array, with the space around it. `head` is its key and colon."""

    lead: str
    key: str
    head: str
    value: str
    trail: str = ""

    def __str__(self) -> str:
        return self.lead + self.head + self.value + self.trail


def _matched(pattern: re.Pattern[str], text: str, start: int) -> str:
    match = pattern.match(text, start)
    return match[0] if match else ""


def _member_at(text: str, start: int) -> _Member:
    lead, key, head = _matched(_SPACE, text, start), "", ""
    start += len(lead)
    if text.startswith("{"):
        key, end = _DECODER.raw_decode(text, start)
        head = text[start:end] + _matched(_COLON, text, end)
    start += len(head)
    end = _DECODER.raw_decode(text, start)[1]
    return _Member(lead, key, head, text[start:end], _matched(_SPACE, text, end))


def _members(text: str) -> tuple[list[_Member], str]:
    """The entries of a container that has some, and the space before its closing bracket."""
    found, start = [], 1
    while start < len(text):
        found.append(_member_at(text, start))
        start += len(str(found[-1])) + 1
    return [*found[:-1], replace(found[-1], trail="")], found[-1].trail


def _paired_by_likeness(members: list[_Member], values: list[Any]) -> Iterator[_Member | None]:
    """For each value of an array, the entry that it came from."""
    old, new = [json.dumps(json.loads(member.value)) for member in members], list(map(json.dumps, values))
    for _, start, end, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        for text in new[first:last]:
            likeness = [SequenceMatcher(None, other, text).ratio() for other in old[start:end]]
            if likeness:
                start += likeness.index(max(likeness)) + 1
            yield members[start - 1] if likeness else None


@dataclass
class Layout:
    """A JSON text, and how to write other values in its manner."""

    text: str
    # How the empty values were written that were filled since, by path: emptied again, they look as they did.
    blanks: dict[str, str] = field(default_factory=dict)

    def holding(self, value: Any) -> str:
        before = _matched(_BEFORE_THE_VALUE, self.text, 0)
        body = self.text[len(before) :].rstrip()
        if not value and "" in self.blanks:
            return self.blanks.pop("")
        if not body or not json.loads(body):
            self.blanks[""] = self.text
            return before + self._fresh(value, self._newline) + self._newline
        margin = self._newline if "\n" in body else ""
        return before + self._changed(body, value, "", margin) + self.text[len(before) + len(body) :]

    @property
    def _newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"

    def _fresh(self, value: Any, margin: str) -> str:
        """`margin` is the line end and indent before the value's entry, or nothing if it shares its line."""
        escaped = self.text.isascii() and "\\u" in self.text
        if not margin:
            return json.dumps(value, ensure_ascii=escaped)
        indent = re.search(r'^([ \t]+)"', self.text, re.MULTILINE)
        return json.dumps(value, ensure_ascii=escaped, indent=indent[1] if indent else 2).replace(
            "\n", margin
        )

    def _changed(self, text: str, value: Any, path: str, margin: str) -> str:
        old = json.loads(text)
        if old == value:
            return text
        if not value and path in self.blanks:
            return self.blanks.pop(path)
        if not old:
            self.blanks[path] = text
        elif value and type(old) is type(value) and isinstance(value, dict | list):
            return self._container(text, value, path)
        return self._fresh(value, margin)

    def _container(self, text: str, value: dict[str, Any] | list[Any], path: str) -> str:
        members, closing = _members(text)
        next_lead = members[-1].lead or " "
        written = [
            self._entry(member or _new_member(key, next_lead), inner, f"{path}/{key or ''}")
            for member, key, inner in _paired(members, value)
        ]
        written[0] = replace(written[0], lead=members[0].lead)
        written[-1] = replace(written[-1], trail="")
        return text[0] + ",".join(map(str, written)) + closing + text[-1]

    def _entry(self, member: _Member, value: Any, path: str) -> _Member:
        margin = self._newline + member.lead.rpartition("\n")[2] if "\n" in member.lead else ""
        if not member.value:
            return replace(member, value=self._fresh(value, margin))
        return replace(member, value=self._changed(member.value, value, path, margin))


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
    head = "" if key is None else json.dumps(key, ensure_ascii=False) + ": "
    return _Member(lead, key or "", head, "")
