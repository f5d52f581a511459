"""Cut text in any of the languages of config/verdict.toml into tokens, each with the term that it stands for."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from handover import config

LIGHT_WEIGHT = 0.3
_HAN = "\u3400-\u9fff々"
_LATIN = r"\d+(?:\.\d+)*(?![a-z\d]{4})|[a-zß-ɏа-я][a-zß-ɏа-я\d]*|\d[a-z\d]+"
_PAUSE = r"[,;:()、—–]| - |\b(?:but|(?<!say )so|and(?= (?:never|do not|no|not|avoid|always)\b))\b"

_LONGEST_PHRASE = 3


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


def tokens(text: str) -> Iterator[Token]:
    matches = vocabulary().scanner.finditer(_normalized(text) + " ")
    for kind, run in groupby(matches, key=lambda match: match.lastgroup):
        words = [match[0] for match in run]
        if kind == "latin":
            yield from _latin_tokens(words)
        elif kind == "hangul":
            yield from _korean_tokens(words)
        else:
            yield from (_token(word, kind) for word in words)


def cues_of(found: Iterable[Token]) -> frozenset[str]:
    return frozenset(cue for token in found for cue in token.cues)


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
    if root == "not":
        return "note"
    return root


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


def _normalized(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    text = re.sub(r"\b(?:can|won)'t\b|\bdont\b", "do not", text).replace("n't", " not")
    # A flag such as --no-verify is a name, and negates nothing.
    return text.replace("--no-", "--no")


def _token(word: str, kind: str | None) -> Token:
    if kind == "pause":
        return Token(word, cues=frozenset({"pause"}))
    if kind == "known":
        return vocabulary().entries[word]
    if kind == "han":
        # Without a dictionary, the characters stand in for the words, most of which have two.
        return Token(word, word, 0.5)
    return Token(word, word.rstrip("ー") or word, 1.0)


def _korean_tokens(words: list[str]) -> Iterator[Token]:
    endings = vocabulary().endings
    for word in words:
        if word not in endings:
            ending = next(filter(word.endswith, endings), "")
            yield Token(word, word.removesuffix(ending)[:2], 1.0)


def _latin_tokens(words: list[str]) -> Iterator[Token]:
    index = 0
    while index < len(words):
        token = _first_token(words[index : index + _LONGEST_PHRASE])
        yield token
        index += token.word.count(" ") + 1


def _first_token(words: list[str]) -> Token:
    if words[0] == "any" and words[1:2] in ([], ["in"], ["is"], ["type"]):
        # With no noun after it, this is the name of a type.
        return Token("any", "any", 1.0)
    stems = list(map(stem, words))
    for size in range(len(words), 0, -1):
        if entry := vocabulary().entries.get(" ".join(stems[:size])):
            return Token(" ".join(words[:size]), entry.term, entry.weight, entry.cues)
    # The first letters join forms that the stemmer leaves apart, such as "apology" and "apologize".
    term = stems[0][:6] if stems[0].isalpha() else stems[0]
    return Token(words[0], term, 1.0)
