"""A state's commits and files as a git pack."""

import os
from collections.abc import Sequence

from handover.errors import HandoverError
from handover.transfer import bundle, tree
from handover.transfer.bundle import Bundle, DamagedBundleError, TreeState
from handover.transfer.repository import GitError, Repository

_ADVICE = "Send the commits with `git push` first, or leave out large files."


def unsent_commits(repository: Repository, head: str, known: Sequence[str]) -> tuple[int, list[str]]:
    """How many commits lead from those that the other side has to `head`, and which of those they build on."""
    if not head:
        return 0, []
    wanted = "".join(f"{line}\n" for line in (head, *(f"^{commit}" for commit in known))).encode()
    listed = repository.text("rev-list", "--boundary", "--stdin", stdin=wanted).split()
    if not listed:
        return 0, [head]
    bases = [line[1:] for line in listed if line.startswith("-")]
    return len(listed) - len(bases), bases


def pack(repository: Repository, state: TreeState, bases: Sequence[str]) -> bytes:
    commit = tree.as_commit(repository, state)
    # Packing a long history takes minutes. Loose objects shrink in a pack, so this only catches what is far too large.
    on_disk = int(repository.ask("rev-list", "--objects", "--disk-usage", commit, "--not", *bases) or 0)
    if on_disk > 4 * bundle.LIMIT:
        bundle.require_size(on_disk, "The commits and files have", _ADVICE)

    wanted = "".join(f"{line}\n" for line in (commit, *(f"^{base}" for base in bases))).encode()
    return repository.run("pack-objects", "-q", "--revs", "--thin", "--stdout", stdin=wanted)


def require_size(sealed: bytes) -> None:
    bundle.require_size(len(sealed), "The commits, the files and the topic have", _ADVICE)


def unpack(repository: Repository, received: Bundle) -> None:
    """Into a quarantine. git's check refuses a path with `..` or `.git` in any spelling, and a name that stands twice."""
    state, bases = received.manifest.tree, received.manifest.bases
    if state.branch and not _is_branch_name(repository, state.branch):
        raise HandoverError(
            "The pushed work was refused: git allows no such name for a branch. Nothing was changed."
        )
    if not (state.branch or state.head):
        raise DamagedBundleError("it names neither a branch nor a commit")

    try:
        repository.run("index-pack", "--stdin", "--fix-thin", "--fsck-objects", stdin=received.pack)
        commit = tree.as_commit(repository, state)
        repository.run(
            "rev-list", "--objects", "--quiet", "--missing=allow-promisor", commit, "--not", *bases
        )
        for each in (state.index, state.files):
            tree.index_of(repository, each)
    except GitError as error:
        raise HandoverError(
            f"The pushed work was refused: git finds it unsafe or incomplete ({error.reason}). Nothing was changed."
        ) from None

    added = {
        change.path for change in tree.differences(repository, state.index, state.files) if not change.old
    }
    if not added.issuperset(map(os.fsdecode, state.intended)):
        raise DamagedBundleError("it marks a file as added that it does not have")


def _is_branch_name(repository: Repository, name: str) -> bool:
    if name.startswith("-") or name in ("HEAD", "@") or not name.isprintable() or len(name) > 250:
        return False
    return repository.ask("check-ref-format", f"refs/heads/{name}") is not None
