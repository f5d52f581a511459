"""The form of the answer, defined once: for checking it, for the prompt, and for a client's structured output."""

import ast
import contextlib
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeVar

import msgspec

from handover.agents.headless import Schema
from handover.host.json_decoder import decode_json
from handover.text import printable

_MEANINGS = """\
title: the whole topic in under ten words of your own, or "" to keep it.
state: for the whole topic, in up to five sentences: what works, what is unverified or broken, what comes next, \
and what awaits the user.
add.kind: decision (with its reason); attempt (what failed, and why); fact (true of the project beyond this topic, \
such as a step that its tests need; rare); todo (work or a known fault that is left); done; \
rule (meant for all later work) or constraint \
(for this task), both copied exactly from a USER line.
turn: the number of the turn above that shows it.
close.as: done; dropped (called off, or no longer true); wrong (never true). Close a fact that a new one \
contradicts. You cannot end a rule: to doubt one, close it with the user's later words as the quote."""
_SECTIONS = "sections: each heading above that needs new text, with its whole new text."
_TOPIC = 'topic: the id of an earlier topic above, only if this is plainly the same piece of work; else "".'

Fields = dict[str, Any]
_Entry = TypeVar("_Entry")

_LONGEST, _MOST_STARTS = 200_000, 200
# To wrap a line, a program moves back over the last word, erases it, and prints it again on the next line.
_WRAP = re.compile(r"(?:\x1b\[(\d{1,3})D)?\x1b\[K\r?\n")
_THOUGHT_ENDS = re.compile(r"(?:\A|\n)[ \t]*\.\.\.done thinking\.|</think(?:ing)?>(?=\s*(?:[{`\n]|\Z))")
_THOUGHT_STARTS = ("<think>", "<thinking>", "Thinking...")
_STRING = r'"(?:[^"\\]|\\.)*+"'
_EXTRA = re.compile(rf"({_STRING})|//[^\n]*|,(?=\s*[}}\]])", re.DOTALL)
_BARE_TURN = re.compile(r'("turn"\s*:\s*)N\b')
_BRACKET = re.compile(rf'{_STRING}|"|[{{}}\[\],]', re.DOTALL)
_NO_LITERAL = (ValueError, SyntaxError, TypeError, MemoryError, RecursionError)
_OTHER_KEYS = {"type": "kind", "status": "as"}
_OTHER_WORDS = {
    **dict.fromkeys(("completed", "finished", "fixed", "resolved"), "done"),
    **dict.fromkeys(("canceled", "cancelled", "abandoned", "obsolete", "replaced"), "dropped"),
    **{f"{kind}s": kind for kind in ("decision", "attempt", "fact", "todo", "failure")},
    "to-do": "todo",
}


class Addition(msgspec.Struct, frozen=True):
    kind: Literal["decision", "attempt", "fact", "todo", "done", "failure", "rule", "constraint"]
    text: str
    turn: int


class Closing(msgspec.Struct, frozen=True):
    id: str
    turn: int
    how: Literal["done", "dropped", "wrong"] = msgspec.field(name="as", default="done")
    quote: str = ""


class Form(msgspec.Struct, frozen=True):
    title: str = ""
    state: str = ""
    add: tuple[Addition, ...] = ()
    close: tuple[Closing, ...] = ()
    sections: dict[str, str | None] = {}
    topic: str = ""


KEYS = Form.__struct_fields__
_EXAMPLE = Form(
    "the work in a few words",
    "where it stands",
    (Addition("decision", "one sentence", 0),),
    (Closing("an id above", 0),),
)
# What a model may copy from this form, or from the one in a user's own prompt, instead of filling it in.
PLACEHOLDERS = (
    *(_EXAMPLE.title, _EXAMPLE.state, _EXAMPLE.add[0].text, "its whole new text"),
    *("the work in a few words, or empty to keep the title", "title", "state", "text", "string"),
    *("empty", "none", "null", "n/a", "unknown", "unchanged", "no change", "nothing"),
)


def described(has_sections: bool, has_neighbors: bool) -> str:
    example = msgspec.json.encode(_EXAMPLE).decode().replace('"turn":0', '"turn":N')
    lines = ["Answer with one JSON object and nothing else:", example, _MEANINGS]
    if has_sections:
        lines.append(_SECTIONS)
    if has_neighbors:
        lines.append(_TOPIC)
    return "\n".join(lines)


def schema(headings: Sequence[str]) -> Schema:
    whole = msgspec.json.schema(Form)
    form = _inlined(whole, whole["$defs"])
    sections = form["properties"].pop("sections")
    if headings:  # A strict schema allows no object with keys of any name.
        texts = dict.fromkeys(headings, sections["additionalProperties"])
        form["properties"]["sections"] = {"type": "object", "properties": texts}
    return Schema(msgspec.json.encode(form).decode(), msgspec.json.encode(_strict(form)).decode())


