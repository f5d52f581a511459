"""What `handover.note.lines` lost to `note.parts`."""

from handover.items import Item, Kind, newest_first
from handover.note import parts
from handover.note.lines import Line, Style
from handover.note.sheet import Sheet


def leading_requests(items: list[Item]) -> list[list[Item]]:
    """The latest turn of each session, newest session first."""
    turns: dict[str, list[Item]] = {}
    for item in newest_first(items):
        if item.kind is Kind.REQUEST and item.current:
            turns.setdefault(item.source.session, []).insert(0, item)
    return list(turns.values())[:4]


class Writer:
    def __init__(self, items: list[Item], style: Style) -> None:
        self.items, self.style, self.leading = newest_first(items), style, leading_requests(items)

    def lines(self) -> list[Line]:
        """Every line had an item."""
        found = parts.lines_of(Sheet(self.items, "", "", style=self.style))
        turn = tuple(self.leading[0]) if self.leading else ()
        kept = [line for line in found if line.items or (turn and line.slot == "state")]
        return [Line(line.slot, line.forms, line.items or turn, line.rank, line.delay) for line in kept]
