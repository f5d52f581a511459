"""Choosing what to show when not everything fits."""

from handover.events import UNFINISHED
from handover.items import Item, Kind, Origin
from handover.note.lines import Line
from handover.values import frozen

# Characters for each level of depth.
BUDGETS = {1: 2000, 2: 4000, 3: 6000}
_HEADING = 24
_RULES_IN_ANY_NOTE = 40
_MUCH_WORK, _MANY_FILES = 25, 10


@frozen
class Fitted:
    shown: list[tuple[Line, str]]
    left_out: list[Line]


def level_of(items: list[Item]) -> int:
    """Depth follows the work, and a turn that was cut off gets the most."""
    kinds = [item.kind for item in items]
    work = sum(map(kinds.count, (Kind.REQUEST, Kind.COMMAND, Kind.FILE)))
    is_cut = any(item.current and item.status in UNFINISHED for item in items)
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


def fit(lines: list[Line], budget: int, free: set[int] | None = None) -> Fitted:
    """Give space by rank, and then to fuller forms. The lines in `free` are shown at no charge."""
    chosen = dict.fromkeys(free or (), 0)
    slots: set[str] = set()
    for index, form in _by_rank(lines, set(chosen)):
        line = lines[index]
        cost = _cost(line, form) + (0 if line.slot in slots else _HEADING)
        if chosen.get(index, -1) == form - 1 and cost <= budget:
            budget -= cost
            chosen[index] = form
            slots.add(line.slot)
    return _fitted(lines, chosen)


def _by_rank(lines: list[Line], free: set[int]) -> list[tuple[int, int]]:
    steps = [
        (line.rank + line.delay * form, index, form)
        for index, line in enumerate(lines)
        for form in range(len(line.forms))
    ]
    return [(index, form) for _, index, form in sorted(steps) if index not in free]


def _cost(line: Line, form: int) -> int:
    return len(line.forms[form]) - (len(line.forms[form - 1]) if form else -2)


def _fitted(lines: list[Line], chosen: dict[int, int]) -> Fitted:
    fitted = Fitted([], [])
    for index, line in enumerate(lines):
        if index not in chosen:
            fitted.left_out.append(line)
        elif not line.leads or _has_followers(lines, chosen, index):
            fitted.shown.append((line, line.forms[chosen[index]]))
    return fitted


def _has_followers(lines: list[Line], chosen: dict[int, int], leader: int) -> bool:
    following = next((lines[index] for index in sorted(chosen) if index > leader), None)
    return following is not None and following.slot == lines[leader].slot and bool(following.items)
