"""Find the rules and constraints in a prompt, and those that it takes back, without a model.

English is read by its grammar, in `english`. The cue file of any other language has these patterns:

joint      what separates clauses
lead       fillers before the instruction proper
setting    a clause that only says when or where the next one holds
rider      a clause that completes the one before
question   asks, with or without a question mark
ignore     reported speech, guesses, idioms and one-off exceptions
binds      a prohibition, obligation or preference
command    a plain request, which binds only with `lasting` or `standing` wording
lasting    wording that makes a rule
standing   wording that makes a constraint
describes  wording that may as well report what the program does, and so makes only a candidate
temporary  wording that ties it to the current task
"""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from handover.extract import cues, english
from handover.extract.cues import Sentence, Span
from handover.extract.english import clauses
from handover.extract.pasted import Voice, own_lines, voiced_lines, within_reach
from handover.text import fold, lazy_regex

# Beyond this length a prompt is sure to have some cue word, so looking for one saves nothing.
_WORTH_A_GLANCE = 2000
# Punctuation and emphasis around an instruction, but not the dots of `../x` and `.env`, or the stars of a glob.
_EDGES = lazy_regex(r"^(?:[\s,;:、，]|\.(?![\w/]|\./)|\*{2,3}(?![/.*]))+|(?:[\s.,;:、，]|(?<![/*])\*{2,3})+$")

# revoke names the instruction, permit allows what it forbade, release drops what it demanded.
_KINDS = ("revoke", "permit", "release")

# A plain withdrawal is short, and the patterns backtrack.
_LONGEST = 200


class Instruction(Struct, frozen=True):
    text: str  # verbatim from the prompt
    lasting: bool  # a rule for the whole project, as opposed to a constraint on the current task
    candidate: bool = False  # a constraint that sounds lasting, but not surely enough to be a rule


class Withdrawn(Struct, frozen=True):
    ended: tuple[str, ...] = ()
    # These still hold: the words that matched each of them matched another too.
    ambiguous: tuple[str, ...] = ()


class _Withdrawal(NamedTuple):
    kind: str
    terms: frozenset[str]


def find_instructions(prompt: str) -> list[Instruction]:
    """Return what the user said that binds later turns, in order and without repeats."""
    if (
        len(prompt) <= _WORTH_A_GLANCE
        and cues.is_all_english(prompt)
        and not clauses.has_cue(cues.words(prompt))
    ):
        return []
    found: dict[str, Instruction] = {}
    for line in voiced_lines(prompt):
        for sentence in cues.sentences(line.text):
            for span in _spans(sentence):
                text = _trimmed(sentence.text, span.start, span.end)
                if text and (span.direct or line.voice is not Voice.DOCUMENT):
                    found.setdefault(text, _weighed(text, span, line.voice))
    return list(found.values())


def withdrawn(prompt: str, instructions: Sequence[str]) -> Withdrawn:
    """Find what the prompt takes back. Each withdrawal in it ends an instruction only if it matches just one.

    A wrong "yes" silently ends a rule, while a wrong "no" leaves a line that the user can delete. So the
    wording must be plain, and what it names must be what the instruction is about.
    """
    ended: set[str] = set()
    ambiguous: set[str] = set()
    for withdrawal in _withdrawals(prompt):
        matched = {_wording(text) for text in instructions if _concerns(withdrawal, text)}
        if len(matched) == 1:
            ended |= matched
        else:
            ambiguous |= matched
    return Withdrawn(_among(instructions, ended), _among(instructions, ambiguous - ended))


class _Clauses:
    """Finds the clauses that bind, in a language whose cue file describes them with patterns."""

    def __init__(self, sentence: Sentence, language: str) -> None:
        self.sentence, self.language = sentence, language
        self.bounds = [
            (_past_lead(sentence.masked, start, end, language), end)
            for start, end in cues.pieces(sentence.masked, cues.pattern(language, "joint"))
        ]

    def spans(self) -> Iterator[Span]:
        index = taken = 0
        while index < len(self.bounds):
            first = self._start_of_setting(index, taken)
            if self._binds(first, index):
                index = self._end_of_riders(index)
                yield self._span(first, index)
                taken = index + 1
            index += 1

    def _has(self, name: str, first: int, last: int) -> bool:
        text = self.sentence.masked[self.bounds[first][0] : self.bounds[last][1]].strip()
        return cues.pattern(self.language, name).search(text) is not None

    def _start_of_setting(self, index: int, earliest: int) -> int:
        while index > earliest and self._has("setting", index - 1, index - 1):
            index -= 1
        return index

    def _end_of_riders(self, index: int) -> int:
        while index + 1 < len(self.bounds) and self._has("rider", index + 1, index + 1):
            index += 1
        return index

    def _asks(self, index: int) -> bool:
        return self._has("question", index, index) or (self.sentence.asks and index == len(self.bounds) - 1)

    def _binds(self, first: int, index: int) -> bool:
        worded = self._has("binds", index, index) or self._is_lasting_command(first, index)
        return worded and not self._asks(index) and not self._has("ignore", first, index)

    def _is_lasting_command(self, first: int, index: int) -> bool:
        if not self._has("command", index, index):
            return False
        return self._has("lasting", first, index) or self._has("standing", first, index)

    def _span(self, first: int, last: int) -> Span:
        sounds_lasting = self._has("lasting", first, last) and not self._has("temporary", first, last)
        lasting = sounds_lasting and not self._has("describes", first, last)
        return Span(self.bounds[first][0], self.bounds[last][1], lasting, sounds_lasting and not lasting)


