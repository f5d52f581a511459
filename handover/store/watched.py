"""The sessions of the clients that `run` has started. Their hooks name them."""

import contextlib
import os
from pathlib import Path

from handover.host.places import Place, read_small
from handover.store import inbox

VARIABLE = "HANDOVER_RUN"
FOLDER = "watched"


def _path(place: Place, run: str) -> Path:
    return Path(place.file(FOLDER, inbox.file_name(run)))


def begin(place: Place, run: str) -> None:
    inbox.subfolder(place, FOLDER)
    _path(place, run).touch(0o600)


def end(place: Place, run: str) -> None:
    _path(place, run).unlink(missing_ok=True)


def report(place: Place, agent: str, session: str) -> None:
    """Called by a session's first hook."""
    run = os.environ.get(VARIABLE, "")
    if run.startswith(f"{agent}-") and _path(place, run).exists():
        with contextlib.suppress(OSError), open(_path(place, run), "a", encoding="utf-8") as file:
            file.write(inbox.file_name(session) + "\n")


def sessions(place: Place, run: str) -> list[str]:
    return read_small(str(_path(place, run))).split()