def _inlined(node: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Without references, titles and defaults, which not every provider takes."""
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    plain = {key: value for key, value in node.items() if key not in ("title", "default", "required")}
    if "enum" in plain:
        plain["type"] = "string"
    if "items" in plain:
        plain["items"] = _inlined(plain["items"], definitions)
    if "properties" in plain:
        plain["properties"] = {key: _inlined(part, definitions) for key, part in plain["properties"].items()}
    return plain


def _strict(node: dict[str, Any]) -> dict[str, Any]:
    if "items" in node:
        return {**node, "items": _strict(node["items"])}
    if "properties" not in node:
        return node
    parts = {key: _strict(part) for key, part in node["properties"].items()}
    return {**node, "properties": parts, "required": list(parts), "additionalProperties": False}


# MERGED: Finding the answer in what a summarizer printed, and reading its entries in spite of ordinary slips.


class InvalidAnswerError(Exception):
    """Nothing of the answer can be used."""


class BadEntryError(Exception):
    """One entry cannot be used. The rest can."""


def fields_of(printed: str) -> Fields:
    """The last object that has a key of the form: a model may repeat the form, or draft before it answers."""
    text = _without_thought(printable(_unwrapped(printed[-_LONGEST:]))).strip()
    found = list(_answers(_BARE_TURN.sub(r"\1null", text)))
    if found:
        return found[-1]
    if not text:
        raise InvalidAnswerError("it is empty")
    if re.fullmatch(r"(?:```\w*)?\s*\{\s*\}\s*(?:```)?", text):
        return {}
    raise InvalidAnswerError(f"it holds no valid JSON object with any of the keys {', '.join(KEYS)}")


def _unwrapped(text: str) -> str:
    first, *rest = _WRAP.split(text)
    lines = [first]
    for erased, line in zip(rest[::2], rest[1::2], strict=True):
        lines[-1] = lines[-1][: len(lines[-1]) - int(erased or 0)]
        lines.append(line)
    return "".join(lines)


def _without_thought(text: str) -> str:
    *thoughts, answer = _THOUGHT_ENDS.split(text)
    is_all_thought = not thoughts and answer.lstrip().startswith(_THOUGHT_STARTS) and "</think" not in answer
    return "" if is_all_thought else answer


def _answers(text: str) -> Iterator[Fields]:
    start = text.find("{")
    for _ in range(_MOST_STARTS):
        if start < 0:
            return
        source, length = _object_at(text, start)
        fields = _lowered(_parsed(source))
        is_answer = bool(fields.keys() & set(KEYS)) and "kind" not in fields
        if is_answer:
            yield fields
        start = text.find("{", start + (length if is_answer else 1))


def _object_at(text: str, start: int) -> tuple[str, int]:
    """An object's text, and how much it takes up. One that was cut off ends with its last whole entry."""
    closers, whole = "", ""
    for mark in _BRACKET.finditer(text, start):
        if mark[0] == '"':
            break
        closers = _closers_after(mark[0], closers)
        if not closers:
            return text[start : mark.end()], mark.end() - start
        if mark[0] in ",]}" and closers in ("}", "]}"):
            whole = text[start : mark.end()] + closers
    return whole, len(text) - start


def _closers_after(mark: str, closers: str) -> str:
    if mark in ("}", "]"):
        return closers[1:]
    return {"{": "}", "[": "]"}.get(mark, "") + closers


def _parsed(source: str) -> object:
    with contextlib.suppress(ValueError, RecursionError):
        return decode_json(_EXTRA.sub(lambda found: found[1] or "", source), lenient=True)
    with contextlib.suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):
        return decode_json(json.dumps(ast.literal_eval(source)))
    return None


def _lowered(value: object) -> Fields:
    return {key.strip().lower(): part for key, part in value.items()} if isinstance(value, dict) else {}


def listed(value: object) -> list[object]:
    """A lone entry stands for a list of one."""
    if isinstance(value, list):
        return value
    return [value] if value else []


def entry(raw: object, form: type[_Entry], only_turn: int | None) -> _Entry:
    """`only_turn` is the turn meant by an entry that names none, if the prompt had just one."""
    fields = {key: part for key, part in _lowered(raw).items() if part not in (None, "")}
    fields = {_OTHER_KEYS.get(key, key): part for key, part in fields.items()} | fields
    for key in fields.keys() & {"kind", "as"}:
        word = str(fields[key]).strip().lower()
        fields[key] = _OTHER_WORDS.get(word, word)
    try:
        return msgspec.convert({**fields, "turn": _turn(fields.get("turn", only_turn))}, form)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise BadEntryError(f"it is not in the form asked for: {error}") from None


def _turn(cited: object) -> int:
    """Also from "turn 7", 7.0 and [6, 7]."""
    numbers = re.findall(r"(?<![\d.-])\d{1,12}", str(cited))
    if not numbers:
        raise BadEntryError("it cites no turn")
    return int(numbers[-1])
