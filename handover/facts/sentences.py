"""Cut a line into sentences, clauses and words without losing their place in it."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from handover.text import lazy_regex

# Quotations are bounded so that an unclosed mark cannot make the search quadratic.
_QUOTED = lazy_regex(
    r"""`[^`]{1,300}`|"[^"]{1,300}"|“[^“”]{1,300}”|「[^「」]{1,300}」|『[^『』]{1,300}』|«[^«»]{1,300}»"""
    r"""|„[^„“]{1,300}“|(?<!\w)['‘](?:[^'‘’]|(?<=\w)['’](?=[a-z])){1,200}['’](?![a-z])"""
)
_END = lazy_regex(r"(?<![.!?])(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?]+(?=[\s*)]|$)|[。！？]+|\?(?=[^ -~])")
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


@functools.lru_cache(maxsize=4)
def _words(text: str) -> list[str]:
    """One text is asked about several times in a row."""
    return _WORD.findall(text.lower().replace("'", "").replace("’", ""))
