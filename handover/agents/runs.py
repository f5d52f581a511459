"""The commands that the user ran with `!`. The request that follows them may be about them."""

from collections.abc import Iterator

from handover import events
from handover.agents.base import Json, remember
from handover.events import Event, Referent

_MOST_RUNS = 3
_HEAD, _TAIL = 4000, 8000


def keep(state: Json, line: str, exit: int | None, output: str, cwd: str) -> None:
    remember(state.setdefault("runs", []), [line, exit, _ends(output), cwd], _MOST_RUNS)


def take(state: Json, at: float) -> Iterator[Event]:
    for line, exit, output, cwd in state.pop("runs", ()):
        yield events.Reference(at, Referent.RUN, line, text=output)
        yield events.Command(at, line, exit, output, cwd)


def _ends(output: str) -> str:
    """Whole lines, because half a secret would not be recognized."""
    if len(output) <= _HEAD + _TAIL:
        return output
    head, tail = output[:_HEAD].rpartition("\n")[0], output[-_TAIL:].partition("\n")[2]
    return f"{head}\n…\n{tail}"
