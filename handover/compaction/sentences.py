"""Read a sentence into terms, each with a sign: 1 if it is asked for, -1 if refused, 0 if only mentioned."""

import functools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby

from msgspec import Struct

from handover import config
from handover.text import lazy_regex

# Code, paths and capitalized words: a paraphrase leaves these as they are.
_NAME = lazy_regex(
    r"`[^`]{1,80}`|(?<![\w./-])[\w-]*(?:[_/]|\.(?=[a-z]{2})|[a-z][A-Z])[\w./-]*|(?<=[a-z] )[A-Z]\w+", re.ASCII
)
_PREPOSITIONS = frozenset({"for", "in", "on"})
_REFUSING = frozenset({"negation", "contrast", "contrast_after"})

LIGHT_WEIGHT = 0.3
_HAN = "\u3400-\u9fff々"
_LATIN = r"\d+(?:\.\d+)*(?![a-z\d]{4})|[a-zß-ɏа-я][a-zß-ɏа-я\d]*|\d[a-z\d]+"
_PAUSE = r"[,;:()、—–]| - |\b(?:but|(?<!say )so|and(?= (?:never|do not|no|not|avoid|always)\b))\b"

_LONGEST_PHRASE = 3


# MERGED: The words of `config/verdict.toml`, arranged for lookup.


class Token(Struct, frozen=True):
    word: str
    term: str = ""
    weight: float = 0.0
    cues: frozenset[str] = frozenset()


_CONTRASTING_OVER = Token("over", cues=frozenset({"contrast"}))


class SignedTerms(Struct, frozen=True):
    order: tuple[str, ...]
    weights: dict[str, float]
    signs: dict[str, int]
    names: frozenset[str]
    cues: frozenset[str]

    @property
    def total(self) -> float:
        return sum(self.weights.values())

    @property
    def instructs(self) -> bool:
        return "directive" in self.cues

    @property
    def refuses(self) -> bool:
        return bool(self.cues & _REFUSING) and "report" not in self.cues

    def weight_of(self, terms: Iterable[str]) -> float:
        return sum(self.weights.get(term, 0.0) for term in terms)

    def coverage(self, terms: Iterable[str]) -> float:
        return self.weight_of(terms) / self.total

    def neighbors(self, term: str) -> set[tuple[int, str]]:
        """The terms beside this one, each with its side."""
        index = self.order.index(term)
        return {(step, self.order[index + step]) for step in (-1, 1) if 0 <= index + step < len(self.order)}


class _Clause(Struct, frozen=True):
    tokens: list[Token]
    closer: str
    cues: frozenset[str]

    @property
    def refuses(self) -> bool:
        return bool(self.cues & _REFUSING)

    @property
    def introduces(self) -> bool:
        return self.closer == ":" or (self.tokens[0].word in _PREPOSITIONS and bool(self.closer))


def read(text: str) -> SignedTerms:
    found = list(tokens(text))
    cues = cues_of(found)
    if "preference" in cues:
        found = list(map(_as_in_a_preference, found))
    content = [token for token in found if token.term]
    signs = _signs(found, cues)
    return SignedTerms(
        tuple(token.term for token in content), _weights(content, signs), signs, _names(text), cues
    )


def _as_in_a_preference(token: Token) -> Token:
    return _CONTRASTING_OVER if token.word == "over" else token


def _names(text: str) -> frozenset[str]:
    return frozenset(
        token.term for name in _NAME.findall(text) for token in tokens(name) if token.weight == 1
    )


def _weights(content: list[Token], signs: dict[str, int]) -> dict[str, float]:
    weights = {token.term: token.weight for token in content}
    if -1 in signs.values() and signs[content[0].term] == 1 and vocabulary().approval not in signs:
        # "Tabs, not spaces" is kept by "tabs" alone.
        return {term: weight / 2 if signs[term] < 0 else weight for term, weight in weights.items()}
    return weights


def _signs(found: list[Token], cues: frozenset[str]) -> dict[str, int]:
    signs, approval = _first_signs(found), vocabulary().approval
    if signs.get(approval, 0) > 0 and len(signs) > 1:
        # Whatever needs approval is refused until then: "ask before pushing" is "do not push".
        return dict.fromkeys(signs, -1) | {approval: 1}
    if "report" in cues and "directive" not in cues:
        return dict.fromkeys(signs, 0)
    return signs


def _first_signs(found: list[Token]) -> dict[str, int]:
    """A term's first sign stands, but "go ahead without approval" asks for none."""
    signs: dict[str, int] = {}
    for term, sign in _signed_terms(found):
        if not signs.get(term) or (sign < 0 and term == vocabulary().approval):
            signs[term] = sign
    return signs


def _signed_terms(found: list[Token]) -> Iterator[tuple[str, int]]:
    in_refused_list = False
    for clause in _clauses(found):
        sign = _sign_of(clause, in_refused_list)
        yield from _terms_of(clause, sign)
        still_refused = clause.refuses or (in_refused_list and not sign)
        in_refused_list = still_refused and clause.closer in (",", ":", "、")


def _sign_of(clause: _Clause, in_refused_list: bool) -> int:
    # A label, a leading "in tests," or the rest of a refused list takes no side of its own.
    is_aside = clause.introduces or in_refused_list
    if is_aside and not clause.cues & {*_REFUSING, "directive", "skipping"}:
        return 0
    return -1 if clause.refuses != ("skipping" in clause.cues) else 1


def _terms_of(clause: _Clause, sign: int) -> Iterator[tuple[str, int]]:
    inverted = _last_exception_after(clause)
    awaits = clause.refuses and "awaiting" in clause.cues
    current = sign
    for index, token in enumerate(clause.tokens):
        current = _sign_from(token, sign, current)
        if token.term == vocabulary().approval and (awaits or not current):
            yield token.term, 1
        elif token.term:
            yield token.term, -current if index < inverted else current


def _last_exception_after(clause: _Clause) -> int:
    return max(
        (index for index, token in enumerate(clause.tokens) if "exception_after" in token.cues), default=-1
    )


def _sign_from(token: Token, of_clause: int, so_far: int) -> int:
    """The sign that holds from this token on."""
    if "exception" in token.cues:
        return -of_clause
    if "circumstance" in token.cues and token.word not in _PREPOSITIONS:
        return 0
    return so_far


def _clauses(found: list[Token]) -> Iterator[_Clause]:
    held: list[Token] = []
    for token in found:
        if held and _begins_clause(token, held[-1]):
            yield _Clause(held, token.word, cues_of(held))
            held = []
        if "pause" not in token.cues:
            held.append(token)
        if "contrast_after" in token.cues:
            yield _Clause(held, token.word, cues_of(held))
            held = []
    if held:
        yield _Clause(held, "", cues_of(held))


def _begins_clause(token: Token, previous: Token) -> bool:
    # In "pnpm not npm" the negation reaches forward only; in "npm is not used" it covers the clause.
    is_bare_not = token.word == "not" and bool(previous.term)
    return is_bare_not or bool(token.cues & {"pause", "contrast"})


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


# MERGED: Cut text in any of the languages into tokens, each with the term that it stands for.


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
    return Token(words[0], stems[0][:6] if stems[0].isalpha() else stems[0], 1.0)
