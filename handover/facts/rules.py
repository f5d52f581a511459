"""Find the rules and constraints in a prompt, without a model."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from handover.facts import cues, english, patterned
from handover.facts.layout import Line, Voice, voiced_lines
from handover.facts.pasted import own_words
from handover.facts.replies import cancels_request, is_continuation, is_short_answer, is_small_talk
from handover.facts.sentences import Sentence, Span, sentences, words
from handover.facts.withdrawals import Withdrawn, withdrawn, withdraws
from handover.text import lazy_regex

__all__ = [
    "Instruction",
    "Withdrawn",
    "cancels_request",
    "find_instructions",
    "is_continuation",
    "is_short_answer",
    "is_small_talk",
    "own_words",
    "withdrawn",
    "withdraws",
]

# Beyond this length a prompt is sure to have some cue word, so looking for one saves nothing.
_WORTH_A_GLANCE = 2000
# Punctuation and emphasis around an instruction, but not the dots of `../x` and `.env`, or the stars of a glob.
_EDGES = lazy_regex(r"^(?:[\s,;:、，]|\.(?![\w/]|\./)|\*{2,3}(?![/.*]))+|(?:[\s.,;:、，]|(?<![/*])\*{2,3})+$")


class Instruction(Struct, frozen=True):
    text: str  # verbatim from the prompt
    lasting: bool  # a rule for the whole project, as opposed to a constraint on the task in hand
    candidate: bool = False  # a constraint that sounds lasting, but not surely enough to be a rule


def find_instructions(prompt: str) -> list[Instruction]:
    """Return what the user said that binds later turns, in order and without repeats."""
    if _has_no_cue(prompt):
        return []
    found: dict[str, Instruction] = {}
    for line in voiced_lines(prompt):
        for instruction in _in_line(line):
            found.setdefault(instruction.text, instruction)
    return list(found.values())


def _has_no_cue(prompt: str) -> bool:
    if len(prompt) > _WORTH_A_GLANCE:
        return False
    return cues.is_all_english(prompt) and not english.has_cue(words(prompt))


def _in_line(line: Line) -> Iterator[Instruction]:
    for sentence in sentences(line.text):
        for span in _spans(sentence):
            text = _trimmed(sentence.text, span.start, span.end)
            if text and (span.direct or line.voice is not Voice.DOCUMENT):
                yield _weighed(text, span, line.voice)


def _spans(sentence: Sentence) -> Iterable[Span]:
    language = cues.language_of(sentence.masked)
    return english.bind(sentence) if language == "en" else patterned.bind(sentence, language)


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
        text = sentence[start : end + 1] if sentence.startswith(")", end) else text.rpartition("(")[0]
    return _EDGES.sub("", text)
