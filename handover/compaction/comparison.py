"""How one sentence of a summary bears on one sentence of a statement."""

from functools import cached_property

from msgspec import Struct

from handover.compaction import Verdict
from handover.compaction.sentences import SignedTerms
from handover.compaction.tokens import LIGHT_WEIGHT, vocabulary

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
        score = self.coverage
        if self.sentence.instructs:
            score += 0.25
        if self.changed:
            score -= 0.1
        return score

    def verdict(self) -> Verdict:
        if not self._is_relevant():
            return Verdict.DROPPED
        if self.changed or "withdrawal" in self.sentence.cues - self.statement.cues:
            return Verdict.REVERSED
        if self.restated:
            return Verdict.KEPT
        if self.statement.names and not self.statement.names & self.shared:
            return Verdict.DROPPED
        if self._contradicts():
            return Verdict.REVERSED if self._is_close() else Verdict.DROPPED
        # To mention the subject of a prohibition is not to repeat the prohibition.
        if max(self.statement.signs.values()) < 0 <= min(self.sentence.signs.values()):
            return Verdict.DROPPED
        return Verdict.KEPT

    def may_restate(self) -> bool:
        """Tell whether an instruction could be the statement in other words, though too few agree to say so."""
        has_telling_term = any(self.statement.weights[term] > LIGHT_WEIGHT for term in self.shared)
        if not has_telling_term or self._has_other_subject():
            return False
        return self.statement.coverage(self.shared) >= _DOUBT_COVERAGE

    def _is_relevant(self) -> bool:
        """Tell whether the terms that both have in common are more than chance."""
        if self.sentence.instructs:
            return self._instructs_on_it() and not self._has_other_subject()
        return bool(self.shared) and self._reports_on_it() and not self._has_other_subject()

    def _contradicts(self) -> bool:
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

    def _is_close(self) -> bool:
        """Tell whether the sentence holds enough of the statement, and little enough else, for a contradiction to count."""
        least = _INSTRUCTION_COVERAGE if self.sentence.instructs else 0.9
        return self.coverage >= least and self._focus >= _CONTRADICTION_FOCUS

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
        missing = _solid(self.statement, self.missing - self.restated)
        added = _solid(self.sentence, self.added)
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
