"""What is remembered of a session between two reads."""

import json
from dataclasses import dataclass, field, fields

from handover.events import Ending


@dataclass
class Progress:
    """What the extractor remembers of a session between two reads. It is stored as JSON."""

    turn: int = 0
    at: float = 0.0
    started: float = 0.0
    turn_started: float = 0.0
    ending: str = Ending.ANSWERED
    # The turns that a rewind can still reach.
    live_turns: list[int] = field(default_factory=list)
    # The end of the latest reply, which a short answer refers to.
    reply: str = ""
    # Small talk is held back until the turn turns out to hold work.
    idle: bool = False
    # A turn that only writes the note, which must not pass for the end of the request before it.
    noting: bool = False
    has_goal: bool = False
    todos: list[tuple[str, bool]] = field(default_factory=list)
    tokens: int = 0
    window: int = 0
    size: int = 0

    @classmethod
    def restored(cls, stored: str) -> "Progress":
        """An earlier release may have stored other fields."""
        known = {field.name for field in fields(cls)}
        return cls(**{name: value for name, value in json.loads(stored).items() if name in known})
