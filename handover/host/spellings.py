"""Finding a passage by the hash of its letters, however it is spelled.

"Acme Holdings" is also AcmeHoldings, acme_holdings, Ácme `Holdings`, and the two words on two lines.
The per-turn hook looks through a branch's name with this: standard library only.
"""

import unicodedata

from handover.host import quick_hash

ERASED = "[forgotten]"
# Scripts from Thai on set no spaces between words, or join particles to them.
_FIRST_SPACELESS = "\u0e00"
_LATIN_AND_GREEK = ("\u1d00", "\u2000")
_ACCENTS = ("\u0300", "\u0370")
# Markup and invisible characters, which may also stand inside a word.
_SILENT = "`*\u00ad\u200b\u200c\u200d\u2060\ufeff"
# What is no part of the text though it has letters or digits: an escape, or the number or box of a list's entry.
_LAYOUT = r"(?:\s|\\n)(?:\d{1,3}[.)]|\[[xX]\])(?= )|\\[nrt]|%20"
_WIDEST_GAP = 12


class _Letters(dict[int, str]):
    """A table for `str.translate` that leaves letters and digits, without case, width or accent."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        self[code] = "".join(
            part
            for part in unicodedata.normalize("NFKD", char).casefold()
            if unicodedata.category(part)[0] in "LMN" and not _is_accent(part)
        )
        if unicodedata.category(char)[0] == "S":  # Such as the sign for a trademark.
            self[code] = ""
        return self[code]


_LETTERS = _Letters()
_KNOWN: dict[str, str] = {}


def _is_accent(char: str) -> bool:
    return _ACCENTS[0] <= char < _ACCENTS[1] or "\ufe00" <= char <= "\ufe0f"


def letters(text: str) -> str:
    return text.translate(_LETTERS)


def hash_of(letters: str) -> str:
    return quick_hash.short(letters.encode(), 8)


def learn(letters: str) -> str:
    """Returns their hash, by which this process then finds them with a plain search."""
    _KNOWN[hash := hash_of(letters)] = letters
    return hash


def _positions(text: str) -> list[int]:
    """For each of a text's letters, the position of the character that it comes from."""
    return [position for position, char in enumerate(text) for _ in _LETTERS[ord(char)]]


def breaks_of(passage: str) -> list[int]:
    """After how many letters each of a passage's words and parts of words begins."""
    positions = _positions(passage)
    return [count for count in range(1, len(positions)) if _is_edge(passage, positions, count, digits=True)]


class Spelling:
    """What is kept of a passage: enough to recognize it, and too little to read it."""

    def __init__(self, first: str, length: int, hash: str, breaks: "list[int] | tuple[int, ...]") -> None:
        self.first, self.length, self.hash, self.breaks = first, length, hash, breaks

    def starts_in(self, flat: str) -> list[int]:
        """Where a run of letters has these, whether or not as whole words."""
        known = _KNOWN.get(self.hash)
        found, start = [], flat.find(known or self.first)
        while 0 <= start <= len(flat) - self.length:
            if known or hash_of(flat[start : start + self.length]) == self.hash:
                found.append(start)
                known = _KNOWN[self.hash] = flat[start : start + self.length]
            start = flat.find(known or self.first, start + 1)
        return found

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the passage stands as whole words, in order and without overlap."""
        found: list[tuple[int, int]] = []
        if (known := _KNOWN.get(self.hash)) and known[: min(self.breaks, default=None)] not in letters(text):
            return found
        for start, end in sorted(span for reading in _readings(text) for span in self._spans(reading)):
            if not found or start >= found[-1][1]:
                found.append((start, end))
        return found

    def _spans(self, text: str) -> list[tuple[int, int]]:
        flat = letters(text)
        starts = self.starts_in(flat)
        if not starts:
            return []
        positions = _positions(text)
        found = []
        for start in starts:
            stop = start + self.length
            # A word such as "face" can stand between the digits of any hash.
            digits = bool(flat[start:stop].strip("0123456789abcdef"))
            if (
                _is_edge(text, positions, start, digits)
                and _is_edge(text, positions, stop, digits)
                and all(self._may_part(text, positions, start, count) for count in range(1, self.length))
            ):
                end = positions[stop - 1] + 1
                while end < len(text) and _is_accent(text[end]):
                    end += 1
                found.append((positions[start], end))
        return found

    def _may_part(self, text: str, positions: list[int], start: int, count: int) -> bool:
        """Words may be joined, but are parted only where the passage parts them: "Ines" is not "in es"."""
        gap = _gap(text, positions, start + count)
        if count in self.breaks:
            return len("".join(gap.split())) <= _WIDEST_GAP and "\0" not in gap
        return not gap.strip(_SILENT)


def _readings(text: str) -> set[str]:
    """The text as it is, and with its layout blanked. In both, nothing matches in or across what is erased."""
    text = text.replace(ERASED, "\0" * len(ERASED))
    if not any(sign in text for sign in " \\%"):
        return {text}
    import re

    return {text, re.sub(_LAYOUT, lambda found: " " * len(found[0]), text)}


def _gap(text: str, positions: list[int], count: int) -> str:
    between = text[positions[count - 1] + 1 : positions[count]]
    return between and "".join(char for char in between if not _is_accent(char))


def _is_edge(text: str, positions: list[int], count: int, digits: bool) -> bool:
    """Whether a word, or a part of an identifier, ends after so many letters."""
    if count in (0, len(positions)):
        return True
    if positions[count - 1] == positions[count]:
        return False
    before, after = text[positions[count - 1]], text[positions[count]]
    if _gap(text, positions, count):
        return True
    if _is_spaceless(before) or _is_spaceless(after):
        # A decomposed syllable goes on with a vowel, a final consonant or a mark.
        return after.isalnum() and not "\u1160" <= after <= "\u11ff"
    if before.isdigit() != after.isdigit():
        return digits
    has_more = count + 1 < len(positions)
    starts_a_word = has_more and text[positions[count + 1]].islower() and not _gap(text, positions, count + 1)
    return after.isupper() and (before.islower() or starts_a_word)


def _is_spaceless(char: str) -> bool:
    letter = _LETTERS[ord(char)][0]
    return letter >= _FIRST_SPACELESS and not _LATIN_AND_GREEK[0] <= letter < _LATIN_AND_GREEK[1]


def erased(text: str, spans: list[tuple[int, int]]) -> str:
    """Code or bold text that began or ended inside what goes stays closed."""
    pieces, position = [], 0
    for start, end in spans:
        mark = ERASED
        for sign in ("`", "**"):
            if text.count(sign, start, end) % 2 == 0:
                continue
            if text.count(sign, 0, start) % 2:
                mark += sign
            else:
                mark = sign + mark
        pieces += [text[position:start], mark]
        position = end
    return "".join([*pieces, text[position:]])
