"""Taking a worktree from one state to another, so that nothing is overwritten, and a kill can be made good.

git's own checkout overwrites an ignored file in silence, converts line ends, and cannot go on where it was killed. So
the files are made in the git folder, and then renamed into place. The move is recorded first, under HANDOVER_HEAD,
which keeps both states from being pruned and which no `git push` sends.
"""

import contextlib
import errno
import os
import re
import shutil
import stat
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from handover.errors import HandoverError
from handover.host import system
from handover.transfer import bundle, tree
from handover.transfer.bundle import TreeState
from handover.transfer.repository import GitError, Repository, nul_ended
from handover.transfer.tree import LINK, PROGRAM, SUBMODULE, PathChange

RECORD = "HANDOVER_HEAD"
# This file stands in the git folder from a move's first change to its last.
UNFINISHED = "handover-moving"
_LONGEST_NAME = 255


class ObstacleError(HandoverError):
    """Something in the worktree would be lost. Nothing has been changed."""


class Move(Struct, frozen=True):
    before: TreeState
    after: TreeState
    # The id of the bundle that it brings. Empty for an undo, and for a move that was given up.
    bundle: str
    # For each branch that it sets, the commit before and after. An empty one means no such branch.
    tips: dict[str, tuple[str, str]]


def last_move(repository: Repository) -> Move | None:
    commit = repository.ask("cat-file", "commit", RECORD) or ""
    try:
        return msgspec.json.decode(commit.partition("\n\n")[2], type=Move)
    except msgspec.DecodeError:
        return None


def is_unfinished(repository: Repository) -> bool:
    return repository.path_of(UNFINISHED).exists()


def carry_out(repository: Repository, move: Move, is_resumed: bool = False) -> None:
    lock = repository.path_of("index.lock")
    if lock.exists():
        raise HandoverError(f"Another git process is at work here. If none is, delete {lock}, and try again.")

    hidden, uncommitted = tree.hidden_entries(repository), tree.uncommitted_paths(repository, move.after)
    outside_sparse = {
        path for path in hidden.keys() - uncommitted if not os.path.lexists(repository.root / path)
    }
    changes = tree.differences(repository, move.before.files, move.after.files)
    changes = [change for change in changes if change.path not in outside_sparse]
    _require_safe(repository, changes)
    made = _make_files(repository, move.after, changes, uncommitted)
    _require_free(repository, changes, is_resumed)

    repository = repository.admit()
    if not is_resumed:
        _record(repository, move)
    marker = repository.path_of(UNFINISHED)
    marker.touch()
    for change in changes:
        if change.new is None or (
            change.old and (change.old.mode == SUBMODULE) != (change.new.mode == SUBMODULE)
        ):
            _remove(repository.root, change.path)
    for change in changes:
        if change.new:
            _place(repository.root, change.path, made.get(change.path))
    _set_index(repository, move, hidden.keys() & uncommitted)
    _set_refs(repository, move)
    marker.unlink()


def resume(repository: Repository) -> bool:
    """Finish a move that was killed. One that the user has worked on top of since is given up."""
    move = last_move(repository)
    if move is not None:
        with contextlib.suppress(ObstacleError):
            _require_position(repository, move, [move.before, move.after])
            carry_out(repository, move, is_resumed=True)
            return True
        _record(repository, replace(move, bundle=""))
    repository.path_of(UNFINISHED).unlink()
    return False


def undo(repository: Repository, move: Move) -> None:
    """Changes that were made since to other files stay."""
    tips = {branch: (new, old) for branch, (old, new) in move.tips.items()}
    if move.before.branch and move.before.branch not in tips:
        if move.before.branch in checked_out(repository):
            raise ObstacleError(f"the branch {move.before.branch} is checked out in another worktree")
        tips[move.before.branch] = (move.before.head, move.before.head)
    back = Move(move.after, move.before, "", tips)
    _require_position(repository, back, [move.after])
    carry_out(repository, back)


def drop_record(repository: Repository) -> bool:
    """Tell whether there was one. git then prunes the states that it kept."""
    if repository.ask("rev-parse", "-q", "--verify", RECORD) is None:
        return False
    repository.run("update-ref", "-d", RECORD)
    return True


def checked_out(repository: Repository) -> set[str]:
    lines = repository.text("worktree", "list", "--porcelain").splitlines()
    return {line.removeprefix("branch refs/heads/") for line in lines if line.startswith("branch ")}


