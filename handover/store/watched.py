"""The sessions of the clients that `run` has started. Their hooks name them."""

import contextlib
import os
from dataclasses import replace
from pathlib import Path

from handover.host.places import Place, read_small
from handover.project import Project
from handover.store import inbox, registry

VARIABLE = "HANDOVER_RUN"
FOLDER = "watched"


def _path(place: Place, run: str) -> Path:
    return Path(place.file(FOLDER, inbox.file_name(run)))


def begin(place: Place, run: str) -> None:
    inbox.subfolder(place, FOLDER)
    _path(place, run).touch(0o600)


def end(place: Place, run: str) -> None:
    _path(place, run).unlink(missing_ok=True)


def report(project: Project, agent: str, session: str) -> None:
    """Called by a session's first hook. Only the first session is the client's own for certain."""
    place, run = project.place, os.environ.get(VARIABLE, "")
    if not (run.startswith(f"{agent}-") and _path(place, run).exists()):
        return
    with contextlib.suppress(OSError), open(_path(place, run), "a", encoding="utf-8") as file:
        if not file.tell() and (entry := registry.read(project, session)):
            registry.write(project, replace(entry, launched=True))
        file.write(inbox.file_name(session) + "\n")


def sessions(place: Place, run: str) -> list[str]:
    return read_small(str(_path(place, run))).split()
