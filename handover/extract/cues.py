"""Text as sentences and words, and the cue phrases of each language, which are compiled only when a prompt needs them."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from handover.config import load
from handover.text import NEVER, lazy_regex

# Quotations are bounded so that an unclosed mark cannot make the search quadratic.
_QUOTED = lazy_regex(
    r"""`[^`]{1,300}`|"[^"]{1,300}"|“[^“”]{1,300}”|「[^「」]{1,300}」|『[^『』]{1,300}』|«[^«»]{1,300}»"""
    r"""|„[^„“]{1,300}“|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=[a-z])){1,200}['’](?![a-z])"""
)
# It begins with the mark, because a pattern that first looks behind is tried at every character.
_END = lazy_regex(
    r"[.!?。！？](?:(?<=[.!?])(?<![.!?].)(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)[.!?]*(?=[\s*)]|$)"
    r"|(?<=[。！？])[。！？]*|(?<=\?)(?=[^ -~]))"
)
_WORD = lazy_regex(r"\w+(?:[-./]\w+)*")
_BULLET = lazy_regex(r"\s*(?:[-*•]\s+(?:\[[ x]\]\s+)?|・|\d{1,2}[.)]\s+)?")

QUOTATION = "_"

# Nobody states an instruction in a sentence this long, and the bound keeps all later work linear.
LONGEST_SENTENCE = 600


class Sentence(NamedTuple):
    text: str
    masked: str  # as long as `text`, with quotations and inline code blanked out
    asks: bool


class Span(NamedTuple):
    """The part of a sentence that binds."""

    start: int
    end: int
    lasting: bool
    candidate: bool = False
    direct: bool = True  # an imperative, as opposed to a statement of how things are to be


class Phrases:
    """A comma-separated list of phrases, matched on whole words."""

    def __init__(self, listed: str) -> None:
        self._by_first: dict[str, list[list[str]]] = {}
        for phrase in sorted(filter(None, map(str.split, listed.split(","))), key=len, reverse=True):
            self._by_first.setdefault(phrase[0], []).append(phrase)

    def at(self, said: list[str], index: int = 0) -> int:
        """Return the length of the longest phrase that starts at `index`, or 0."""
        if index < len(said) and said[index] in self._by_first:
            for phrase in self._by_first[said[index]]:
                if said[index : index + len(phrase)] == phrase:
                    return len(phrase)
        return 0

    def find(self, said: list[str]) -> tuple[int, int] | None:
        """Return the start and end of the first phrase."""
        if not self._by_first.keys().isdisjoint(said):
            for index, word in enumerate(said):
                if word in self._by_first and (length := self.at(said, index)):
                    return index, index + length
        return None

    def skip(self, said: list[str]) -> list[str]:
        """Return the words after any number of leading phrases."""
        index = 0
        while length := self.at(said, index):
            index += length
        return said[index:]


@functools.cache
def phrases(language: str, name: str) -> Phrases:
    listed = load(f"cues/{language}")["phrases"][name]
    if not has_spaces(language):
        listed = " ".join(listed)
    return Phrases(listed)


def has_spaces(language: str) -> bool:
    """Tell whether spaces reliably separate words. Where they do not, each character counts as one."""
    return language not in load("cues/languages")["scripts"]


@functools.cache
def word_set(language: str, name: str) -> frozenset[str]:
    return frozenset(load(f"cues/{language}")["words"][name].split())


@functools.cache
def pattern(language: str, name: str) -> re.Pattern[str]:
    """Compile a pattern. Each of its lines is one alternative; one that a language lacks never matches."""
    lines = load(f"cues/{language}")["patterns"].get(name, NEVER).split("\n")
    return re.compile("|".join(filter(None, lines)), re.IGNORECASE)


def language_of(text: str) -> str:
    """Guess the language from its script or its commonest words. English wins a tie."""
    if language := _by_script(text):
        return language
    votes = _votes(text)
    if votes.count("en") * 2 >= len(votes):
        return "en"
    return max(votes, key=votes.count)


def is_all_english(text: str) -> bool:
    """Tell whether no part of the text could be taken for another language."""
    return not _by_script(text) and set(_votes(text)) <= {"en"}


def go_on_words() -> list[str]:
    """The longest word of each phrase, in any language, that says to go on."""
    longest = {max(phrase.split(), key=len, default="") for phrase in _in_all_languages("continuation")}
    return sorted(longest - {""})


def words_around_go_on() -> set[str]:
    """All that a prompt which only says to go on can be made of."""
    phrases = _in_all_languages("continuation", "assent", "small_talk", "earlier_work", "padding")
    return set(re.findall(r"[^\W_]+", " ".join(phrases)))


def sentences(line: str) -> Iterator[Sentence]:
    """Yield the sentences of one line, without their closing marks."""
    line = _BULLET.sub("", line, count=1)
    masked = _QUOTED.sub(lambda quoted: QUOTATION * len(quoted[0]), line)
    for start, end in pieces(masked, _END):
        if end - start <= LONGEST_SENTENCE:
            mark = masked[end : end + 3].partition(" ")[0]
            yield Sentence(line[start:end], masked[start:end], "?" in mark or "？" in mark)


def pieces(text: str, joint: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each piece between joints that is not blank."""
    start = 0
    for match in joint.finditer(text):
        if text[start : match.start()].strip():
            yield start, match.start()
        start = match.end()
    if text[start:].strip():
        yield start, len(text)


def words(text: str) -> list[str]:
    """Return the words in lower case and without apostrophes, which many people leave out."""
    return list(_words(text))


@functools.cache
def _telltales() -> dict[str, str]:
    listed = load("cues/languages")["telltales"]
    return {word: language for language, found in listed.items() for word in found.split()}


def _by_script(text: str) -> str:
    if text.isascii() or max(text) < "\u3040":
        return ""
    for language, (first, last) in load("cues/languages")["scripts"].items():
        if any(first <= character <= last for character in text):
            return str(language)
    return ""


def _votes(text: str) -> list[str]:
    return list(filter(None, map(_telltales().get, words(text))))


def _in_all_languages(*names: str) -> list[str]:
    languages = ("en", *load("cues/languages")["scripts"], *load("cues/languages")["telltales"])
    listed = (load(f"cues/{language}")["phrases"][name] for language in languages for name in names)
    return [phrase for phrases in listed for phrase in phrases.split(",")]


@functools.lru_cache(maxsize=4)
def _words(text: str) -> list[str]:
    """One text is asked about several times in a row."""
    return _WORD.findall(text.lower().replace("'", "").replace("’", ""))
