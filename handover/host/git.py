"""Questions to git. None of them writes, or takes a lock that could block the user's own git."""

import os
from pathlib import Path

from handover.host import reflog
from handover.host.folders import Worktree, branch_label, locate
from handover.host.git_command import STATUS, ask, is_hash, run
from handover.text import lazy_regex

_RENAME = lazy_regex(r"(?m)^[Bb]ranch: renamed refs/heads/(\S+) to refs/heads/")


def head(worktree: Worktree) -> str:
    if not worktree.git:
        return ""
    return worktree.loose_commit() or run(worktree.root, "rev-parse", "-q", "--verify", "HEAD").strip()


def dirty_files(worktree: Worktree) -> frozenset[str] | None:
    """The changed and new files, relative to the root. None where git cannot say."""
    if not worktree.git or (output := ask(worktree.root, *STATUS)) is None:
        return None
    return frozenset(entry[3:] for entry in output.split("\0") if entry)


def staged_copy(worktree: Worktree, relative: str) -> str | None:
    """The text that git holds for a file, or None if it does not track it."""
    if not worktree.git:
        return None
    return ask(worktree.root, "cat-file", "blob", f":0:{relative}")


def tracked(worktree: Worktree, *paths: str) -> frozenset[str]:
    if not (worktree.git and paths):
        return frozenset()
    output = run(worktree.root, "ls-files", "-z", "--", *paths)
    return frozenset(filter(None, output.split("\0")))


def former_names(worktree: Worktree, branch: str) -> list[str]:
    """The labels that a branch had before `git branch -m`."""
    messages = "\n".join(entry.message for entry in reflog.of_branch(worktree, branch))
    return [branch_label(name, worktree.state) for name in _RENAME.findall(messages) if name != branch]


def was_committed_on(worktree: Worktree, branch: str) -> bool:
    return any(
        entry.message.startswith(("commit", "cherry-pick")) for entry in reflog.of_branch(worktree, branch)
    )


def branches(root: str | Path) -> tuple[set[str], set[str]]:
    """The names of the local branches, and of those on any remote."""
    names = run(root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes").splitlines()
    state = locate(str(root)).state
    local = {branch_label(name.split("/", 2)[2], state) for name in names if name.startswith("refs/heads/")}
    remote = {
        branch_label(name.split("/", 3)[-1], state) for name in names if name.startswith("refs/remotes/")
    }
    return local, remote


def worktree_roots(worktree: Worktree) -> list[str]:
    if not worktree.git:
        return [worktree.root]
    lines = run(worktree.root, "worktree", "list", "--porcelain").splitlines()
    roots = [os.path.realpath(line[9:]) for line in lines if line.startswith("worktree ")]
    return list(dict.fromkeys([worktree.root, *roots]))


def last_change(root: Path, relative: str) -> tuple[str, float]:
    """The hash and time of the commit that last changed a file, or nothing."""
    commit, _, at = run(root, "log", "-1", "--format=%H %ct", "--", relative).strip().partition(" ")
    if not at.isdigit():
        return commit, 0.0
    return commit, float(at)


def may_track(worktree: Worktree, relative: str) -> bool:
    """Whether git tracks a file. If git does not answer, only its index can show that it does not."""
    if not worktree.git:
        return False
    listed = ask(worktree.root, "ls-files", "-z", "--", relative)
    if listed is not None:
        return bool(listed)
    indexes = [Path(worktree.git, "index"), *Path(worktree.git).glob("sharedindex.*")]
    held = [index.read_bytes() for index in indexes if index.is_file()]
    # From version 4 on, names are stored without the start that they share with the one before.
    return any(relative.encode() in index or index[4:8] >= b"\0\0\0\4" for index in held)


def has_commit(root: Path, commit: str) -> bool:
    return is_hash(commit) and ask(root, "cat-file", "-e", commit) is not None


def made_at(worktree: Worktree) -> float:
    """When `git init` or `git clone` ran, by the entries that git leaves alone afterwards. 0 without git."""
    names = ("description", "branches", "hooks", "info", "config", "HEAD", "objects/info", "refs/tags")
    if not worktree.git:
        return 0.0
    paths = (os.path.join(worktree.common, name) for name in names)
    return min(map(os.path.getmtime, filter(os.path.exists, paths)), default=0.0)
