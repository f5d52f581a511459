"""What git's reflogs tell of how branches came to be, and where a worktree stood."""

import functools
import os
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from handover.host.folders import Worktree, branch_label
from handover.host.git_command import run

_CHECKOUT, _CREATED = "checkout: moving from ", "branch: Created from "


class ReflogEntry(NamedTuple):
    commit: str
    at: float
    message: str
    # From which branch and to which, if the entry is of a checkout.
    checkout: tuple[str, str] | None = None


def _path(worktree: Worktree, ref: str) -> Path:
    if ref == "HEAD":
        return Path(worktree.git, "logs", ref)
    return Path(worktree.common, "logs", ref)


def entries(worktree: Worktree, ref: str) -> list[ReflogEntry]:
    """Oldest first."""
    labelled = functools.cache(lambda name: branch_label(name, worktree.state))

    def with_checkout(entry: ReflogEntry) -> ReflogEntry:
        if not entry.message.startswith(_CHECKOUT):
            return entry
        source, _, target = entry.message.removeprefix(_CHECKOUT).partition(" to ")
        return entry._replace(checkout=(labelled(source), labelled(target)))

    return list(map(with_checkout, _read(worktree, ref)))


def _read(worktree: Worktree, ref: str) -> list[ReflogEntry]:
    if os.path.isdir(os.path.join(worktree.common, "reftable")):
        lines = run(
            worktree.root, "reflog", "show", "--date=unix", "--format=%H %gd %gs", ref, "--"
        ).splitlines()
        fields = ([*line.split(" ", 2), ""] for line in reversed(lines))
        return [
            ReflogEntry(commit, float(name.rpartition("{")[2][:-1]), words)
            for commit, name, words, *_ in fields
        ]
    try:
        text = _path(worktree, ref).read_text("utf-8", "replace")
    except OSError:
        return []
    found = []
    for line in text.splitlines():
        head, _, message = line.partition("\t")
        words = head.split()
        if len(words) > 3 and words[-2].isdigit():
            found.append(ReflogEntry(words[1], float(words[-2]), message))
    return found


def of_branch(worktree: Worktree, branch: str) -> list[ReflogEntry]:
    return entries(worktree, f"refs/heads/{branch}")


def made_at(worktree: Worktree, branch: str) -> float:
    """When a branch was made here, or 0 if that is not known or it was only taken from a remote."""
    log = of_branch(worktree, branch)
    if not log or not log[0].message.startswith(_CREATED) or log[0].message.endswith(f"/{branch}"):
        return 0.0
    path = _path(worktree, f"refs/heads/{branch}")
    # An entry has whole seconds. While it is the only one, its file knows better.
    if len(log) == 1 and path.exists() and 0 <= (written := path.stat().st_mtime) - log[0].at < 2:
        return written
    return log[0].at


def was_made_from(worktree: Worktree, branch: str, parent: str) -> bool:
    """Whether a branch was made where this worktree stood on `parent`, and checked out from there."""
    log = of_branch(worktree, branch)
    if not log or not log[0].message.startswith(_CREATED):
        return False
    start = branch_label(log[0].message.removeprefix(_CREATED), worktree.state)
    if start not in ("HEAD", parent, f"refs/heads/{parent}") and not start.endswith(f"/{parent}"):
        return False
    for before, entry in pairwise(entries(worktree, "HEAD")):
        if entry.checkout and entry.checkout[1] == branch and entry.at >= log[0].at:
            # One that is made from the remote's copy of `parent` starts further on.
            stood_there = before.commit == log[0].commit or start not in ("HEAD", parent)
            return stood_there and entry.checkout[0] in (parent, log[0].commit)
    return True  # A new worktree starts on its branch with no checkout.


def branch_at(worktree: Worktree, moment: float, likely: str) -> str:
    """The branch that was checked out at a moment since which HEAD has moved. Within a second, `likely` wins."""
    later = [entry for entry in entries(worktree, "HEAD") if entry.checkout and entry.at >= int(moment)]
    sources = [entry.checkout[0] for entry in later if entry.checkout]
    if not sources:
        return likely
    unsure = sum(entry.at == int(moment) for entry in later)
    possible = sources[: unsure + 1]
    if likely in possible or not of_branch(worktree, possible[-1]):
        return likely
    return possible[-1]


def last_visit(worktree: Worktree, branch: str) -> tuple[str, bool]:
    """The commit at which this worktree last left a branch, and whether it had ever committed there."""
    tip, has_committed, is_on_it, before = "", False, False, ""
    for entry in entries(worktree, "HEAD"):
        if entry.checkout:
            if entry.checkout[0] == branch:
                tip = before
            is_on_it = entry.checkout[1] == branch
        elif is_on_it and entry.message.startswith(("commit", "cherry-pick")):
            has_committed = True
        before = entry.commit
    return tip, has_committed


def has_stash_from(worktree: Worktree, branch: str, since: float) -> bool:
    """Whether changes that were stashed on a branch after some moment are still in the stash."""
    starts = (f"WIP on {branch}:", f"On {branch}:")
    return any(
        entry.at >= int(since) and entry.message.startswith(starts)
        for entry in entries(worktree, "refs/stash")
    )
