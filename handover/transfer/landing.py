"""Where pulled files go: into a worktree that loses nothing by them, or else into a new one."""

import itertools
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.errors import HandoverError
from handover.transfer import checkout, tree
from handover.transfer.bundle import TooLargeError, TreeState
from handover.transfer.checkout import Move, ObstacleError
from handover.transfer.repository import GitError, Repository
from handover.transfer.tree import PathChange

_RENAMED = re.compile(r"-pulled(?:-\d+)?\Z")


class Arrival(Struct, frozen=True):
    """The files of a bundle, with what this machine knows of them."""

    bundle: str
    state: TreeState
    # The states that this machine sent or pulled, and that these files have grown from.
    earlier: Sequence[TreeState]
    is_note: Callable[[str], bool]
    # Whether two contents of a file differ by nothing but the ignore lines that `on` writes.
    is_same_but_for_our_lines: Callable[[str, bytes, bytes], bool]
    # The files that the state lacks only because the sender could not send them.
    withheld: Collection[str]


def without_notes(repository: Repository, state: TreeState, is_note: Callable[[str], bool]) -> TreeState:
    """`push` sends no unstaged change of a note. One that came all the same would be taken for the user's own edit."""
    changes = tree.differences(repository, state.index, state.files)
    return tree.with_files(repository, state, {each.path: each.old for each in changes if is_note(each.path)})


def sent_name(branch: str) -> str:
    """The name that a branch had before `into_new_worktree` gave it another."""
    return _RENAMED.sub("", branch)


def in_place(repository: Repository, arrival: Arrival, branch: str) -> bool:
    """Bring a worktree up to date, and tell whether that changed it. Raises ObstacleError if that would lose anything."""
    try:
        found = tree.scan(repository, arrival.is_note)
    except TooLargeError:
        raise ObstacleError("it has changes of its own") from None
    now, target = found.state, replace(arrival.state, branch=branch)
    if found.operation:
        raise ObstacleError(f"git is in the middle of {found.operation}")
    if now.branch == branch and _is_same(repository, arrival, now, target):
        return False

    is_clean = _is_same(repository, arrival, now, _clean(repository, now))
    is_as_sent = any(_is_same(repository, arrival, now, state) for state in arrival.earlier)
    if not (found.has_whole_index and (is_clean or is_as_sent)):
        raise ObstacleError("it has changes of its own")
    tip = repository.commit_at(f"refs/heads/{branch}") if branch else ""
    if now.branch == branch and tip and _has_all_of(repository, arrival, tip):
        return False
    if branch and (reason := _why_not_set(repository, arrival, branch, tip)):
        raise ObstacleError(reason)
    if not now.branch and _is_only_here(repository, arrival, now.head):
        raise ObstacleError("its detached HEAD has commits of its own")

    target = _keeping_our_lines(repository, arrival, now, target)
    target = _keeping_withheld(repository, arrival, now, target)
    tips = {branch: (tip, target.head)} if branch else {}
    checkout.carry_out(repository, Move(now, target, arrival.bundle, tips))
    return True


def _clean(repository: Repository, state: TreeState) -> TreeState:
    committed = (
        repository.text("rev-parse", f"{state.head}^{{tree}}") if state.head else repository.empty_tree()
    )
    return TreeState(state.branch, state.head, committed, committed)


def _is_same(repository: Repository, arrival: Arrival, now: TreeState, other: TreeState) -> bool:
    if (now.head, now.index) != (other.head, other.index):
        return False
    try:
        changes = tree.differences(repository, other.files, now.files)
    except GitError:  # `push` keeps no objects, so a state that it sent is known only by its hash.
        return False
    return all(_is_only_our_lines(repository, arrival, change) for change in changes)


def _is_only_our_lines(repository: Repository, arrival: Arrival, change: PathChange) -> bool:
    entries = (change.old, change.new)
    if any(entry and entry.mode != tree.FILE for entry in entries):
        return False
    old, new = (repository.run("cat-file", "blob", entry.hash) if entry else b"" for entry in entries)
    return arrival.is_same_but_for_our_lines(change.path, old, new)


def _has_all_of(repository: Repository, arrival: Arrival, tip: str) -> bool:
    """Whether the work is only commits that this branch has gone on from."""
    state = arrival.state
    if state.head in ("", tip) or not repository.is_ancestor(state.head, tip):
        return False
    was_taken_back = any(tip == earlier.head for earlier in arrival.earlier)
    return not was_taken_back and _is_same(repository, arrival, state, _clean(repository, state))


