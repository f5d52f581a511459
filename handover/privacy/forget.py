"""Erasing forgotten passages from what is stored already, where they may also stand clipped, halved or escaped."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any

from msgspec import to_builtins

from handover.host import folders, spellings
from handover.host.json_decoder import decode_json
from handover.privacy import ERASED, Forgotten, erase

# Columns and JSON keys that point at something. Whatever is not named here is erased from.
_POINTERS = frozenset(
    {"id", "key", "session", "topic", "commit", "revision", "after", "seen", "event", "queue"}
    | {"transcript", "root", "cwd", "above", "parent", "joined", "turn"}
    | {"probe", "taker", "worker", "offered", "next_topic"}
)
# These hold a word of our own, such as "open", "rule" or "claude", unless their value looks otherwise.
_VOCABULARY = frozenset(
    {"kind", "state", "origin", "reason", "status", "ending", "closed", "cause", "source", "verdict"}
    | {"agent", "agents", "handed_to", "summarizer", "marks", "by"}
)
_BRANCHES = ("branch", "moves")
_OWN_WORD = re.compile(r"[a-z ()-]{0,24}")
_OWN_KEY = re.compile(r"[a-z_]+")
_WORD = re.compile(r"[^\W_]+")
_ITEM_ID = re.compile(r"(?<![0-9a-f])[0-9a-f]{12}(?![0-9a-f])")
_FRONT_BRANCH = re.compile(r'^(branch: "?)([^\s"]+)', re.MULTILINE)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_SENTENCE_BREAK = re.compile(r"\s*\n\W*(?:\d+[.)] )?|[.!?;:]\s+|[。！？]")
# An item's text as notes and prompts show it: after a bullet or a label, and with at most a remark after it.
_AS_A_LINE = r'(?m)(?:^|(?<=[-#:>\]] )|(?<=")){}(?=$|"| \()'
_SHORTEST_PIECE = 3


class Eraser:
    def __init__(self, marks: Sequence[Forgotten]) -> None:
        self.marks, self._stored_marks = marks, list(map(to_builtins, marks))
        # The passages as they were found, in memory only: a mark cannot recognize a part of one.
        self.found: set[str] = set()
        # What becomes of the ids of items, which are hashes of their texts, and of texts that held a half.
        self.ids: dict[str, str] = {}
        self.halved: dict[str, str] = {}

    def found_in(self, text: str) -> list[str]:
        found = [text[start:end] for mark in self.marks for start, end in mark.spans(text)]
        self.found.update(found)
        return found

    def text(self, text: str) -> str:
        if self.ids:
            text = _ITEM_ID.sub(lambda id: self.ids.get(id[0], id[0]), text)
        if "branch: " in text:
            text = _FRONT_BRANCH.sub(lambda line: line[1] + self.branch(line[2]), text)
        text = erase(text, self.marks)
        for old, new in self.halved.items():
            if old in text:
                text = re.sub(_AS_A_LINE.format(re.escape(old)), new.replace("\\", "\\\\"), text)
        if "…" in text:
            for passage in {spellings.letters(passage) for passage in self.found}:
                text = _without_clipped(text, passage)
        if "\\" in text:
            text = _STRING.sub(self._in_string, text)
        return text

    def _in_string(self, string: re.Match[str]) -> str:
        """JSON's escapes hide letters from a search, also in a text that is not JSON as a whole."""
        try:
            value = decode_json(string[0], lenient=True)
        except ValueError:
            return string[0]
        cleaned = erase(value, self.marks)
        if cleaned == value:
            return string[0]
        return json.dumps(cleaned, ensure_ascii=False)

    def branch(self, label: str) -> str:
        return folders.label_without(label, self._stored_marks)

    def value(self, value: Any, name: str = "") -> Any:
        """A column's value or any JSON value, by the name that it is kept under."""
        if isinstance(value, dict):
            return {self._key(key): self.value(inner, key) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(inner, name) for inner in value]
        if not isinstance(value, str):
            return value
        if name in _BRANCHES:
            return self.branch(value)
        if is_ours(value, name):
            return self.ids.get(value, value)
        return self.text(value)

    def _key(self, key: str) -> str:
        return key if _OWN_KEY.fullmatch(key) else self.text(key)

    def stored(self, text: str, name: str = "") -> str:
        """The same for a text that may be JSON, which it then stays."""
        value = _decoded(text)
        if value is None:
            return str(self.value(text, name))
        cleaned = self.value(value, name)
        if cleaned == value:
            return text
        return json.dumps(cleaned, ensure_ascii=text.isascii())


def is_ours(value: str, name: str) -> bool:
    """Whether erasing a word from this would break a pointer or a state, and hide nothing that anybody said."""
    return name in _POINTERS or (name in _VOCABULARY and _OWN_WORD.fullmatch(value) is not None)


def _decoded(text: str) -> Any:
    if not text.startswith(("{", "[")):
        return None
    try:
        return decode_json(text)
    except (ValueError, RecursionError):
        return None


def _without_clipped(text: str, passage: str) -> str:
    """Erase a passage's start that stands before an ellipsis, and its end that stands after one."""
    parts = text.split("…")
    for number in range(len(parts) - 1):
        head, tail = parts[number], parts[number + 1]
        if (start := _clipped_start(head, passage)) is not None:
            parts[number] = head[:start] + ERASED
        if (start := _clipped_start(tail[::-1], passage, backward=True)) is not None:
            parts[number + 1] = " " + ERASED + tail[len(tail) - start :]
    return "…".join(parts)


def _clipped_start(text: str, passage: str, backward: bool = False) -> int | None:
    """The earliest word from which on a text's letters are the passage's first ones, or its last."""
    for start in range(max(len(text) - 3 * len(passage), 0), len(text)):
        starts_a_word = text[start].isalnum() and not text[max(start - 1, 0) : start].encode().isalnum()
        if not starts_a_word:
            continue
        if backward:
            piece = spellings.letters(text[start:][::-1])
            is_part = passage.endswith(piece)
        else:
            piece = spellings.letters(text[start:])
            is_part = passage.startswith(piece)
        if is_part and len(piece.encode()) >= _SHORTEST_PIECE and "\n" not in text[start:].rstrip():
            return start
    return None


def without_halves(line: str, passages: Iterable[str]) -> str:
    """For a line or sentence that was drawn from a text in which these passages ran on into the next one."""
    for passage in passages:
        sentences = ["".join(_WORD.findall(part)).casefold() for part in _SENTENCE_BREAK.split(passage)]
        letters = "".join(sentences)
        breaks = set(accumulate(map(len, sentences[:-1])))
        line = _without_first_half(_without_last_half(line, letters, breaks), letters, breaks)
    return line


def _without_last_half(line: str, letters: str, breaks: set[int]) -> str:
    """The line may begin with what follows one of these `breaks` in a passage's `letters`."""
    spelled, end = "", 0
    for word in _WORD.finditer(line):
        spelled += word[0].casefold()
        if len(letters) - len(spelled) in breaks and letters.endswith(spelled):
            end = word.end()
    if not end:
        return line
    return ERASED + line[end:]


def _without_first_half(line: str, letters: str, breaks: set[int]) -> str:
    """The line may end in what precedes one."""
    words = list(_WORD.finditer(line))
    spelled, kept = "", line
    for word in reversed(words):
        spelled = word[0].casefold() + spelled
        if len(spelled) in breaks and letters.startswith(spelled):
            kept = line[: word.start()] + ERASED + line[words[-1].end() :]
    return kept
