"""The parts of a note. Each module writes some slots' lines from a `Story`, and none does I/O."""

from dataclasses import replace

from handover.note.lines import Line
from handover.note.parts import around, checks, cut, files, said, state, steps
from handover.note.sheet import Sheet
from handover.note.story import Story
from handover.text import fold

# The rank of a line that mentions what the user saved the note for.
_WANTED = 5


def lines_of(sheet: Sheet) -> list[Line]:
    story = Story(sheet)
    found = [
        *state.lines(story),
        *around.lines(story),
        *steps.lines(story),
        *checks.lines(story),
        *files.lines(story),
    ]
    if sheet.style.dialogue:
        found += [*cut.lines(story), *said.lines(story)]
    words = [word for word in fold(sheet.style.topic).split() if len(word) > 3]
    return [_favored(line, words) for line in found] if words else found


def _favored(line: Line, words: list[str]) -> Line:
    mentions = any(word in fold(line.forms[-1]) for word in words)
    return replace(line, rank=min(line.rank, _WANTED)) if mentions else line
