"""The parts of a note. Each module writes some slots' lines from a `Story`, and none does I/O."""

from handover.note import header
from handover.note.lines import Line
from handover.note.parts import around, checks, cut, files, said, state, steps
from handover.note.sheet import Sheet
from handover.note.story import Story
from handover.text import fold

# The rank of a line that mentions what the user saved the note for.
_WANTED = 5


def lines_of(sheet: Sheet) -> list[Line]:
    story = Story(sheet)
    others = (
        []
        if sheet.style.shared
        else header.others(story.words, sheet.others, sheet.branch, sheet.unmentioned)
    )
    found = [*state.blocks(story), *state.lines(story), *files.states(story), *_from_items(story), *others]
    words = [word for word in fold(sheet.style.topic).split() if len(word) > 3]
    return [_favored(line, words) for line in found] if words else found


def lasting_lines(story: Story) -> list[Line]:
    """Those that depend on the items alone, and so can be stored."""
    return [*state.blocks(story), *_from_items(story)]


def _from_items(story: Story) -> list[Line]:
    found = [*around.lines(story), *steps.lines(story), *checks.lines(story), *files.lines(story)]
    if story.style.dialogue:
        found += [*cut.lines(story), *said.lines(story)]
    return found


def _favored(line: Line, words: list[str]) -> Line:
    mentions = any(word in fold(line.forms[-1]) for word in words)
    return line.replace(rank=min(line.rank, _WANTED)) if mentions else line
