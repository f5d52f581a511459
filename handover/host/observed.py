"""What hooks and `run` saw of a session and its transcript leaves out. Hooks import this: standard library only.

A session has one file of JSON lines, each with its time in `at` and some of the facts below. None holds typed text.
"""

import os
import time

from handover.host import folders, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FOLDER = "observed"
# The client's process as a probe of `presence`, or nothing once it has let go of the session.
PROCESS = "process"
# Whether the client's command line says that a script runs it.
SCRIPT = "script"
# Whether the client is in plan mode.
PLANS = "plans"
# The client has stopped trying: at a "limit", after an "error", or for a cause that it did not name.
GAVE_UP, RESETS = "gave up", "resets"
# The length and checksum of a prompt that was answered as a command, and of one that was typed on after it.
COMMAND, TYPED_ON = "command", "typed on"


def path(session: str) -> str:
    """A session's id is the client's word, so it must not be able to name a path."""
    name = "".join(char for char in session[:80] if char.isalnum() or char in "-_")
    return os.path.join(folders.state_folder(), FOLDER, f"{name}.jsonl")


def of(session: str) -> "list[dict[str, Any]]":
    try:
        with open(path(session), "rb") as file:
            lines = file.read().decode("utf-8", "replace").splitlines()
    except OSError:
        return []
    entries = []
    for line in lines:
        try:
            entry = quick_json.parse(line)
        except ValueError:  # Its writer was killed.
            continue
        if isinstance(entry, dict) and isinstance(entry.get("at"), float):
            entries.append(entry)
    return entries


def latest(entries: "list[dict[str, Any]]", fact: str, until: float = float("inf")) -> "Any":
    """None if the fact was not noted by that time."""
    return next((entry[fact] for entry in reversed(entries) if fact in entry and entry["at"] <= until), None)


def note(session: str, facts: "dict[str, Any]") -> None:
    line = quick_json.dump({"at": time.time(), **facts}) + "\n"
    try:
        os.makedirs(folders.state_folder(), mode=0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path(session)), mode=0o700, exist_ok=True)
        with open(path(session), "ab") as file:
            file.write(line.encode())
    except OSError:  # A full or read-only disk must not cost the session its brief.
        return
