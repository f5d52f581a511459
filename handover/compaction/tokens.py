"""Cut text in any of the languages into tokens, each with the term that it stands for."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from handover.compaction.vocabulary import Token, stem, vocabulary

_LONGEST_PHRASE = 3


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
