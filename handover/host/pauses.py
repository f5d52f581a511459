"""The times in which the user had recording off, and that no project's journal can know of.

A hook under HANDOVER_DISABLE imports this: standard library only. The files hold times, and no text.
"""

import os
import time

from handover.host import folders

FOLDER = "pauses"
_EVERYWHERE = "everywhere"
# A prompt is dated a moment after its hook.
_PROMPT_SECONDS = 5


def _path(name: str) -> str:
    return os.path.join(folders.state_folder(), FOLDER, name)


def _of_session(session: str) -> str:
    return "session-" + session.encode("utf-8", "replace")[:100].hex()


def _append(name: str, word: str, at: float) -> None:
    os.makedirs(folders.state_folder(), mode=0o700, exist_ok=True)
    os.makedirs(os.path.dirname(_path(name)), mode=0o700, exist_ok=True)
    with open(_path(name), "a", encoding="utf-8") as file:
        file.write(f"\n{word} {at!r}")


def _read(name: str) -> list[tuple[str, float]]:
    try:
        with open(_path(name), encoding="utf-8-sig", errors="replace") as file:
            lines = [line.strip().partition(" ") for line in file]
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [(word, float(at)) for word, _, at in lines if at.replace(".", "", 1).isdecimal()]


def note_disabled_hook(session: str, event: str, source: str, transcript: str) -> None:
    """What a session held before it was resumed under HANDOVER_DISABLE is not part of the pause."""
    if event == "SessionStart" and source == "resume" and os.path.isfile(transcript):
        _append(_of_session(session), "from", os.path.getmtime(transcript))
    if event == "UserPromptSubmit":
        _append(_of_session(session), "prompt", time.time())
    elif event not in ("Status", "PostToolUse"):
        _append(_of_session(session), "until", time.time())


def while_disabled(session: str) -> list[tuple[float, float]]:
    pauses, start = {}, 0.0
    for word, at in _read(_of_session(session)):
        if word == "from":
            start = at
        elif word == "prompt":
            pauses[start] = at + _PROMPT_SECONDS
        else:
            pauses[start] = at
    return list(pauses.items())


def note_everywhere(before: list[str], after: list[str]) -> None:
    for agent in {*before} ^ {*after}:
        _append(f"{_EVERYWHERE}-{agent}", "on" if agent in after else "off", time.time())


def while_off_everywhere(agent: str) -> list[tuple[float, float]]:
    pauses: list[tuple[float, float]] = []
    for word, at in _read(f"{_EVERYWHERE}-{agent}"):
        if word == "off":
            pauses.append((at, float("inf")))
        else:
            pauses = [(start, min(end, at)) for start, end in pauses]
    return pauses
