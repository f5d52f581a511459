"""The filter that all text passes before it is stored, logged or sent."""

import json
import re
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from handover.host import files
from handover.privacy.redact import redact, strip_private
from handover.text import clip_middle, digest, printable

ERASED = "[forgotten]"
# Text is cut roughly, redacted, and only then cut to size, so that no cut leaves half a secret.
_MARGIN = 4000
_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class Forgotten:
    """Enough to recognize erased text when it comes by again, and too little to read it."""

    first: str
    length: int
    hash: str
    at: float

    @classmethod
    def of(cls, text: str) -> "Forgotten":
        folded = _lower(" ".join(text.split()))
        return cls(folded[0], len(folded), digest(folded, length=16), time.time())


def _lower(text: str) -> str:
    """Lower case that keeps every character in its position."""
    lowered = text.lower()
    return lowered if len(lowered) == len(text) else "".join(char.lower()[0] for char in text)


def erase(text: str, marks: Sequence[Forgotten]) -> str:
    """Replace each forgotten passage, whatever its case and spacing."""
    for mark in marks:
        flat = _lower(" ".join(text.split()))
        hits, start = [], flat.find(mark.first)
        while 0 <= start <= len(flat) - mark.length:
            hit = digest(flat[start : start + mark.length], length=16) == mark.hash
            if hit:
                hits.append(start)
            start = flat.find(mark.first, start + (mark.length if hit else 1))
        if hits:
            origin = [at for word in _WORD.finditer(text) for at in range(word.start(), word.end() + 1)]
            for start in reversed(hits):
                text = text[: origin[start]] + ERASED + text[origin[start + mark.length - 1] + 1 :]
    return text


def read_forgotten(path: Path) -> tuple[Forgotten, ...]:
    try:
        return tuple(Forgotten(**mark) for mark in json.loads(path.read_bytes()))
    except FileNotFoundError:
        return ()


def write_forgotten(path: Path, marks: Sequence[Forgotten]) -> None:
    files.write_atomic(path, json.dumps([asdict(mark) for mark in marks]), 0o600)


@dataclass(frozen=True, slots=True)
class Cleaner:
    secrets: bool = True
    forgotten: tuple[Forgotten, ...] = ()

    def __call__(self, text: str, limit: int = 0) -> str:
        """Make text safe to keep, and at most `limit` characters long if a limit is given."""
        if "<" in text:
            text = strip_private(text)
        if limit and len(text) > 2 * (limit + _MARGIN):
            text = f"{text[: limit + _MARGIN]}\n{text[-limit - _MARGIN :]}"
        text = printable(text)
        if self.secrets:
            text = redact(text)
        if self.forgotten:
            text = erase(text, self.forgotten)
        return clip_middle(text, limit) if limit else text

    def deep(self, value: Any) -> Any:
        """Clean every string in a JSON value."""
        if isinstance(value, str):
            return self(value)
        if isinstance(value, dict):
            return {key: self.deep(inner) for key, inner in value.items()}
        return [self.deep(inner) for inner in value] if isinstance(value, list | tuple) else value

    def since(self, moment: float) -> "Cleaner":
        """What the user says again after forgetting it is meant, so later text keeps it."""
        return Cleaner(self.secrets, tuple(mark for mark in self.forgotten if mark.at >= moment))
