"""Tell whether a compaction summary kept, dropped or reversed a statement, without a model.

Both texts are read into terms, each with a sign: asked for, refused or only mentioned. The sentence
of the summary that covers most of the statement's terms decides, by whether its signs and values agree.
A paraphrase may share few terms, so a statement is called dropped only if no instruction could be one.
"""

import functools
import re
import unicodedata
from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from handover.compaction import Verdict
from handover.compaction.sentences import LIGHT_WEIGHT, SignedTerms, cues_of, read, tokens, vocabulary
from handover.text import lazy_regex

_FEW_INSTRUCTIONS = 3
_FEW_SENTENCES = 30
_NEIGHBORING_SENTENCES = 3
_SPREAD_COVERAGE = 0.6
_AROUND_QUOTATION = 40
_SENTENCE_END = lazy_regex(r"(?<=[.!?])[\"'”*)]{0,3}\s+|[。！？\n]")
_LIST_ITEM = lazy_regex(r"\s*[-*•]\s")
_SEMICOLON = lazy_regex(r"[;；]")
_CLAUSE_END = lazy_regex(r"[.!?。;,\n]")

# The share of a statement's terms that a sentence must hold. An instruction on the same subject is
# likely to be the statement in other words, while a report may share its words by chance.
_INSTRUCTION_COVERAGE = 0.5
_REPORT_COVERAGE = 0.75
_LOOSE_COVERAGE = 0.3
_DOUBT_COVERAGE = 0.15
_CONTRADICTION_FOCUS = 0.3
# How many words of substance an instruction may add, and still be the same one about something else.
_MOST_ADDED = 2
# More than one word of substance.
_SOLID_WEIGHT = 1.3
# A long statement is shortened by any summary, and may be spread over neighboring sentences.
LONG_STATEMENT = 7


class _Summary(Struct, frozen=True):
    flat: str
    sentences: tuple[SignedTerms, ...]
    places: dict[str, list[int]]
    # The places of the sentences that give an instruction, or stand among those that do.
    among_instructions: frozenset[int]
    is_small: bool


def judge(statement: str, summary: str) -> Verdict:
    """Return what became of `statement` in `summary`. UNKNOWN is for what may be there in other words."""
    read = _read_summary(summary)
    if _is_quoted(statement, read.flat):
        return Verdict.KEPT
    weights = _weigh_sentences(statement, read)
    if weights[Verdict.REVERSED]:
        return Verdict.REVERSED
    kept, unknown, dropped = (
        weights[verdict] for verdict in (Verdict.KEPT, Verdict.UNKNOWN, Verdict.DROPPED)
    )
    if kept and kept >= unknown + dropped:
        return Verdict.KEPT
    if unknown and kept + unknown >= dropped:
        return Verdict.UNKNOWN
    return Verdict.DROPPED


def _weigh_sentences(statement: str, summary: _Summary) -> dict[Verdict, float]:
    weights = dict.fromkeys(Verdict, 0.0)
    for text in _SENTENCE_END.split(statement):
        part = read(text)
        if part.weights:
            verdict = Verdict.KEPT if _is_quoted(text, summary.flat) else _judge_sentence(part, summary)
            weights[verdict] += part.total
    return weights


def _is_quoted(statement: str, flat: str) -> bool:
    """Tell whether the summary repeats the statement, with nothing beside it that turns it around."""
    wanted = _flatten(statement).strip(" \n.!。`")
    if not wanted or wanted.replace("\n", " ") not in flat.replace("\n", " "):
        return False
    words = r"\s".join(map(re.escape, wanted.split()))
    return any(map(_stands, re.finditer(rf"(?<![a-z\d]){words}(?![a-z\d]|\.\d)", flat)))


def _stands(quotation: re.Match[str]) -> bool:
    flat, (start, end) = quotation.string, quotation.span()
    before = _CLAUSE_END.split(flat[max(0, start - _AROUND_QUOTATION) : start])[-1]
    after = _CLAUSE_END.split(flat[end : end + _AROUND_QUOTATION])[0]
    cues = cues_of(tokens(f"{before} , {after}"))
    in_quotes = before.endswith(tuple("\"'“「")) or (before[-1:] == after[:1] == "`")
    turned = cues & {"negation", "contrast", "contrast_after", "skipping"}
    return "withdrawal" not in cues and (in_quotes or not turned)


