"""A branch's name as it is stored and shown. The per-turn hook uses this, so it cannot afford real redaction."""

import os

from handover.host import journal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_known: "dict[str, tuple[tuple[int, int, int], list[dict[str, Any]]]]" = {}
_SHORTEST_SECRET = 16
_HEX = frozenset("0123456789abcdef")
_SEPARATORS = str.maketrans("-_.+=", "     ")


def label(branch: str, state: str = "") -> str:
    """The name, without generated words and what was forgotten in a project. Different names keep different labels."""
    if len(branch) >= _SHORTEST_SECRET:
        branch = "/".join(map(_masked, branch.split("/")))
    return without(branch, _marks(state) if state else [])


def _marks(state: str) -> "list[dict[str, Any]]":
    """A start asks for its branch many times, and the journal grows with every session."""
    try:
        status = os.stat(os.path.join(state, journal.NAME))
    except OSError:
        return []
    version = (status.st_ino, status.st_size, status.st_mtime_ns)
    known = _known.get(state)
    if known is None or known[0] != version:
        marks = [entry.get("mark") or {} for entry in journal.entries(state, journal.FORGOTTEN)]
        known = _known[state] = version, marks
    return known[1]


def without(label: str, marks: "list[dict[str, Any]]") -> str:
    """A label must not change by itself: so an earlier release's mark does not count, and a lifted one does."""
    for mark in marks:
        if mark.get("breaks") is None:
            continue
        from handover.host import spellings

        spelling = spellings.Spelling(mark["first"], mark["length"], mark["hash"], mark["breaks"])
        if spans := spelling.spans(label):
            label = f"{spellings.erased(label, spans)}-{_checksum(label)}"
    return label


def _checksum(name: str) -> str:
    import zlib

    return f"{zlib.crc32(name.encode('utf-8', 'replace')) % 0x10000:04x}"


def _masked(part: str) -> str:
    words = part.translate(_SEPARATORS).split()
    if not any(map(_is_generated, words)):
        return part
    start = part.index(next(word for word in words if len(word) >= 8 and _changes(word) >= 0.3))
    return f"{part[:start]}[redacted-{_checksum(part)}]"


def _is_generated(word: str) -> bool:
    """A commit's hash is no secret, and words change between letters, capitals and digits less often."""
    if len(word) < _SHORTEST_SECRET or not word.isascii() or _HEX.issuperset(word):
        return False
    return _changes(word) >= 0.3


def _changes(word: str) -> float:
    """How often a character cannot follow the one before it in a word. A small letter can follow a capital."""
    kinds = [2 if char.isdigit() else int(char.isupper()) for char in word]
    rough = sum(left != right and (left, right) != (1, 0) for left, right in zip(kinds, kinds[1:]))  # noqa: B905, RUF007
    shouted = word.isupper() and word.isalnum() and not word.isalpha() and len(word) >= 20
    return 1.0 if shouted else rough / len(word)
