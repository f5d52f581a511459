"""Choosing what to show when not everything fits. Hooks import this: standard library only."""

from handover.host.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handover.items import Item

_HEADING = 24


class Line(Record):
    slot: str
    # From the briefest form to the fullest.
    forms: tuple[str, ...]
    # The items that deleting it dismisses.
    items: "tuple[Item, ...]"
    # Lower ranks get space first, and each fuller form gets it so much later.
    rank: float
    delay: float = 0
    # A line that introduces the others of its slot, and is left out without them.
    leads: bool = False
    # The slots that take it when a template lacks its own.
    elsewhere: tuple[str, ...] = ()
    # A stored line no longer has its items, and says here that it had some.
    had_items: bool = False


class Fitted(Record):
    shown: list[tuple[Line, str]]
    left_out: list[Line]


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
    return (
        following is not None
        and following.slot == lines[leader].slot
        and bool(following.items or following.had_items)
    )


def joined(entries: list[str]) -> str:
    """List entries follow one another, and all else is set apart."""
    text = entries[0]
    for number in range(1, len(entries)):
        in_list = _is_list_entry(entries[number - 1]) and _is_list_entry(entries[number])
        text += ("\n" if in_list else "\n\n") + entries[number]
    return text


def _is_list_entry(text: str) -> bool:
    marker = next(iter(text[:12].split()), "")
    return marker in ("-", "*", "+", "•") or (
        len(marker) <= 4 and marker[:-1].isdigit() and marker[-1] in ".)"
    )
