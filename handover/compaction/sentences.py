"""Read a sentence into terms, each with a sign: 1 if it is asked for, -1 if refused, 0 if only mentioned."""

import re
from collections.abc import Iterable, Iterator

from msgspec import Struct

from handover.compaction.tokens import Token, cues_of, tokens, vocabulary
from handover.text import lazy_regex

# Code, paths and capitalized words: a paraphrase leaves these as they are.
_NAME = lazy_regex(
    r"`[^`]{1,80}`|(?<![\w./-])[\w-]*(?:[_/]|\.(?=[a-z]{2})|[a-z][A-Z])[\w./-]*|(?<=[a-z] )[A-Z]\w+", re.ASCII
)
_PREPOSITIONS = frozenset({"for", "in", "on"})
_REFUSING = frozenset({"negation", "contrast", "contrast_after"})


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
        weights |= {term: weight / 2 for term, weight in weights.items() if signs[term] < 0}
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
    is_refused = clause.refuses != ("skipping" in clause.cues)
    return -1 if is_refused else 1


def _terms_of(clause: _Clause, sign: int) -> Iterator[tuple[str, int]]:
    exceptions = (index for index, token in enumerate(clause.tokens) if "exception_after" in token.cues)
    inverted = max(exceptions, default=-1)
    awaits = clause.refuses and "awaiting" in clause.cues
    current = sign
    for index, token in enumerate(clause.tokens):
        if "exception" in token.cues:
            current = -sign
        elif "circumstance" in token.cues and token.word not in _PREPOSITIONS:
            current = 0
        if token.term == vocabulary().approval and (awaits or not current):
            yield token.term, 1
        elif token.term and index < inverted:
            yield token.term, -current
        elif token.term:
            yield token.term, current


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