def _spans(sentence: Sentence) -> Iterable[Span]:
    language = cues.language_of(sentence.masked)
    if language == "en":
        return english.bind(sentence)
    return _Clauses(sentence, language).spans()


def _weighed(text: str, span: Span, voice: Voice) -> Instruction:
    match voice:
        case Voice.RULES:
            return Instruction(text, lasting=True)
        case Voice.OWN:
            return Instruction(text, span.lasting, span.candidate)
        case Voice.UNSURE:
            return Instruction(text, lasting=False, candidate=span.lasting or span.candidate)
    return Instruction(text, lasting=False)


def _trimmed(sentence: str, start: int, end: int) -> str:
    text = sentence[start:end]
    if text.count("(") > text.count(")"):
        if sentence.startswith(")", end):
            text += ")"
        else:
            text = text.rpartition("(")[0]
    return _EDGES.sub("", text)


def _past_lead(text: str, start: int, end: int, language: str) -> int:
    while start < end and text[start].isspace():
        start += 1
    while lead := cues.pattern(language, "lead").match(text, start, end):
        start = lead.end()
    return start


def _wording(instruction: str) -> str:
    return " ".join(cues.words(fold(instruction)))


def _among(instructions: Sequence[str], wordings: set[str]) -> tuple[str, ...]:
    if not wordings:
        return ()
    return tuple(text for text in dict.fromkeys(instructions) if _wording(text) in wordings)


@functools.lru_cache(maxsize=8)
def _withdrawals(prompt: str) -> frozenset[_Withdrawal]:
    lines = filter(None, within_reach(list(own_lines(prompt))))
    return frozenset(
        found for line in lines for sentence in cues.sentences(line) for found in _in_sentence(sentence)
    )


def _in_sentence(sentence: Sentence) -> Iterator[_Withdrawal]:
    if sentence.asks or len(sentence.text) > _LONGEST:
        return
    language = cues.language_of(sentence.masked)
    if _may_withdraw(sentence.masked, language):
        for start, end in cues.pieces(sentence.masked, cues.pattern(language, "joint")):
            if found := _in_clause(sentence, start, end, language):
                yield found


def _may_withdraw(text: str, language: str) -> bool:
    # The word test spares most English prompts the cost of compiling the patterns.
    if language == "en" and cues.word_set("en", "withdrawing").isdisjoint(cues.words(text)):
        return False
    return not cues.pattern(language, "hedge").search(text)


def _in_clause(sentence: Sentence, start: int, end: int, language: str) -> _Withdrawal | None:
    if lead := cues.pattern(language, "lead").match(sentence.masked, start, end):
        start = lead.end()
    clause = sentence.masked[start:end].replace("’", "'")
    for kind in _KINDS:
        if match := cues.pattern(language, kind).search(clause):
            left, right = match.span(match.lastindex or 0)
            if terms := _terms(sentence.text[start + left : start + right], language):
                return _Withdrawal(kind, terms)
    return None


def _concerns(withdrawal: _Withdrawal, instruction: str) -> bool:
    language = cues.language_of(instruction)
    instruction = instruction.replace("’", "'")
    terms = _terms(instruction, language)
    if not withdrawal.terms <= terms:
        return False
    if withdrawal.kind == "revoke":
        return True
    forbidden = cues.pattern(language, "forbidden").search(instruction)
    if withdrawal.kind == "release":
        return not forbidden and 2 * len(withdrawal.terms) >= len(terms)
    return forbidden is not None and _allows(withdrawal, forbidden, language)


def _allows(permit: _Withdrawal, forbidden: re.Match[str], language: str) -> bool:
    """Leave to push does not lift a ban on force-pushing: all that was forbidden has to be allowed."""
    banned = _terms(forbidden[forbidden.lastindex or 0], language)
    return bool(banned) and banned <= permit.terms


@functools.lru_cache(maxsize=512)
def _terms(text: str, language: str) -> frozenset[str]:
    """Return rough stems of the words that carry the meaning."""
    if not cues.has_spaces(language):
        text = cues.pattern(language, "empty").sub(" ", text)
        return frozenset(re.findall(r"[a-z0-9_]+|[ァ-ー]+|[가-힣]{1,2}|[^\Wぁ-ゟ]", text.lower()))
    empty = cues.word_set(language, "empty")
    return frozenset(_stem(word) for word in cues.words(text.replace("-", " ")) if word not in empty)


def _stem(word: str) -> str:
    for ending in ("ing", "ed", "es", "s", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending)
            break
    if word[-1] == word[-2:-1]:
        return word[:-1]
    return word
