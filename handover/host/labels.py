"""A branch's name as it is stored and shown. The per-turn hook uses this, so it cannot afford real redaction."""

from handover.host import spellings

_SHORTEST_SECRET = 16
_HEX = frozenset("0123456789abcdef")
_SEPARATORS = str.maketrans("-_.+=", "     ")


def label(branch: str) -> str:
    """The name, with each part that holds a generated word masked. Different names keep different labels."""
    if len(branch) < _SHORTEST_SECRET:
        return branch
    return "/".join(map(_masked, branch.split("/")))


def without(label: str, forgotten: "list[spellings.Spelling]") -> str:
    """A label with what was forgotten erased. A checksum at its end keeps different names apart."""
    for spelling in forgotten:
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
