"""How deep a note goes, and what no level drops."""

from handover.items import Item, Kind, Origin, RequestItem, only
from handover.note.fit import Line

# Characters for each level of depth.
BUDGETS = {1: 2000, 2: 4000, 3: 6000}
_RULES_IN_ANY_NOTE = 40
_MUCH_WORK, _MANY_FILES = 25, 10


def level_of(items: list[Item]) -> int:
    """Depth follows the work, and a turn that was cut off gets the most."""
    kinds = [item.kind for item in items]
    work = sum(map(kinds.count, (Kind.REQUEST, Kind.COMMAND, Kind.FILE)))
    is_cut = any(request.awaits_answer for request in only(RequestItem, items))
    return 3 if is_cut or work > _MUCH_WORK or kinds.count(Kind.FILE) > _MANY_FILES else 2


def is_written(line: Line) -> bool:
    """Whether a person wrote the line, or it stands as someone wrote it."""
    return any(
        item.pinned or (item.markdown and item.origin is not Origin.EXTRACTED) for item in line.items[:1]
    )


def lasting(lines: list[Line]) -> set[int]:
    """The lines that a level never drops: what people wrote, and the newest rules."""
    rules = [index for index, line in enumerate(lines) if line.slot == "rules"]
    return {*rules[:_RULES_IN_ANY_NOTE], *(index for index, line in enumerate(lines) if is_written(line))}
