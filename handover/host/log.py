"""The log: one file of JSON lines, which hooks, commands and the worker all add to.

Hooks import this: standard library only.
"""

import os
import time

from handover.host import quick_json

NAME = "handover.log"
# The two files before it, the newer first.
ROTATED = (f"{NAME}.1", f"{NAME}.2")
# How the events of `trace` begin.
TRACE = "hook_"
_MOST_BYTES = 1_000_000


def append(folder: str, line: str) -> None:
    """The file is opened for each line, because another process may have rotated or rewritten it."""
    path = os.path.join(folder, NAME)
    newer, older = (os.path.join(folder, name) for name in ROTATED)
    try:
        if os.path.getsize(path) + len(line) >= _MOST_BYTES:
            if os.path.exists(newer):
                os.replace(newer, older)
            os.replace(path, newer)
    except OSError:
        pass  # It is new, another process has just rotated it, or on Windows one has it open.
    with open(path, "ab") as file:
        file.write(line.encode("utf-8", "replace") + b"\n")


def trace(folder: str, action: str, detail: str, when: str = "") -> None:
    """Leave a line for `doctor` and `logs`. It takes no message text, so it needs no redaction."""
    record = {
        "timestamp": when or time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
        "event": TRACE + action,
        "detail": " ".join(detail.split())[:800].encode("utf-8", "replace").decode(),
    }
    append(folder, quick_json.dump(record))
