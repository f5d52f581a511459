"""Find a model's quotation in what a person typed. The words that are kept are the person's, never the model's."""

from msgspec import Struct

from handover.extract import cues, rules
from handover.extract.cues import QUOTATION, Sentence, sentences, words
from handover.extract.english import clauses
from handover.extract.pasted import Voice, voiced_lines
from handover.summarize.form import BadEntryError
from handover.summarize.prompt import ShownTurn
from handover.text import fold

_SHORTEST = 6
_PUNCTUATION = " \"'“”‘’「」.。!！*-"


class Quotation(Struct, frozen=True):
    # Whole clauses, so that it cannot leave out a "never" or an "unless".
    text: str
    # It is an instruction, surely typed, that stands alone and is not said to be for now.
    may_last: bool
    is_passing: bool


def find_quotation(quote: str, turn: ShownTurn) -> Quotation:
    if not turn.attended:
        raise BadEntryError(f"no person is known to have typed turn {turn.id}")
    wanted = fold(quote).strip(_PUNCTUATION)
    for line in voiced_lines(turn.prompt):
        if line.voice is Voice.DOCUMENT:
            continue
        for sentence in sentences(line.text):
            if not sentence.asks and _holds(sentence, wanted):
                return _quotation(sentence, line.voice, wanted, turn.prompt)
    raise BadEntryError(f"it is not a statement that the user typed in turn {turn.id}")


def overlap(first: str, second: str) -> bool:
    """Whether either text is part of the other."""
    shorter, longer = sorted((fold(first).strip(_PUNCTUATION), fold(second).strip(_PUNCTUATION)), key=len)
    return shorter in longer


def _holds(sentence: Sentence, wanted: str) -> bool:
    """Words that the user only quotes are not the user's."""
    is_own = any(word.strip(QUOTATION) for word in set(words(wanted)) & set(words(fold(sentence.masked))))
    is_unspaced = not wanted.isascii() and wanted[:2] in fold(sentence.masked)
    return len(wanted.encode()) >= _SHORTEST and wanted in fold(sentence.text) and (is_own or is_unspaced)


def _quotation(sentence: Sentence, voice: Voice, wanted: str, prompt: str) -> Quotation:
    is_passing = _is_passing(sentence)
    for found in rules.find_instructions(prompt):
        if found.text in sentence.text and overlap(found.text, wanted):
            is_unsure = voice is Voice.UNSURE or _needs_context(found)
            return Quotation(found.text, not (is_unsure or is_passing), is_passing)
    return Quotation(sentence.text.strip(" -*"), False, is_passing)


def _needs_context(found: rules.Instruction) -> bool:
    """In another topic nobody knows what "it" or "that folder" was."""
    if found.lasting or found.candidate:
        return False
    return any(clauses.opens("back_reference", [word]) for word in words(found.text))


def _is_passing(sentence: Sentence) -> bool:
    language = cues.language_of(sentence.masked)
    if language == "en":
        return clauses.has("temporary", words(sentence.masked))
    return cues.pattern(language, "temporary").search(sentence.masked) is not None
