"""The files that stood beside the database up to format 3, read as the journal entries that replace them.

A hook may import this, through the journal: standard library only.
"""

import contextlib
import json
import shutil
from pathlib import Path
from typing import Any

from handover.host import journal

_IN_JOURNAL = ("sessions", "pauses.json", "imported.json", "forgotten.json", "everywhere", "everywhere.lock")


def as_entries(state: str) -> list[dict[str, Any]]:
    folder = Path(state)
    return [*_pauses(folder), _switch(folder), *_sessions(folder), *_imports(folder), *_forgotten(folder)]


def _switch(folder: Path) -> dict[str, Any]:
    switch, decided = folder / journal.OLD_SWITCH, folder / "everywhere"
    marks = switch.read_text("utf-8", "replace").split()
    if decided.exists():
        chosen = {"by": "everywhere", "grounds": decided.read_text("utf-8", "replace").strip()}
    else:
        chosen = {"by": "on", "grounds": ""}
    return journal.entry(journal.SWITCH, marks=marks, **chosen, at=switch.stat().st_mtime)


def _pauses(folder: Path) -> list[dict[str, Any]]:
    path = folder / "pauses.json"
    try:
        pauses = [(name, float(start), float(end)) for name, start, end in json.loads(path.read_bytes())]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):  # Any earlier turn of any agent may be from such a time.
        pauses = [("", 0.0, path.stat().st_mtime)]
    return [journal.entry(journal.PAUSE, agent=name, start=start, end=end) for name, start, end in pauses]


def _sessions(folder: Path) -> list[dict[str, Any]]:
    entries = []
    for path in sorted(folder.glob("sessions/*.json"), key=lambda path: path.stat().st_mtime):
        with contextlib.suppress(ValueError, TypeError, KeyError):
            stored = json.loads(path.read_bytes())
            fields = {"session": stored["session"], **stored}
            entries.append(journal.entry(journal.SESSION, **fields, at=path.stat().st_mtime))
    return entries


def _imports(folder: Path) -> list[dict[str, Any]]:
    try:
        return [
            journal.entry(journal.IMPORT, session=id, agent=agent, transcript=path, root=root, branch=branch)
            for id, (agent, path, root, branch) in json.loads((folder / "imported.json").read_bytes()).items()
        ]
    except (FileNotFoundError, ValueError, TypeError, AttributeError):  # The next import lists them again.
        return []


def _forgotten(folder: Path) -> list[dict[str, Any]]:
    try:
        marks = list(json.loads((folder / "forgotten.json").read_bytes()))
    except FileNotFoundError:
        return []
    except (ValueError, TypeError):
        marks = [None]  # The project then says that it cannot tell what was forgotten.
    return [journal.entry(journal.FORGOTTEN, mark=mark) for mark in marks]


def replace_with_journal(state: str) -> None:
    """The journal is in place before any file goes, so a kill loses nothing."""
    if journal.exists(state):
        journal.append(state)
    remove(Path(state), (*_IN_JOURNAL, journal.OLD_SWITCH))


def remove(state: Path, names: tuple[str, ...]) -> None:
    for path in (state / name for name in names):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