def _require_position(repository: Repository, move: Move, states: Sequence[TreeState]) -> None:
    branch, head = tree.position(repository)
    if all(branch != state.branch for state in states) or all(head != state.head for state in states):
        raise ObstacleError("HEAD has moved since")
    for name, tips in move.tips.items():
        if repository.commit_at(f"refs/heads/{name}") not in tips:
            raise ObstacleError(f"the branch {name} has moved since")
    try:
        staged = repository.text("write-tree", "--missing-ok", variables=tree.copy_of_index(repository))
    except GitError:  # It has a conflict.
        staged = ""
    if all(staged != state.index for state in states):
        raise ObstacleError("other changes were staged since")


def _record(repository: Repository, move: Move) -> None:
    kept = [tree.as_commit(repository, state) for state in (move.before, move.after)]
    kept += [tip for tips in move.tips.values() for tip in tips]
    commit = repository.commit(move.before.files, kept, msgspec.json.encode(move))
    repository.run("update-ref", "--create-reflog", "-m", "handover pull", RECORD, commit)


def _require_safe(repository: Repository, changes: Sequence[PathChange]) -> None:
    """What git's own check of a pack cannot know: where this git folder is, and that a disk may ignore case."""
    git_folder = os.path.realpath(repository.worktree.common).casefold()
    links = {change.path.casefold() for change in changes if change.new and change.new.mode == LINK}
    for change in changes:
        folded = PurePosixPath(change.path.casefold())
        is_in_git = Path(str(repository.root / change.path).casefold()).is_relative_to(git_folder)
        is_through_link = change.new and not links.isdisjoint(map(str, folded.parents))
        is_odd = any(part in ("", ".", "..", ".git") for part in change.path.casefold().split("/"))
        is_too_long = any(len(os.fsencode(part)) > _LONGEST_NAME for part in change.path.split("/"))
        if (
            is_in_git
            or is_through_link
            or is_odd
            or is_too_long
            or (system.WINDOWS and re.search(r"[\\:]", change.path))
        ):
            raise HandoverError(
                f"The pushed work was refused: {change.path[:200]!r} is no safe path in a work tree. Nothing was changed."
            )


def _make_files(
    repository: Repository, state: TreeState, changes: Sequence[PathChange], uncommitted: Collection[str]
) -> dict[str, Path]:
    """An uncommitted file gets its very bytes. git makes the others, with this machine's line ends and filters."""
    wanted = {change.path: change.new for change in changes if change.new and change.new.mode != SUBMODULE}
    exact = {path: entry for path, entry in wanted.items() if path in uncommitted and entry.mode != LINK}
    made = {}

    if exact:
        hashes = "".join(f"{entry.hash}\n" for entry in exact.values()).encode()
        sizes = repository.text("cat-file", "--batch-check=%(objectsize)", stdin=hashes).split()
        bundle.require_size(sum(map(int, sizes)), "The uncommitted files have", "Have less pushed.")
        contents, folder, start = (
            repository.run("cat-file", "--batch", stdin=hashes),
            repository.new_folder(),
            0,
        )
        for number, ((path, entry), size) in enumerate(zip(exact.items(), map(int, sizes), strict=True)):
            start = contents.index(b"\n", start) + 1
            made[path] = folder / str(number)
            made[path].touch(0o777 if entry.mode == PROGRAM else 0o666)
            made[path].write_bytes(contents[start : start + size])
            start += size + 1

    if others := [path for path in wanted if path not in exact]:
        folder = repository.new_folder()
        variables = tree.index_of(repository, state.files) | {"GIT_ATTR_SOURCE": state.files}
        prefix = f"--prefix={folder.as_posix()}/"
        repository.run(
            "checkout-index", prefix, "-z", "--stdin", stdin=nul_ended(others), variables=variables
        )
        made |= {path: folder / path for path in others}
    return made


def _require_free(repository: Repository, changes: Sequence[PathChange], is_resumed: bool) -> None:
    """Whatever stands where something is written or removed must be in the state before, and so can be restored."""
    root, by_path = repository.root, {change.path: change for change in changes}
    removed = {change.path.casefold(): change for change in changes if change.old and not change.new}
    expected = {}
    for change in changes:
        if not _has_plain_folders(root, change, by_path) or not os.path.lexists(root / change.path):
            continue
        if stat.S_ISDIR(os.lstat(root / change.path).st_mode):
            _require_empty(root, change, by_path)
            continue
        old, twin = change.old, removed.get(change.path.casefold())
        if old is None and twin and _is_same_file(root / twin.path, root / change.path):
            old = twin.old  # Its name changes only in case, which this disk ignores.
        expected[change.path] = [entry for entry in (old, change.new if is_resumed else None) if entry]

    if in_the_way := sorted(expected.keys() - tree.holding(repository, expected)):
        what = "has changes of its own" if by_path[in_the_way[0]].old else "is an ignored or untracked file"
        raise ObstacleError(f"{in_the_way[0]} {what} here")


