"""The form of the answer, defined once: for checking it, for the prompt, and for a client's structured output."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec

from handover.agents.headless import Schema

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


class InvalidAnswerError(Exception):
    """Nothing of the answer can be used."""


class BadEntryError(Exception):
    """One entry cannot be used. The rest can."""
