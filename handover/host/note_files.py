"""Where each worktree's note can lie. The hook for a session's start imports this: standard library only."""

import os

from handover.host.places import Place, read_small

FOLDER, NAME = "notes", "HANDOVER.md"


def in_state(place: Place) -> str:
    """By the worktree's name in git, which stays the same when the worktree is moved."""
    if place.git == place.common:
        return place.file(FOLDER, "main", NAME)
    return place.file(FOLDER, f"worktree-{os.path.basename(place.git)}", NAME)


def all_in_state(place: Place) -> list[str]:
    return [os.path.join(folder, NAME) for folder in _entries(place.file(FOLDER))]


def other_roots(place: Place) -> list[str]:
    """The roots of the other worktrees, as git last knew them."""
    if not place.git:
        return []
    roots = []
    if place.git != place.common:
        roots.append(os.path.dirname(place.common))
    for folder in _entries(os.path.join(place.common, "worktrees")):
        if link := read_small(os.path.join(folder, "gitdir")):
            roots.append(os.path.dirname(os.path.realpath(os.path.join(folder, link))))
    return [root for root in roots if root != place.root]


def _entries(folder: str) -> list[str]:
    if not os.path.isdir(folder):
        return []
    return sorted(entry.path for entry in os.scandir(folder) if entry.is_dir())
