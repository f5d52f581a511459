"""Find the answer in what a summarizer printed, and read its entries in spite of ordinary slips."""

import ast
import contextlib
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any, TypeVar

import msgspec

from handover.host.json_decoder import decode_json
from handover.summarize.form import KEYS, BadEntryError, InvalidAnswerError
from handover.text import printable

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
    if is_all_thought:
        return ""
    return answer


def _answers(text: str) -> Iterator[Fields]:
    start = text.find("{")
    for _ in range(_MOST_STARTS):
        if start < 0:
            return
        source, length = _object_at(text, start)
        fields = _lowered(_parsed(source))
        if fields.keys() & set(KEYS) and "kind" not in fields:
            yield fields
            start = text.find("{", start + length)
        else:
            start = text.find("{", start + 1)


def _object_at(text: str, start: int) -> tuple[str, int]:
    """An object's text, and how much it takes up. One that was cut off ends with its last whole entry."""
    closers, whole = "", ""
    for sign in _BRACKET.finditer(text, start):
        if sign[0] == '"':
            break
        if sign[0] in ("}", "]"):
            closers = closers[1:]
        else:
            closers = {"{": "}", "[": "]"}.get(sign[0], "") + closers
        if not closers:
            return text[start : sign.end()], sign.end() - start
        if sign[0] in ",]}" and closers in ("}", "]}"):
            whole = text[start : sign.end()] + closers
    return whole, len(text) - start


def _parsed(source: str) -> object:
    with contextlib.suppress(ValueError, RecursionError):
        return decode_json(_EXTRA.sub(lambda found: found[1] or "", source), lenient=True)
    with contextlib.suppress(*_NO_LITERAL), warnings.catch_warnings(action="ignore"):
        return decode_json(json.dumps(ast.literal_eval(source)))
    return None


def _lowered(value: object) -> Fields:
    if not isinstance(value, dict):
        return {}
    return {key.strip().lower(): part for key, part in value.items()}


def _turn(cited: object) -> int:
    """Also from "turn 7", 7.0 and [6, 7]."""
    numbers = re.findall(r"(?<![\d.-])\d{1,12}", str(cited))
    if not numbers:
        raise BadEntryError("it cites no turn")
    return int(numbers[-1])