def _is_same_file(first: Path, second: Path) -> bool:
    return os.path.lexists(first) and os.path.samestat(os.lstat(first), os.lstat(second))


def _has_plain_folders(root: Path, change: PathChange, changes: Mapping[str, PathChange]) -> bool:
    """Whether the folders of a path are all there. One that is a file or a link must be giving way."""
    folder = root
    for parent in reversed(PurePosixPath(change.path).parents[:-1]):
        if not os.path.lexists(root / parent):
            break
        if not stat.S_ISDIR(os.lstat(root / parent).st_mode):
            if change.new and str(parent) not in changes:
                raise ObstacleError(f"{parent} is an ignored or untracked file here")
            return False
        if os.path.lexists(root / parent / ".git"):
            raise ObstacleError(f"{parent} is a repository of its own here")
        folder = root / parent
    if not os.access(folder, os.W_OK):
        raise ObstacleError(f"the folder {folder} is read-only")
    return folder == (root / change.path).parent


def _require_empty(root: Path, change: PathChange, changes: Mapping[str, PathChange]) -> None:
    """A folder that gives way to a file may hold nothing that stays."""
    if change.new is None or change.new.mode == SUBMODULE:
        return
    for folder, subfolders, names in os.walk(root / change.path):
        links = [name for name in subfolders if os.path.islink(os.path.join(folder, name))]
        for name in (*names, *links):
            path = Path(folder, name).relative_to(root).as_posix()
            if path not in changes:
                raise ObstacleError(f"{path} is an ignored or untracked file here")


def _remove(root: Path, path: str) -> None:
    """With the folders that this leaves empty. A submodule's files stay, as they do when git removes it."""
    target = root / path
    if Path(os.path.realpath(target.parent)) != target.parent:  # A link has taken the place of its folder.
        return
    if tree.is_file_or_link(target):
        target.unlink()
    for folder in (target, *target.parents):
        if folder == root or (os.path.lexists(folder) and (not folder.is_dir() or any(folder.iterdir()))):
            return
        with contextlib.suppress(OSError):
            folder.rmdir()


def _place(root: Path, path: str, made: Path | None) -> None:
    """With nothing made it is a submodule, which gets an empty folder."""
    target = root / path
    for parent in reversed(PurePosixPath(path).parents[:-1]):
        if (root / parent).is_symlink():
            raise HandoverError(
                f"{root / parent} has become a link. Remove it, and run `handover pull` again."
            )
        (root / parent).mkdir(exist_ok=True)
    if made is None:
        target.mkdir(exist_ok=True)
        return

    if target.is_dir() and not target.is_symlink():
        for folder, _, _ in os.walk(target, topdown=False):
            os.rmdir(folder)
    try:
        os.replace(made, target)
    except OSError as error:
        if error.errno != errno.EXDEV:  # The git folder is on another disk.
            raise
        aside = target.with_name(tree.ASIDE)
        aside.unlink(missing_ok=True)
        shutil.copy(made, aside, follow_symlinks=False)
        os.replace(aside, target)


def _set_index(repository: Repository, move: Move, unhidden: Collection[str]) -> None:
    """An entry that stays the same keeps its flags."""
    if marked := {*map(os.fsdecode, move.before.intended), *tree.marked_as_added(repository)}:
        repository.run("update-index", "-z", "--force-remove", "--stdin", stdin=nul_ended(marked))
    for flag in ("--no-assume-unchanged", "--no-skip-worktree") if unhidden else ():
        repository.run("update-index", "-z", flag, "--stdin", stdin=nul_ended(unhidden))
    repository.run("read-tree", "-m", "-i", move.after.index)
    if paths := b"".join(path + b"\0" for path in move.after.intended):
        with contextlib.suppress(GitError):  # Outside a sparse checkout they stay untracked.
            repository.run("add", "-N", "-f", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=paths)
    repository.ask("update-index", "-q", "--refresh")


def _set_refs(repository: Repository, move: Move) -> None:
    """The reflog gets the words that git would give it, which `git switch -` and `host.reflog` read."""
    before, after = move.before, move.after
    for branch, (old, new) in move.tips.items():
        if new and new != old:
            message = "handover pull" if old else "branch: Created from handover pull"
            repository.run("update-ref", "-m", message, f"refs/heads/{branch}", new)

    message = f"checkout: moving from {before.branch or before.head} to {after.branch or after.head}"
    if not after.branch:
        repository.run("update-ref", "--no-deref", "-m", message, "HEAD", after.head)
    elif after.branch != before.branch:
        repository.run("symbolic-ref", "-m", message, "HEAD", f"refs/heads/{after.branch}")

    for branch, (old, new) in move.tips.items():
        if old and not new:
            repository.run("update-ref", "-d", f"refs/heads/{branch}")
