"""Cut an English sentence into the clauses that it asserts, and tell a clause's setting from its core."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from handover.facts.english import lexicon
from handover.facts.english.lexicon import Words, has, holds, opens, opens_any, phrases, starts
from handover.facts.sentences import Sentence, pieces, words
from handover.text import lazy_regex

_JOINT = lazy_regex(
    r"[,;:]\s+|\s[-–]+\s|—|\.{2,}+(?!/)|\s\(|\)\s|\s(?=(?:and|but|so|because|since|then)\s)", re.I
)
_ORDER_OPENINGS = ("always", "never", "dont", "please", "we")
_LONGEST_PLACE = 6


class Clause(NamedTuple):
    start: int
    end: int
    said: Words
    core: Words  # without fillers and politeness
    joined: bool  # tied to the clause before by a conjunction alone


class Order(Struct, frozen=True):
    """A clause that may bind, at `index` among its sentence's. With its setting and riders it runs from `first` to `last`."""

    clauses: list[Clause]
    first: int
    index: int
    last: int
    setting: Words  # when or where it holds
    core: Words  # what is to be done

    @classmethod
    def at(cls, clauses: list[Clause], index: int, earliest: int) -> "Order":
        first = index
        while first > earliest and _is_setting(clauses[first - 1].core):
            first -= 1
        front, core = _split(clauses[index].core)
        return cls(clauses, first, index, index, _without_filler(_joined(clauses[first:index])) + front, core)

    @property
    def clause(self) -> Clause:
        return self.clauses[self.index]

    @property
    def following(self) -> Words:
        return _joined(self.clauses[self.index + 1 : self.index + 2])

    @property
    def whole(self) -> Words:
        return _joined(self.clauses[self.first : self.last + 1])


def asserted(sentence: Sentence) -> list[Clause]:
    """Return the clauses before the sentence turns into a question or into someone else's words."""
    clauses: list[Clause] = []
    for clause in _clauses(sentence.masked):
        asks = is_question(clause.core, sentence.asks)
        if _hands_over(clause, sentence) or (asks and sentence.asks):
            return clauses
        if not asks:
            clauses.append(clause)
    if sentence.asks and not has("request", _joined(clauses)):
        return clauses[:-1]
    return clauses


def is_question(core: Words, asks: bool) -> bool:
    if opens("question", core) or starts("wonder", core):
        return True
    if core[:1] == ["do"]:
        return core[1:2] in (["i"], ["we"], ["you"], ["they"])
    return opens("auxiliary", core) and (asks or opens("subject", core[1:]))


def _joined(clauses: list[Clause]) -> Words:
    return [word for clause in clauses for word in clause.said]


def _without_filler(said: Words) -> Words:
    return phrases("filler").skip(said)


def _clauses(text: str) -> Iterator[Clause]:
    previous_end = 0
    for start, end in pieces(text, _JOINT):
        if said := lexicon.spelled_out(words(text[start:end])):
            joined = start > 0 and text[previous_end:start].isspace()
            yield Clause(start, end, said, _core(said), joined)
        previous_end = end


def _core(said: Words) -> Words:
    core = _without_filler(said)
    # "remember to" is an order of its own; any other "remember" only introduces one.
    if core[:1] == ["remember"] and core[1:2] != ["to"]:
        return _without_filler(core[1:])
    return core


def _hands_over(clause: Clause, sentence: Sentence) -> bool:
    """Tell whether the clause gives the floor to someone else: "the docs say", "according to", "error:"."""
    if sentence.masked.startswith(":", clause.end) and opens("source", clause.said[-1:]):
        return True
    found = phrases("report").find(clause.said)
    return found is not None and {"i", "you", "we", "dont", "never"}.isdisjoint(clause.said[: found[0]])


def _is_setting(core: Words) -> bool:
    """Tell whether a clause only says when or where the next one holds."""
    if opens("subordinator", core) or starts("trigger_opening", core):
        return True
    if opens("preposition", core) and len(core) <= _LONGEST_PLACE:
        return not holds("finite", core)
    return lexicon.is_label(core) or 0 < len(core) == lexicon.time_opening(core)


def _split(core: Words) -> tuple[Words, Words]:
    """Split off a setting that no comma marks: "from now on | use tabs", "when you commit | sign it"."""
    length = 0 if starts("preserving", core) else lexicon.time_opening(core)
    if not (length or opens_any(("subordinator", "preposition"), core)):
        return [], core
    at = length if _is_bare_time(core, length) else _start_of_order(core)
    return core[:at], _without_filler(core[at:])


def _is_bare_time(core: Words, length: int) -> bool:
    """Tell "from now on" from "next time you", which begins a clause."""
    return length > 0 and not opens("subordinator", core) and "you" not in core[length - 1 : length + 1]


def _start_of_order(core: Words) -> int:
    for index in range(2, len(core) - 1):
        if core[index - 1] in lexicon.word_set("before_own_verb"):
            continue
        if _follows_its_subject(core, index):
            break
        if core[index] in _ORDER_OPENINGS or lexicon.is_command(core[index:]):
            return index
    return len(core)


def _follows_its_subject(core: Words, index: int) -> bool:
    """In "when merged the videos don't show", the plural is the subject of what follows."""
    is_plural = core[index - 1].endswith("s")
    return is_plural and core[index] in ("dont", "never", "always") and "you" not in core[:index]
