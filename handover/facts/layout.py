"""Tell from a prompt's layout whose words each of its lines holds."""

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from handover.facts import cues
from handover.facts.pasted import own_lines, within_reach
from handover.text import lazy_regex

# People seldom type more than this, so a longer prompt may hold a paste that nothing marks.
_LONGEST_TYPED = 1200
_HEADING_REACH = 200
_COLONS = (":", "：")
_HEADING = lazy_regex(r"#{1,6}\s")
_NUMBERED = lazy_regex(r"\s*\d{1,2}[.)]\s")


class Voice(Enum):
    OWN = auto()
    RULES = auto()  # under a heading such as "Ground rules:"
    UNSURE = auto()  # perhaps pasted, or one step among others
    DOCUMENT = auto()  # a plan, a skill or a review, whose "always" and "never" describe the program
    BORROWED = auto()  # introduced as someone else's


class Line(NamedTuple):
    text: str
    voice: Voice


_HEADING_VOICES = (
    ("borrowed", Voice.BORROWED),
    ("rule_heading", Voice.RULES),
    ("spec_heading", Voice.DOCUMENT),
)


def voiced_lines(prompt: str) -> Iterator[Line]:
    """Yield the lines that are neither pasted nor introduced as someone else's."""
    lines = within_reach(list(own_lines(prompt)))
    overall = _overall_voice([line for line in lines if line])
    for text, voice in _under_headings(lines):
        if voice is not Voice.BORROWED:
            yield Line(text, _within(overall, voice, text))
        elif overall is Voice.OWN:
            # Where the borrowed text ends is a guess, so what follows may be more of it.
            overall = Voice.UNSURE


def _within(overall: Voice, voice: Voice, text: str) -> Voice:
    if Voice.DOCUMENT in (overall, voice):
        return Voice.DOCUMENT
    is_step = voice is Voice.OWN and _NUMBERED.match(text)
    return Voice.UNSURE if is_step or overall is Voice.UNSURE else voice


def _overall_voice(lines: list[str]) -> Voice:
    if any(map(_marks_document, lines)):
        return Voice.DOCUMENT
    return Voice.UNSURE if sum(map(len, lines)) > _LONGEST_TYPED else Voice.OWN


def _marks_document(line: str) -> bool:
    text = line.strip()[:_HEADING_REACH]
    if _HEADING.match(text):
        return _voice_under(text) is not Voice.RULES
    # The test spares most prompts the cost of compiling the pattern.
    is_label = any(mark in text for mark in (*_COLONS, "]")) or text.startswith("You are")
    return is_label and cues.pattern(cues.language_of(text), "document").search(text) is not None


def _under_headings(lines: list[str | None]) -> Iterator[Line]:
    """Give each line the voice of the line that introduces its paragraph or section."""
    section = paragraph = Voice.OWN
    begun = False
    for line in lines:
        text = (line or "").strip(" \t\r*")
        if _HEADING.match(text):
            section = paragraph = _voice_under(text)
        elif line and text:
            yield Line(line, paragraph)
            begun = not text.endswith(_COLONS)
            paragraph = paragraph if begun else _introduced(text, paragraph, section)
        elif begun or line is None:
            paragraph = section


def _introduced(introduction: str, paragraph: Voice, section: Voice) -> Voice:
    if paragraph is Voice.BORROWED:
        return paragraph
    voice = _voice_under(introduction)
    return section if voice is Voice.OWN else voice


def _voice_under(heading: str) -> Voice:
    heading = heading[-_HEADING_REACH:]
    language = cues.language_of(heading)
    return next(
        (voice for name, voice in _HEADING_VOICES if cues.pattern(language, name).search(heading)), Voice.OWN
    )
