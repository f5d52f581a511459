"""Text as the search index takes it, and a user's words as queries on it."""

import re
import unicodedata
from typing import NamedTuple

from handover import config
from handover.text import lazy_regex

GAP = "\u200b"
_HAN = "々-〇㐀-䶿一-鿿"
_HIRAGANA = "ぁ-ゟ"
_KATAKANA = "ァ-ヺー-ヿ"
_HANGUL = "가-힣"
_UNSPACED = _HAN + _HIRAGANA + _KATAKANA + _HANGUL
# The capital that starts a part of a word. A pattern that begins with it is much faster than one that looks behind first.
_HUMP = lazy_regex(r"([A-Z])(?:(?<=[a-z\d].)|(?<=[A-Z].)(?=[a-z]{2}))")
_HUMPED_WORD = lazy_regex(r"(?<![A-Za-z\d])(?=[A-Za-z\d]*?(?:[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}))[A-Za-z\d]+")
_FROM_HAN_ON = lazy_regex("[^\0-\u3004]")
# Left as text: ranges this wide take a while to compile, and most searches need neither.
_CHARACTER = f"[{_UNSPACED}]"
_RUN = f"[{_HAN}]+|[{_HIRAGANA}]+|[{_KATAKANA}]+|[{_HANGUL}]+|[^{_UNSPACED}]+"
_SHORTEST_PREFIX = 3
# SQLite stems a prefix too, so that "redis" would find "redirect", and "added" would find "admin".
_SHORT_STEM = lazy_regex(r"(?i)[a-z]{1,4}(?:(?<!s)s|es|ed|ing)")
_LONGEST_COMPOUND = 3
MOST_WORDS = 24


class Word(NamedTuple):
    text: str
    # In FTS5's syntax, with the user's part of it quoted.
    query: str


def normalized(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text)


def separated(text: str) -> str:
    """SQLite's tokenizer splits at punctuation and stems English.

    It cannot see where a word ends inside `camelCase`, or in a script that has no spaces, so an invisible
    separator is put there.
    """
    return _characters_apart(_humps_apart(text))


def indexed(text: str) -> tuple[str, str]:
    """The separated text, and the `camelCase` words whole, since people type "github" for "GitHub"."""
    apart, whole = _humps_apart(text), ""
    if len(apart) > len(text):
        with_humps = " ".join([word for word in apart.split() if GAP in word]).replace(GAP, "")
        whole = " ".join(_HUMPED_WORD.findall(with_humps))
    return _characters_apart(apart), whole


def _humps_apart(text: str) -> str:
    parts = _HUMP.split(text)
    parts[1::2] = map(GAP.__add__, parts[1::2])
    return "".join(parts)


def _characters_apart(text: str) -> str:
    if text.isascii() or not _FROM_HAN_ON.search(text):
        return text
    return re.sub(f"{_CHARACTER}+", lambda run: f"{GAP}{(2 * GAP).join(run[0])}{GAP}", text)


def words_of(typed: str) -> list[Word]:
    """The words that matter in what was typed. One with no letter or digit has no query."""
    pieces = list(dict.fromkeys(piece for word in normalized(typed).split() for piece in _pieces(word)))
    filler = set(config.load("search")["filler"].split())
    telling = [piece for piece in pieces if _has_letters(piece) and piece.lower().strip("?,.!") not in filler]
    return [Word(piece, _query(piece)) for piece in (telling or pieces)[:MOST_WORDS]]


def _has_letters(text: str) -> bool:
    return any(character.isalnum() for character in text)


def _pieces(word: str) -> list[str]:
    """Between kanji and katakana, hiragana are particles and endings, which people remember least."""
    if word.isascii():
        return [word]
    runs = re.findall(_RUN, word)
    stems = [run for run in runs if not re.match(f"[{_HIRAGANA}]", run)] or runs
    return [part for stem in stems for part in _pairs(stem)]


def _pairs(run: str) -> list[str]:
    """A long run of Chinese characters is several words, mostly of two characters each."""
    if len(run) <= _LONGEST_COMPOUND or not re.match(f"[{_HAN}]", run):
        return [run]
    return [run[min(start, len(run) - 2) :][:2] for start in range(0, len(run), 2)]


def _query(piece: str) -> str:
    if not _has_letters(piece):
        return ""
    is_prefix = len(piece) >= _SHORTEST_PREFIX and piece[-1].isalpha() and not _SHORT_STEM.fullmatch(piece)
    star = "*" if is_prefix else ""
    phrases = []
    for form in dict.fromkeys((separated(piece), piece)):
        printable = "".join(character if character.isprintable() else " " for character in form)
        phrases.append('"' + printable.replace('"', " ") + '"' + star)
    return "(" + " OR ".join(phrases) + ")"
