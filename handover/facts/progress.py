"""What is remembered of a session between two reads."""

from msgspec import Struct

from handover.events import Ending
from handover.host.json_decoder import decode_json


class Progress(Struct):
    """It is stored as JSON."""

    turn: int = 0
    at: float = 0.0
    started: float = 0.0
    turn_started: float = 0.0
    ending: Ending = Ending.ANSWERED
    # The turns that a rewind can still reach.
    live_turns: list[int] = []
    # The end of the latest reply, which a short answer refers to.
    reply: str = ""
    # Small talk is held back until the turn turns out to hold work.
    idle: bool = False
    # A turn that only writes the note, which must not pass for the end of the request before it.
    noting: bool = False
    # Whether anything was asked for yet. What an agent does before that is no work.
    has_goal: bool = False
    todos: list[tuple[str, bool]] = []
    tokens: int = 0
    window: int = 0
    size: int = 0
    # The ids of another session's requests that this one carries on.
    taken: list[str] = []
    # The session that this one was forked from, or whose plan it implements.
    parent: str = ""
    model: str = ""
    # The ids of cut requests that stay the topic's latest until this turn proves to be more than a side question.
    held: list[str] = []
    may_be_aside: bool = False
    # The mode of the turn in hand, and whether the user has lifted one in it or just before it.
    mode: str = ""
    left_mode: bool = False
    # The client says so, and then not even a limit makes it the cut turn.
    is_aside: bool = False
    # Whether the user asked in this turn to have something remembered.
    remembers: bool = False

    @classmethod
    def restored(cls, stored: str) -> "Progress":
        """Another release may have stored other fields."""
        known = {name: value for name, value in decode_json(stored).items() if name in cls.__struct_fields__}
        progress = cls(**known)
        progress.ending = Ending(progress.ending or Ending.ANSWERED)
        return progress
