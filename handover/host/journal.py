"""A project's journal: one file of what nothing else could bring back, with a JSON entry on each line.

Entries are only added, and a later one outranks an earlier. Only `forget` rewrites the file.
The per-turn hook imports this: standard library only.
"""

import os
import time

from handover.host import quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Entry = dict[str, Any]

NAME = "journal.jsonl"
# The kinds of entry. Each line starts with its kind, so that it can be found without parsing the others.
SWITCH, PAUSE, SESSION, IMPORT = "switch", "pause", "session", "import"
ITEM, TOPIC, FORGOTTEN = "item", "topic", "forgotten"
EXCHANGE, PULLED = "exchange", "pulled"
# Up to format 3 this file said that a project was on.
OLD_SWITCH = "enabled"
_LOCK = "journal.lock"


class _Searched:
    """What has been found in a journal's text. A start asks many times, and the journal grows with every session."""

    def __init__(self, text: str, version: tuple[object, ...] = ()) -> None:
        # The whole lines, each after a line break. A last line with no end was cut short by a crash.
        self.text = "\n" + text[: text.rfind("\n") + 1].lstrip("\ufeff")
        self.version = version
        self.lines: dict[str, list[str]] = {}
        self.is_sound = False


_last_searched = _Searched("")


def exists(state: str) -> bool:
    return os.path.exists(os.path.join(state, NAME)) or os.path.exists(os.path.join(state, OLD_SWITCH))


def _text(state: str) -> str:
    return _searched(state).text


def _searched(state: str) -> _Searched:
    """The file is read again only when it has changed: it is only added to, or replaced."""
    global _last_searched
    try:
        with open(os.path.join(state, NAME), "rb") as file:
            status, journal = os.fstat(file.fileno()), _last_searched
            version = (state, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if version != journal.version:
                _last_searched = journal = _Searched(file.read().decode("utf-8", "replace"), version)
            return journal
    except (FileNotFoundError, NotADirectoryError):
        if not exists(state):
            return _Searched("")
        from handover.host import side_files

        return _Searched(_lines(side_files.as_entries(state)))


def _lines(entries: "list[Entry]") -> str:
    return "".join(quick_json.dump(entry) + "\n" for entry in entries)


def _parsed(line: str) -> "Entry | None":
    try:
        entry = quick_json.parse(line)
    except ValueError:
        return None
    is_whole = isinstance(entry, dict) and "kind" in entry and isinstance(entry.get("at"), int | float)
    return entry if is_whole else None  # type: ignore[return-value]


def _start(kind: str, first: dict[str, str]) -> str:
    return "\n" + quick_json.dump({"kind": kind, **first})[:-1]


def entries(state: str, kind: str) -> "list[Entry]":
    """Oldest first."""
    start, journal = _start(kind, {}), _searched(state)
    if kind not in journal.lines:
        journal.lines[kind] = [start[1:] + rest.partition("\n")[0] for rest in journal.text.split(start)[1:]]
    return [entry for entry in map(_parsed, journal.lines[kind]) if entry]


def last(state: str, kind: str, **first: str) -> "Entry | None":
    """The latest entry of a kind, of those whose first fields have these values."""
    text, start = _text(state), _start(kind, first)
    position = len(text)
    while (position := text.rfind(start, 0, position)) >= 0:
        if entry := _parsed(text[position + 1 : text.index("\n", position + 1)]):
            return entry
    return None


def sessions(state: str, latest: int = -1) -> set[str]:
    """The ids of the sessions that may be read, or of those in the latest entries."""
    parts = _text(state).rsplit(_start(SESSION, {"session": ""})[:-1], latest)[1:]
    quoted = {part.partition('", "')[0] for part in parts}
    return {str(quick_json.parse(f'"{id}"')) if "\\" in id else id for id in quoted if "\n" not in id}


def damaged_lines(state: str) -> dict[int, float]:
    """The number of each line that cannot be read, with a time by which it had been written."""
    found: dict[int, float] = {}
    journal = _searched(state)
    if journal.is_sound:
        return found
    lines = journal.text.split("\n")
    later = 0.0
    for number in range(len(lines) - 2, 0, -1):
        line = lines[number].strip()
        if line.startswith('{"kind": "') and line.endswith("}") and (entry := _parsed(line)):
            later = entry["at"]
        elif line:
            found[number] = later or os.path.getmtime(os.path.join(state, NAME))
    journal.is_sound = not found
    return found


def entry(kind: str, **fields: object) -> "Entry":
    return {"kind": kind, **fields, "at": fields.get("at") or time.time()}


def append(state: str, *added: "Entry", sync: bool = True) -> None:
    """A last line that a kill left unfinished is dropped first. Without `sync`, a power cut may lose the new ones."""
    path = os.path.join(state, NAME)
    lock = _lock(state)
    try:
        if not os.path.exists(path):
            _replace(state, _text(state)[1:] + _lines(list(added)))
            return
        with open(path, "r+b") as file:
            file.seek(max(os.path.getsize(path) - 1, 0))
            if file.read(1) != b"\n":
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
            file.seek(0, os.SEEK_END)
            file.write(_lines(list(added)).encode())
            file.flush()
            if sync:
                os.fsync(file.fileno())
    finally:
        os.close(lock)


def amend_session(state: str, session: str, **changes: object) -> None:
    known = last(state, SESSION, session=session)
    if known and {**known, **changes} != known and os.access(state, os.W_OK):
        append(state, {**known, **changes})


def rewrite(state: str, change: "Callable[[Entry], Entry | None]") -> None:
    """Put each entry through `change`, which drops it with None. A damaged line goes too."""
    lock = _lock(state)
    try:
        changed = (change(entry) for entry in map(_parsed, _text(state).split("\n")) if entry)
        _replace(state, _lines([entry for entry in changed if entry]))
    finally:
        os.close(lock)


def _lock(state: str) -> int:
    from handover.host import system

    lock = system.wait_for_lock(os.path.join(state, _LOCK), 10)
    if lock is None:
        raise TimeoutError(f"Another handover process holds the journal in {state}")
    return lock


def _replace(state: str, text: str) -> None:
    from handover.host import system

    system.write_durably(os.path.join(state, NAME), text.encode())
