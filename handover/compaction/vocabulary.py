"""The words of `config/verdict.toml`, arranged for lookup."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

from handover import config

LIGHT_WEIGHT = 0.3
_HAN = "\u3400-\u9fff々"
_LATIN = r"\d+(?:\.\d+)*(?![a-z\d]{4})|[a-zß-ɏа-я][a-zß-ɏа-я\d]*|\d[a-z\d]+"
_PAUSE = r"[,;:()、—–]| - |\b(?:but|(?<!say )so|and(?= (?:never|do not|no|not|avoid|always)\b))\b"


class Token(Struct, frozen=True):
    word: str
    term: str = ""
    weight: float = 0.0
    cues: frozenset[str] = frozenset()


class Vocabulary(Struct, frozen=True):
    entries: dict[str, Token]
    scanner: re.Pattern[str]
    rivals: dict[str, set[str]]
    opposites: dict[str, set[str]]
    endings: tuple[str, ...]

    @property
    def approval(self) -> str:
        return self.entries["ask"].term

    @property
    def pivots(self) -> set[str]:
        """A statement that holds one of these terms turns on it."""
        return {self.approval, self.entries["skip"].term}


@functools.cache
def vocabulary() -> Vocabulary:
    data = config.load("verdict")
    alternatives, opposites = _groups(data["alternatives"]), _groups(data["opposites"])
    values = set().union(*alternatives, *opposites)
    entries = _entries(values)
    return Vocabulary(
        entries,
        _scanner(entries, set(_keys(data["ignored"]))),
        _related(alternatives + opposites, entries),
        _related(opposites, entries),
        tuple(sorted(data["korean"]["endings"].split(), key=len, reverse=True)),
    )


@functools.lru_cache(maxsize=8192)
def stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    word = re.sub(r"(?<=..)ie[sd]$", "y", word)
    word = re.sub(r"(?<![sui])s$", "", word)
    word = re.sub(r"(?<=...)is(?=e$|ed$|ing$|ation$)", "iz", word)
    if word in ("used", "using"):
        return "use"
    word = re.sub(r"(?<=...)(?:ing|(?<!e)ed)$|(?<=....)(?:ly|ment)$|(?<=...[st])ion$", "", word)
    # "note" must not become a negation.
    root = re.sub(r"(?<=...)e$|(?<=..([^aeiou]))\1$", "", word)
    return root + "e" if root == "not" else root


def _keys(words: str) -> list[str]:
    return [" ".join(map(stem, word.split("_"))) for word in words.split()]


def _groups(lines: list[str]) -> list[list[str]]:
    return list(map(_keys, lines))


def _entries(values: set[str]) -> dict[str, Token]:
    data = config.load("verdict")
    light, cues = set(_keys(data["light"])), _cues(data["cues"])
    terms = {key: key for key in light | values}
    for group in _groups(data["synonyms"]):
        terms |= dict.fromkeys(group, group[0])
    weights = dict.fromkeys(terms, 1.0) | dict.fromkeys(light, LIGHT_WEIGHT)
    return {
        key: Token(key, terms.get(key, ""), weights.get(key, 0.0), frozenset(cues.get(key, ())))
        for key in {*terms, *cues, *_keys(data["ignored"])}
    }


def _cues(listed: dict[str, str]) -> dict[str, set[str]]:
    cues = defaultdict(set)
    for cue, words in listed.items():
        for key in _keys(words):
            cues[key].add(cue)
    return dict(cues)


def _related(groups: list[list[str]], entries: dict[str, Token]) -> dict[str, set[str]]:
    others: dict[str, set[str]] = defaultdict(set)
    for group in groups:
        terms = {entries[key].term for key in group}
        for term in terms:
            others[term] |= terms - {term}
    return dict(others)


def _scanner(keys: Iterable[str], ignored: set[str]) -> re.Pattern[str]:
    longest_first = sorted((key for key in keys if not key.isascii()), key=len, reverse=True)
    known = "|".join(_pattern_of(key, key in ignored) for key in longest_first)
    return re.compile(
        f"(?P<pause>{_PAUSE})|(?P<latin>{_LATIN})|(?=[^\\x00-\\x7f])(?:(?P<known>{known})"
        f"|(?P<han>[{_HAN}])|(?P<kana>[ァ-ヺー]{{2,}})|(?P<hangul>[가-힣]+?(?=지 ?[마말않]|[^가-힣])))"
    )


def _pattern_of(key: str, is_ignored: bool) -> str:
    """A Korean syllable or a short katakana word is often just a piece of a longer word."""
    if re.fullmatch("[ァ-ー]{1,2}", key):
        return f"(?<![ァ-ー]){key}(?![ァ-ー])"
    if is_ignored and re.fullmatch("[가-힣]", key):
        return f"{key}(?![가-힣])"
    return re.escape(key)
