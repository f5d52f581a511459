"""Keeping track of whether a session's turns may change anything."""

from collections.abc import Iterator

from handover import events
from handover.agents.base import Json


def change(state: Json, mode: str, at: float, is_mid_turn: bool) -> Iterator[events.Event]:
    """Between two turns a change says nothing of the last one."""
    if mode != state.get("mode", ""):
        state["mode"] = mode
        if is_mid_turn:
            yield events.Mode(at, mode)


def of_new_turn(state: Json, at: float) -> Iterator[events.Event]:
    if state.get("mode"):
        yield events.Mode(at, state["mode"])
