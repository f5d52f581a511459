"""Cut an English sentence into the clauses that it asserts, and tell a clause's setting from its core.

The questions about a run of words are answered from the lists in `cues/en`.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from handover.config import load
from handover.extract import cues
from handover.extract.cues import Sentence, pieces, words
from handover.text import lazy_regex

_JOINT = lazy_regex(
    r"[,;:]\s+|\s[-–]+\s|—|\.{2,}+(?!/)|\s\(|\)\s|\s(?=(?:and|but|so|because|since|then)\s)", re.I
)
_ORDER_OPENINGS = ("always", "never", "dont", "please", "we")
_LONGEST_WHERE = 6

Words = list[str]

phrases = functools.cache(functools.partial(cues.phrases, "en"))
word_set = functools.cache(functools.partial(cues.word_set, "en"))

_NOT_VERBS = ("no_action", "participle", "subject", "finite", "preposition", "subordinator")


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


def has(name: str, said: Words) -> bool:
    """Tell whether a phrase of this kind is among the words."""
    return phrases(name).find(said) is not None


def has_any(names: tuple[str, ...], said: Words) -> bool:
    return any(has(name, said) for name in names)


def holds(name: str, said: Words) -> bool:
    """Tell whether a word of this kind is among the words."""
    return not word_set(name).isdisjoint(said)


def starts(name: str, said: Words) -> bool:
    """Tell whether the words open with a phrase of this kind."""
    return phrases(name).at(said) > 0


def opens(name: str, said: Words) -> bool:
    """Tell whether the first word is of this kind."""
    return holds(name, said[:1])


def opens_any(names: tuple[str, ...], said: Words) -> bool:
    return any(opens(name, said) for name in names)


def after(name: str, said: Words) -> Words:
    """Return what follows an opening phrase of this kind, or nothing if there is no such opening."""
    length = phrases(name).at(said)
    return said[length:] if length else []


def has_cue(said: Words) -> bool:
    """Tell whether the words could bind at all. This spares most sentences the grammar."""
    return _all_cues().find(_spelled_out(said)) is not None


def looks_ahead(said: list[str]) -> bool:
    """Tell whether the words expressly speak of later work: "from now on", "whenever you"."""
    if found := phrases("lasting").find(said):
        return not opens("interface", said[found[1] :])
    return starts("lasting_if_first", phrases("filler").skip(said))


def is_label(said: Words) -> bool:
    """Recognize "house rule" and the like, with nothing else."""
    return 0 < len(said) == phrases("label").at(said)


def is_comment_on_policy(said: Words) -> bool:
    """Recognize ", always" and ", that's our convention" after an instruction, but not ", always sign it"."""
    return starts("comment_on_policy", said) and not is_verb(after("habit", said))


def is_verb(said: Words) -> bool:
    """Tell whether the words open with the base form of a verb for something an agent can do."""
    if not said or starts("idiom", said):
        return False
    if starts("consult", said) or _is_known_verb(said):
        return True
    return not opens_any(_NOT_VERBS, said) and _is_uninflected(said[0])


def is_command(said: Words) -> bool:
    takes_object = said[1:2] in (["it"], ["them"], ["the"]) and is_verb(said)
    return (_is_known_verb(said) or takes_object) and not _opens_with_noun(said) and not starts("idiom", said)


def _joined(clauses: list[Clause]) -> Words:
    return [word for clause in clauses for word in clause.said]


def _without_filler(said: Words) -> Words:
    return phrases("filler").skip(said)


def _clauses(text: str) -> Iterator[Clause]:
    previous_end = 0
    for start, end in pieces(text, _JOINT):
        if said := _spelled_out(words(text[start:end])):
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
    if opens("preposition", core) and len(core) <= _LONGEST_WHERE:
        return not holds("finite", core)
    return is_label(core) or 0 < len(core) == _time_opening(core)


def _split(core: Words) -> tuple[Words, Words]:
    """Split off a setting that no comma marks: "from now on | use tabs", "when you commit | sign it"."""
    length = 0
    if not starts("preserving", core):
        length = _time_opening(core)
    if not (length or opens_any(("subordinator", "preposition"), core)):
        return [], core
    at = length
    if not _is_bare_time(core, length):
        at = _start_of_order(core)
    return core[:at], _without_filler(core[at:])


def _is_bare_time(core: Words, length: int) -> bool:
    """Tell "from now on" from "next time you", which begins a clause."""
    return length > 0 and not opens("subordinator", core) and "you" not in core[length - 1 : length + 1]


def _start_of_order(core: Words) -> int:
    for index in range(2, len(core) - 1):
        if core[index - 1] in word_set("before_own_verb"):
            continue
        if _follows_its_subject(core, index):
            break
        if core[index] in _ORDER_OPENINGS or is_command(core[index:]):
            return index
    return len(core)


def _follows_its_subject(core: Words, index: int) -> bool:
    """In "when merged the videos don't show", the plural is the subject of what follows."""
    is_plural = core[index - 1].endswith("s")
    return is_plural and core[index] in ("dont", "never", "always") and "you" not in core[:index]


@functools.cache
def _all_cues() -> cues.Phrases:
    listed = load("cues/en")["phrases"]
    return cues.Phrases(
        ",".join([*(listed[name] for name in word_set("cue_lists")), *word_set("manner_verb")])
    )


def _spelled_out(said: Words) -> Words:
    typos = _typos()
    return [typos.get(word, word) for word in said]


@functools.cache
def _typos() -> dict[str, str]:
    """Map each cue word with one letter dropped, doubled or swapped to the word."""
    return {
        typo: word
        for word in word_set("often_mistyped")
        for at in range(1, len(word))
        for typo in (
            word[:at] + word[at + 1 :],
            word[:at] + word[at] + word[at:],
            word[:at] + word[at + 1 : at + 2] + word[at] + word[at + 2 :],
        )
    } | {"u": "you", "dnot": "dont", "dotn": "dont"}


def _time_opening(said: Words) -> int:
    """Return the length of a leading phrase of time such as "from now on" or "next time"."""
    return max(phrases(name).at(said) for name in ("lasting", "lasting_if_first", "next_time"))


def _is_known_verb(said: Words) -> bool:
    return opens("verb", said) or opens("policy_verb", said)


def _is_uninflected(word: str) -> bool:
    return word[0].isalpha() and (word.endswith(("ss", "eed")) or not word.endswith(("ed", "s", "ing", "ly")))


def _opens_with_noun(said: Words) -> bool:
    """Many verbs are nouns too: "build is red", "test always fails"."""
    if said[1:2] in (["what"], ["whatever"], ["sure"], ["me"]):
        return False
    return holds("finite", said[1:3]) or opens("frequency", said[1:])
