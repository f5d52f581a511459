"""Find the clauses that bind in a language whose cue file describes them with patterns.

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
temporary  wording that ties it to the task in hand
"""

from collections.abc import Iterator

from handover.facts.cues import pattern
from handover.facts.sentences import Sentence, Span, pieces


def bind(sentence: Sentence, language: str) -> Iterator[Span]:
    return _Clauses(sentence, language).spans()


class _Clauses:
    def __init__(self, sentence: Sentence, language: str) -> None:
        self.sentence, self.language = sentence, language
        self.bounds = [
            (_past_lead(sentence.masked, start, end, language), end)
            for start, end in pieces(sentence.masked, pattern(language, "joint"))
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
        return pattern(self.language, name).search(text) is not None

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
        worded = self._has("binds", index, index) or self._is_standing_command(first, index)
        return worded and not self._asks(index) and not self._has("ignore", first, index)

    def _is_standing_command(self, first: int, index: int) -> bool:
        if not self._has("command", index, index):
            return False
        return self._has("lasting", first, index) or self._has("standing", first, index)

    def _span(self, first: int, last: int) -> Span:
        sounds_lasting = self._has("lasting", first, last) and not self._has("temporary", first, last)
        lasting = sounds_lasting and not self._has("describes", first, last)
        return Span(self.bounds[first][0], self.bounds[last][1], lasting, sounds_lasting and not lasting)


def _past_lead(text: str, start: int, end: int, language: str) -> int:
    while start < end and text[start].isspace():
        start += 1
    while lead := pattern(language, "lead").match(text, start, end):
        start = lead.end()
    return start