def _judge_sentence(statement: SignedTerms, summary: _Summary) -> Verdict:
    places = _places_of(statement, summary)
    findings = (
        _finding(Comparison(statement, summary.sentences[position], summary.is_small)) for position in places
    )
    # Between equally good sentences, one that keeps the statement wins: the next agent has been told.
    _, verdict = max(
        findings, key=lambda pair: (pair[0], pair[1] is Verdict.KEPT), default=(0.0, Verdict.DROPPED)
    )
    if verdict is not Verdict.DROPPED:
        return verdict
    if any(_is_spread(statement, summary, position) for position in places):
        return Verdict.KEPT
    instructions = (
        summary.sentences[position] for position in summary.among_instructions.intersection(places)
    )
    if any(Comparison(statement, sentence, summary.is_small).may_restate() for sentence in instructions):
        return Verdict.UNKNOWN
    return Verdict.DROPPED


def _places_of(statement: SignedTerms, summary: _Summary) -> list[int]:
    rivals = vocabulary().rivals
    terms = set(statement.weights).union(*(rivals.get(term, ()) for term in statement.weights))
    return sorted({position for term in terms for position in summary.places.get(term, ())})


def _is_spread(statement: SignedTerms, summary: _Summary, position: int) -> bool:
    if statement.total < LONG_STATEMENT:
        return False
    sentences = summary.sentences[position : position + _NEIGHBORING_SENTENCES]
    return (
        statement.coverage({term for sentence in sentences for term in sentence.weights}) >= _SPREAD_COVERAGE
    )


# MERGED: How one sentence of a summary bears on one sentence of a statement.


