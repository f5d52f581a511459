"""Whether a note's file differs from what was last read or written. Hooks import this: standard library only."""

import os

from handover.host import folders
from handover.host.folders import Worktree
from handover.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_BRANCH_NOTES = "docs/handoff"


def any_of(database: "Connection", paths: list[str], other_notes: dict[str, str]) -> bool:
    """`other_notes` has the fingerprints of the files that are not ours to read."""
    seen = dict(database.execute("select path, seen from note_file"))
    return any(file_fingerprint(path) not in (seen.get(path, ""), other_notes.get(path)) for path in paths)


def note_paths(worktree: Worktree, note_name: str) -> list[str]:
    in_trees = [os.path.join(root, note_name) for root in (worktree.root, *folders.other_roots(worktree))]
    carried = [entry.path for entry in folders.entries(os.path.join(worktree.root, _BRANCH_NOTES))]
    return [os.path.normpath(path) for path in (*in_trees, *folders.notes_in_state(worktree), *carried)]


def file_fingerprint(path: str) -> str:
    """Nothing for a file that is not there."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return fingerprint(file.read(1 << 22))
    except OSError:
        return "unreadable"


def fingerprint(data: bytes) -> str:
    return digest(data.decode("latin-1"), length=16)
