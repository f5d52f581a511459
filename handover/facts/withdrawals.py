"""Recognize that the user takes an earlier instruction back.

A wrong "yes" silently ends a rule, while a wrong "no" leaves a line that the user can delete. So the
wording must be plain, and what it names must be what the instruction is about.
"""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from handover.facts import cues
from handover.facts.pasted import own_lines, within_reach
from handover.facts.sentences import Sentence, pieces, sentences, words
from handover.text import fold

# revoke names the instruction, permit allows what it forbade, release drops what it demanded.
_KINDS = ("revoke", "permit", "release")

# A plain withdrawal is short, and the patterns backtrack.
_LONGEST = 200


class _Withdrawal(NamedTuple):
    kind: str
    topic: frozenset[str]


class Withdrawn(Struct, frozen=True):
    ended: tuple[str, ...] = ()
    # These still hold: the words that matched each of them matched another too.
    ambiguous: tuple[str, ...] = ()


def withdrawn(prompt: str, instructions: Sequence[str]) -> Withdrawn:
    """Find what the prompt takes back. Each withdrawal in it ends an instruction only if it matches just one."""
    ended: set[str] = set()
    ambiguous: set[str] = set()
    for withdrawal in _withdrawals(prompt):
        matched = {_wording(text) for text in instructions if _concerns(withdrawal, text)}
        if len(matched) == 1:
            ended |= matched
        else:
            ambiguous |= matched
    return Withdrawn(_among(instructions, ended), _among(instructions, ambiguous - ended))


def _wording(instruction: str) -> str:
    return " ".join(words(fold(instruction)))


def _among(instructions: Sequence[str], wordings: set[str]) -> tuple[str, ...]:
    if not wordings:
        return ()
    return tuple(text for text in dict.fromkeys(instructions) if _wording(text) in wordings)


def withdraws(prompt: str, instruction: str) -> bool:
    """Tell whether the prompt plainly takes back this earlier rule or constraint."""
    return any(_concerns(withdrawal, instruction) for withdrawal in _withdrawals(prompt))


@functools.lru_cache(maxsize=8)
def _withdrawals(prompt: str) -> frozenset[_Withdrawal]:
    lines = filter(None, within_reach(list(own_lines(prompt))))
    return frozenset(
        found for line in lines for sentence in sentences(line) for found in _in_sentence(sentence)
    )


def _in_sentence(sentence: Sentence) -> Iterator[_Withdrawal]:
    if sentence.asks or len(sentence.text) > _LONGEST:
        return
    language = cues.language_of(sentence.masked)
    if _may_withdraw(sentence.masked, language):
        for start, end in pieces(sentence.masked, cues.pattern(language, "joint")):
            if found := _in_clause(sentence, start, end, language):
                yield found


def _may_withdraw(text: str, language: str) -> bool:
    # The word test spares most English prompts the cost of compiling the patterns.
    if language == "en" and cues.word_set("en", "withdrawing").isdisjoint(words(text)):
        return False
    return not cues.pattern(language, "hedge").search(text)


def _in_clause(sentence: Sentence, start: int, end: int, language: str) -> _Withdrawal | None:
    if lead := cues.pattern(language, "lead").match(sentence.masked, start, end):
        start = lead.end()
    clause = sentence.masked[start:end].replace("’", "'")
    for kind in _KINDS:
        if match := cues.pattern(language, kind).search(clause):
            left, right = match.span(match.lastindex or 0)
            if topic := _terms(sentence.text[start + left : start + right], language):
                return _Withdrawal(kind, topic)
    return None


def _concerns(withdrawal: _Withdrawal, instruction: str) -> bool:
    language = cues.language_of(instruction)
    instruction = instruction.replace("’", "'")
    terms = _terms(instruction, language)
    if not withdrawal.topic <= terms:
        return False
    if withdrawal.kind == "revoke":
        return True
    forbidden = cues.pattern(language, "forbidden").search(instruction)
    if withdrawal.kind == "release":
        return not forbidden and 2 * len(withdrawal.topic) >= len(terms)
    return forbidden is not None and _allows(withdrawal, forbidden, language)


def _allows(permit: _Withdrawal, forbidden: re.Match[str], language: str) -> bool:
    """Leave to push does not lift a ban on force-pushing: all that was forbidden has to be allowed."""
    banned = _terms(forbidden[forbidden.lastindex or 0], language)
    return bool(banned) and banned <= permit.topic


@functools.lru_cache(maxsize=512)
def _terms(text: str, language: str) -> frozenset[str]:
    """Return rough stems of the words that carry the meaning."""
    if not cues.has_spaces(language):
        text = cues.pattern(language, "empty").sub(" ", text)
        return frozenset(re.findall(r"[a-z0-9_]+|[ァ-ー]+|[가-힣]{1,2}|[^\Wぁ-ゟ]", text.lower()))
    empty = cues.word_set(language, "empty")
    return frozenset(_stem(word) for word in words(text.replace("-", " ")) if word not in empty)


def _stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    return word[:-1] if word[-1] == word[-2:-1] else word