class Comparison(Struct, frozen=True, dict=True):
    statement: SignedTerms
    sentence: SignedTerms
    # Among a few instructions, even a small overlap is unlikely to be chance.
    loose: bool

    @cached_property
    def shared(self) -> set[str]:
        return self.statement.weights.keys() & self.sentence.weights.keys()

    @cached_property
    def missing(self) -> set[str]:
        return self.statement.weights.keys() - self.shared

    @cached_property
    def added(self) -> set[str]:
        return self.sentence.weights.keys() - self.shared

    @cached_property
    def restated(self) -> set[str]:
        """The terms that the sentence puts by their opposite: "short" as "not long"."""
        return {term for term in self.missing if False in self._sides(term, vocabulary().opposites)}

    @cached_property
    def changed(self) -> set[str]:
        """The terms for which the sentence has another value."""
        if len(self.missing) == 1 and not self.restated and self._is_replaced(*self.missing):
            return self.missing
        return set(filter(self._has_other_value, self.missing))

    @cached_property
    def matched(self) -> set[str]:
        return self.shared | self.changed | self.restated

    @property
    def coverage(self) -> float:
        return self.statement.coverage(self.matched)

    @property
    def score(self) -> float:
        return self.coverage + (0.25 if self.sentence.instructs else 0.0) - (0.1 if self.changed else 0.0)

    def is_relevant(self) -> bool:
        """Tell whether the terms that both have in common are more than chance."""
        if self.sentence.instructs:
            return self._instructs_on_it() and not self._has_other_subject()
        return bool(self.shared) and self._reports_on_it() and not self._has_other_subject()

    def may_restate(self) -> bool:
        """Tell whether an instruction could be the statement in other words, though too few agree to say so."""
        has_telling_term = any(self.statement.weights[term] > LIGHT_WEIGHT for term in self.shared)
        if not has_telling_term or self._has_other_subject():
            return False
        return self.statement.coverage(self.shared) >= _DOUBT_COVERAGE

    def replaces(self) -> bool:
        return bool(self.changed) or "withdrawal" in self.sentence.cues - self.statement.cues

    def lacks_its_names(self) -> bool:
        return bool(self.statement.names) and not self.statement.names & self.shared

    def contradicts(self) -> bool:
        votes = self._votes()
        opposed = {term for term, vote in votes.items() if vote < 0}
        balance = round(sum(votes.values()), 3)
        # A tie is broken by a value, as in "tabs for indentation" against "indent with spaces, not tabs".
        loses_tie = not balance and bool(opposed & vocabulary().rivals.keys())
        return balance < 0 or loses_tie or bool(opposed & vocabulary().pivots)

    def _votes(self) -> dict[str, float]:
        """The weight of each shared term, negative where the signs disagree."""
        statement, sentence = self.statement, self.sentence
        return {
            term: statement.signs[term] * sentence.signs[term] * statement.weights[term]
            for term in self.shared
        }

    def is_close(self) -> bool:
        """Tell whether the sentence holds enough of the statement, and little enough else, for a contradiction to count."""
        least = _INSTRUCTION_COVERAGE if self.sentence.instructs else 0.9
        return self.coverage >= least and self._focus >= _CONTRADICTION_FOCUS

    def only_mentions(self) -> bool:
        """To mention the subject of a prohibition is not to repeat the prohibition."""
        return max(self.statement.signs.values()) < 0 <= min(self.sentence.signs.values())

    @property
    def _weight(self) -> float:
        return self.statement.weight_of(self.matched)

    @property
    def _focus(self) -> float:
        """A sentence that says little else is more likely a restatement than one that has the words in passing."""
        return self._weight / self.sentence.total

    def _instructs_on_it(self) -> bool:
        if self.loose and self._weight >= 1 and self.coverage >= _LOOSE_COVERAGE:
            return True
        is_solid = self.coverage >= _INSTRUCTION_COVERAGE and self._weight >= _SOLID_WEIGHT
        return self._focus >= 0.2 and (self.coverage >= 0.7 or is_solid)

    def _reports_on_it(self) -> bool:
        if self.statement.total >= LONG_STATEMENT:
            return self.coverage >= _INSTRUCTION_COVERAGE
        if min(self.coverage, self._focus) >= 0.6 and self._weight >= _SOLID_WEIGHT:
            return True
        return self.coverage >= _REPORT_COVERAGE and self._focus >= self._least_focus()

    def _least_focus(self) -> float:
        if not self.statement.cues & {"directive", "negation"}:
            return 0.0
        return 0.2 if self.coverage > 0.85 else 0.45

    def _has_other_subject(self) -> bool:
        """Tell "never delete the backups" from "never delete the logs", which is another instruction."""
        if self.changed or self.statement.total >= LONG_STATEMENT:
            return False
        # Where more differs than the one word, that is as likely a paraphrase.
        missing, added = (
            _solid(self.statement, self.missing - self.restated),
            _solid(self.sentence, self.added),
        )
        if len(missing) > 1 or len(added) > _MOST_ADDED or any(vote < 0 for vote in self._votes().values()):
            return False
        return any(self._displaces(other, term) for term in missing for other in added)

    def _displaces(self, other: str, term: str) -> bool:
        # The first term is usually the verb, and without it an unlisted word is most often a synonym.
        has_same_verb = self.statement.order[0] in self.shared
        may_be_synonym = not (has_same_verb or {term, other} <= vocabulary().entries.keys())
        return not may_be_synonym and bool(
            _beside(self.statement, term) & _beside(self.sentence, other) & self.shared
        )

    def _sides(self, term: str, related: dict[str, set[str]]) -> set[bool]:
        """For each related term that the sentence adds, whether it has the sign that `term` has in the statement."""
        sign = self.statement.signs[term] or 1
        return {sign == (self.sentence.signs[other] or 1) for other in self.added & related.get(term, set())}

    def _has_other_value(self, term: str) -> bool:
        has_other_number = term[0].isdigit() and any(other[0].isdigit() for other in self.added)
        return (
            has_other_number or True in self._sides(term, vocabulary().rivals) or self._has_other_name(term)
        )

    def _has_other_name(self, term: str) -> bool:
        # Summaries are full of names, so another one is a changed value only where the subject is the same.
        has_context = len(self.shared) > 1 and self.statement.coverage(self.shared) >= 0.55
        if not has_context or term not in self.statement.names or self.statement.signs[term] < 0:
            return False
        beside = self.statement.neighbors(term)
        return any(beside & self.sentence.neighbors(other) for other in self.added & self.sentence.names)

    def _is_replaced(self, term: str) -> bool:
        """Tell whether the sentence asks for the same but for `term`, which a paraphrase seldom does."""
        statement, sentence = self.statement, self.sentence
        # To forbid one more thing takes nothing back.
        if statement.weights[term] < 1 or statement.signs[term] < 0:
            return False
        other = _in_place_of(statement.order, statement.order.index(term), sentence.order)
        return sentence.weights.get(other) == 1 and statement.signs[term] == sentence.signs[other]


