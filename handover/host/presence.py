"""Whether a session is alive, asked of its client's own files and locks.

A probe says how to ask, as text that can be stored. Hooks import this: standard library only.
"""

import os
import sys
import time

from handover.host import observed, quick_json
from handover.host.folders import read_small

if sys.platform != "win32":
    import fcntl

# `ALIVE` is all that some clients tell. `GONE` is also a probe of its own.
BUSY, IDLE, ALIVE, GONE, UNKNOWN = "busy", "idle", "alive", "gone", "unknown"
_STATUSES = {"busy": BUSY, "waiting": BUSY, "idle": IDLE, "shell": IDLE}
_GAP = "\n"


def by_status_file(folder: str, session: str) -> str:
    """For a client that keeps a JSON file for each of its processes, with `pid`, `sessionId` and `status`."""
    return _GAP.join(("status", session, folder))


def by_lock(path: str) -> str:
    """For a client that holds a lock for as long as it has the session open."""
    return _GAP.join(("lock", "", path))


def by_process(pid: int) -> str:
    started = "".join(_stat(pid)[19:20])
    return _GAP.join(("process", str(pid), started))


def by_observation(session: str, transcript: str, patience: int) -> str:
    """For a client whose process a hook has noted.

    If it records no interruption or no limit, `patience` is for how many seconds a silent transcript still means work.
    """
    return _GAP.join(("observed", session, f"{patience} {transcript}"))


def ask(probe: str) -> str:
    if probe == GONE:
        return GONE
    how, name, detail, *_ = *probe.split(_GAP, 2), "", ""
    try:
        if how == "status":
            return _status(detail, name)
        if how == "lock":
            return _lock(detail)
        if how == "observed":
            return _observed(name, *detail.split(" ", 1))
        if how == "process":
            return _process(int(name), detail)
    except (OSError, ValueError):  # These files are the clients' own business, and may change or be missing.
        return UNKNOWN
    return UNKNOWN


def _status(folder: str, session: str) -> str:
    """A killed client leaves its file behind, with its last status."""
    found = GONE
    for name in os.listdir(folder):
        if not name.endswith(".json") or session not in (text := read_small(os.path.join(folder, name))):
            continue
        fields = quick_json.parse(text)
        if isinstance(fields, dict) and fields.get("sessionId") == session:
            process = _process(int(fields.get("pid", 0)), str(fields.get("procStart", "")))
            if process == ALIVE and found != BUSY:
                found = _STATUSES.get(str(fields.get("status")), ALIVE)
            elif process == UNKNOWN:
                return UNKNOWN
    return found


def _lock(path: str) -> str:
    if sys.platform != "win32":
        try:
            with open(path, "rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            return GONE
        except FileNotFoundError:
            if os.path.isdir(os.path.dirname(path)):
                return GONE
        except BlockingIOError:
            return ALIVE
    return UNKNOWN


def _observed(session: str, patience: str, transcript: str) -> str:
    answer = ask(observed.latest(observed.of(session), observed.PROCESS) or "")
    if answer == ALIVE and 0 < int(patience) < time.time() - os.path.getmtime(transcript):
        return UNKNOWN
    return answer


def _process(pid: int, start: str) -> str:
    """A pid may have been given to another process since."""
    if sys.platform == "win32" or pid <= 0:
        return UNKNOWN
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return GONE
    except PermissionError:
        return UNKNOWN
    fields = _stat(pid)
    if fields and (fields[0] == "Z" or (start.isdigit() and fields[19] != start)):
        return GONE
    return ALIVE


def _stat(pid: int) -> list[str]:
    """What Linux tells of a process, from its state on."""
    return read_small(f"/proc/{pid}/stat").rpartition(")")[2].split()