def _why_not_set(repository: Repository, arrival: Arrival, branch: str, tip: str) -> str:
    """Commits that were sent may have been amended or rebased on the other side."""
    if not tip:
        rival = _rival_of(branch, _branches(repository))
        return f"git cannot have the branch {branch} beside {rival}" if rival else ""
    if any(tip == state.head for state in arrival.earlier):
        return ""
    if arrival.state.head and repository.is_ancestor(tip, arrival.state.head):
        return ""
    return f"the branch {branch} has commits here that the work lacks"


def _branches(repository: Repository) -> list[str]:
    return repository.text("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").splitlines()


def _rival_of(name: str, branches: Collection[str]) -> str:
    """A branch is a file, so `feat` and `feat/a` exclude each other, and on some disks `feat` and `Feat`."""
    wanted = f"{name.casefold()}/"
    for branch in branches:
        other = f"{branch.casefold()}/"
        if wanted.startswith(other) or other.startswith(wanted):
            return branch
    return ""


def _is_only_here(repository: Repository, arrival: Arrival, commit: str) -> bool:
    if any(commit == state.head for state in arrival.earlier):
        return False
    if arrival.state.head and repository.is_ancestor(commit, arrival.state.head):
        return False
    return not repository.text("for-each-ref", "--count=1", "--contains", commit)


def _keeping_our_lines(
    repository: Repository, arrival: Arrival, now: TreeState, target: TreeState
) -> TreeState:
    """An ignore file that the work leaves as it was committed goes on keeping this machine's note private."""
    changed_by_work = {change.path for change in tree.differences(repository, now.index, target.files)}
    kept = {
        change.path: change.new
        for change in tree.differences(repository, now.index, now.files)
        if change.path not in changed_by_work and _is_only_our_lines(repository, arrival, change)
    }
    return tree.with_files(repository, target, kept)


def _keeping_withheld(
    repository: Repository, arrival: Arrival, now: TreeState, target: TreeState
) -> TreeState:
    if not arrival.withheld:
        return target
    kept = {
        change.path: change.old
        for change in tree.differences(repository, now.files, target.files)
        if change.new is None and change.path in arrival.withheld
    }
    return tree.with_files(repository, target, kept)


def into_new_worktree(repository: Repository, arrival: Arrival, in_use: Collection[str]) -> Path:
    """Beside this one. The branch gets another name if its own is `in_use`, or would lose commits."""
    branch = arrival.state.branch
    tip = repository.commit_at(f"refs/heads/{branch}") if branch else ""
    if branch and (branch in in_use or _why_not_set(repository, arrival, branch, tip)):
        branch, tip = _free_name(branch, _branches(repository)), ""

    own = replace(repository, quarantine="")
    start = own.commit(own.empty_tree(), [])
    there = repository.at(_empty_worktree(own, branch, start))
    before = _clean(there, TreeState("", start, "", ""))
    target = replace(arrival.state, branch=branch)
    try:
        checkout.carry_out(
            there, Move(before, target, arrival.bundle, {branch: (tip, target.head)} if branch else {})
        )
    except HandoverError:
        if not checkout.is_unfinished(there):
            repository.ask("worktree", "remove", str(there.root))
        raise
    return there.root


def is_new_worktree(repository: Repository, move: Move) -> bool:
    return move.before.head == repository.commit(repository.empty_tree(), [])


def _free_name(branch: str, branches: Collection[str]) -> str:
    if _rival_of(f"{branch}-pulled", branches) not in ("", f"{branch}-pulled"):
        branch = branch.replace("/", "-")
    names = (f"{branch}-pulled{ending}" for ending in _endings())
    return next(name for name in names if not _rival_of(name, branches))


def _endings() -> Iterator[str]:
    return itertools.chain([""], (f"-{number}" for number in itertools.count(2)))


def _empty_worktree(repository: Repository, branch: str, start: str) -> Path:
    """One that a killed `pull` has left is used again."""
    slug = re.sub(r"[^\w.-]+", "-", branch).strip("-.")[:60] or "pulled"
    listed = repository.text("worktree", "list", "--porcelain")
    for ending in _endings():
        root = repository.root.with_name(f"{repository.root.name}-{slug}{ending}")
        if f"worktree {root.as_posix()}\n" not in listed and not os.path.lexists(root):
            break
        if (
            f"worktree {root.as_posix()}\nHEAD {start}\n" in listed
            and root.is_dir()
            and os.listdir(root) == [".git"]
        ):
            return root
    try:
        repository.run("worktree", "add", "-q", "--detach", str(root), start)
    except GitError as error:
        raise ObstacleError(f"no worktree can be made at {root} ({error.reason})") from None
    return root