def _finding(comparison: Comparison) -> tuple[float, Verdict]:
    verdict = _verdict_of(comparison)
    return (0.0 if verdict is Verdict.DROPPED else comparison.score), verdict


def _verdict_of(comparison: Comparison) -> Verdict:
    if not comparison.is_relevant():
        return Verdict.DROPPED
    if comparison.replaces():
        return Verdict.REVERSED
    if comparison.restated:
        return Verdict.KEPT
    if comparison.lacks_its_names():
        return Verdict.DROPPED
    if comparison.contradicts():
        return Verdict.REVERSED if comparison.is_close() else Verdict.DROPPED
    return Verdict.DROPPED if comparison.only_mentions() else Verdict.KEPT


@functools.lru_cache(maxsize=4)
def _read_summary(summary: str) -> _Summary:
    sentences: list[SignedTerms] = []
    among_instructions = set()
    for paragraph in _paragraphs(summary):
        start = len(sentences)
        sentences += map(read, _sentences(paragraph))
        among_instructions |= {
            start + position for position in _instructing(sentences[start:], "\n" in paragraph)
        }
    places = defaultdict(list)
    for position, sentence in enumerate(sentences):
        for term in sentence.weights:
            places[term].append(position)
    instructions = sum(sentence.instructs for sentence in sentences)
    is_small = instructions <= _FEW_INSTRUCTIONS and len(sentences) <= _FEW_SENTENCES
    return _Summary(
        _flatten(summary), tuple(sentences), dict(places), frozenset(among_instructions), is_small
    )


def _paragraphs(summary: str) -> list[str]:
    """A list belongs to the line before it."""
    paragraphs: list[str] = []
    for line in filter(str.strip, summary.splitlines()):
        if paragraphs and _LIST_ITEM.match(line):
            paragraphs[-1] += f"\n{line}"
        else:
            paragraphs.append(line)
    return paragraphs


def _sentences(paragraph: str) -> list[str]:
    """A summary lists several rules in one sentence."""
    parts = (part for sentence in _SENTENCE_END.split(paragraph) for part in _SEMICOLON.split(sentence))
    return list(filter(str.strip, parts))


def _instructing(paragraph: list[SignedTerms], is_list: bool) -> set[int]:
    """Among instructions, one needs no "must", as in "Colors come from the theme"."""
    cued = [position for position, sentence in enumerate(paragraph) if sentence.instructs]
    refusing = {position for position, sentence in enumerate(paragraph) if sentence.refuses}
    if not cued:
        return refusing
    if is_list:
        return set(range(len(paragraph)))
    return {*range(cued[0], cued[-1] + 1), *refusing}


def _flatten(text: str) -> str:
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'").replace("**", "")
    return re.sub(r"\s+", lambda space: "\n" if "\n" in space[0] else " ", text)


def _solid(meaning: SignedTerms, terms: set[str]) -> set[str]:
    return {term for term in terms if meaning.weights[term] >= 1}


def _beside(meaning: SignedTerms, term: str) -> set[str]:
    """The terms on either side of this one, past any that say little."""
    solid = [other for other in meaning.order if meaning.weights[other] > LIGHT_WEIGHT]
    index = solid.index(term)
    return {*solid[:index][-1:], *solid[index + 1 : index + 2]}


def _in_place_of(original: tuple[str, ...], index: int, copy: tuple[str, ...]) -> str:
    """Return the term that `copy` has for the original's at `index`, if it is otherwise the same."""
    size = len(original)
    if size < 3 or not index or size < len(copy) - 1:
        return ""
    for start in range(len(copy) - size + 1):
        part = copy[start : start + size]
        if (*part[:index], original[index], *part[index + 1 :]) == original:
            return part[index]
    return ""
