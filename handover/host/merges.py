"""Which branches have their work in the default branch: merged, rebased or squashed.

The exact test takes several calls of git for each branch, so a few calls for all of them rule most out first.
"""

from pathlib import Path

from handover.host import git, reflog
from handover.host.folders import Worktree, branch_label
from handover.host.git_command import ask, run

# Patches are compared by their text, so none of the user's settings may shape it.
_PLAIN = (
    *(
        "--no-color",
        "--no-ext-diff",
        "--no-textconv",
        "--src-prefix=a/",
        "--dst-prefix=b/",
        "--unified=3",
        "-M",
    ),
    *("--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic", "--submodule=short"),
)
_LOG = ("--format=commit %H", "--no-show-signature")
_BLOB_IDS = ("--no-color", "--raw", "--no-renames", "--no-abbrev")
# Each commit that the default branch lacks, with its parents.
_Graph = dict[str, list[str]]


def tips(worktree: Worktree) -> dict[str, str]:
    """The commit of each local branch, and of each at the origin as `origin/NAME`."""
    listed = run(
        worktree.root,
        "for-each-ref",
        "--format=%(objectname) %(refname:lstrip=2)",
        "refs/heads",
        "refs/remotes/origin",
    )
    return {
        branch_label(name, worktree.state): tip
        for tip, name in (line.split(" ") for line in listed.splitlines())
    }


def trunk_tips(worktree: Worktree, known: dict[str, str]) -> list[str]:
    """The default branch's, here and at the origin."""
    for name in worktree.trunk_names():
        if found := [known[ref] for ref in (name, f"origin/{name}") if ref in known]:
            return list(dict.fromkeys(found))
    return []


def merged_branches(worktree: Worktree, names: set[str]) -> set[str]:
    """Those of these local branches that are merged."""
    known = tips(worktree)
    own = {name: known[name] for name in names if name in known}
    worked = {tip for name, tip in own.items() if git.was_committed_on(worktree, name)}
    landed = landings(worktree, set(own.values()), worked, trunk_tips(worktree, known))
    return {name for name, tip in own.items() if tip in landed}


def landings(worktree: Worktree, commits: set[str], worked: set[str], trunks: list[str]) -> dict[str, float]:
    """Those of these branch tips that reached the default branch, each with when.

    A branch that has no commit yet is an ancestor too. `worked` has the tips that are known to be a branch's own.
    """
    found: dict[str, float] = {}
    present = run(
        worktree.root, "rev-list", "--no-walk", "--ignore-missing", "--stdin", stdin="\n".join([*commits, ""])
    )
    for trunk in trunks:
        if left := set(present.split()) - found.keys():
            found |= _landed_in(worktree, left, worked, trunk)
    return found


def _landed_in(worktree: Worktree, commits: set[str], worked: set[str], trunk: str) -> dict[str, float]:
    root = worktree.root
    listed = run(root, "rev-list", "--parents", "--stdin", stdin="\n".join([*commits, f"^{trunk}\n"]))
    graph = {commit: parents for commit, *parents in map(str.split, listed.splitlines())}
    found = {}
    inside = commits - graph.keys()
    line = []
    if inside:
        line = run(root, "rev-list", "--first-parent", trunk, "--").split()
    for tip in inside:
        if tip not in line:
            above = set(run(root, "rev-list", "--ancestry-path", f"{tip}..{trunk}", "--").split())
            found[tip] = _time_of(root, next((commit for commit in reversed(line) if commit in above), trunk))
        elif tip in worked:
            found[tip] = _fast_forwarded_at(worktree, tip)
    for tip in _perhaps_copied(worktree, {tip: tip for tip in commits - inside}, graph, trunk):
        if copy := copy_of(root, tip, trunk):
            found[tip] = _time_of(root, copy)
    return found


def _time_of(root: str, commit: str) -> float:
    return float(run(root, "rev-list", "--timestamp", "-1", commit, "--").partition(" ")[0] or 0)


def _fast_forwarded_at(worktree: Worktree, tip: str) -> float:
    """That leaves no commit of its own. The time of a fetch says nothing of when the server did it."""
    moves = (entry for name in worktree.trunk_names() for entry in reflog.of_branch(worktree, name))
    here = (entry.at for entry in moves if entry.commit == tip and not entry.message.startswith("pull"))
    return next(here, 0.0) or _time_of(worktree.root, tip)


def copy_of(root: str | Path, tip: str, trunk: str) -> str:
    """For a branch that is no ancestor of `trunk`: the commit by which it was rebased or squashed into it, if any."""
    base = run(root, "merge-base", trunk, tip).strip()
    if not base:
        return ""
    landed = _landed(root, trunk, [base])
    if landed is None:
        return _with_same_blobs(root, tip, base, trunk)
    own = _patches(root, run(root, "log", "-p", *_PLAIN, *_LOG, "--no-merges", f"{base}..{tip}", "--"))
    if own and all(patch in landed for patch, _ in own):
        return landed[own[0][0]]
    whole = _patches(root, run(root, "diff", *_PLAIN, base, tip, "--"))
    if not whole:
        return ""
    return landed.get(whole[0][0], "")


def _with_same_blobs(root: str | Path, tip: str, base: str, trunk: str) -> str:
    """The commit of `trunk` that made the branch's whole change. This reads no file's contents."""
    whole = run(root, "diff", *_BLOB_IDS, base, tip, "--").strip()
    log = run(root, "log", *_BLOB_IDS, "--format=%x00%H", "-n", "500", trunk, f"^{base}", "--")
    commits = (entry.partition("\n") for entry in log.split("\0"))
    return next((commit for commit, _, change in commits if whole and change.strip() == whole), "")


def _perhaps_copied(worktree: Worktree, tips: dict[str, str], graph: _Graph, trunk: str) -> list[str]:
    """The branches whose whole change, or one of whose commits, is also a commit of the default branch."""
    own = {name: _reach(tip, graph) for name, tip in tips.items()}
    bases = {name: commits - graph.keys() for name, commits in own.items()}
    starts = set[str]().union(*bases.values())
    if starts <= {trunk}:
        return []
    landed = _landed(worktree.root, trunk, run(worktree.root, "merge-base", "--octopus", *starts).split())
    if landed is None:
        return list(tips)
    wholes = [f"{tips[name]} {base}" for name in tips for base in bases[name]]
    copied = _with_patch_among(worktree.root, [*graph, *wholes], set(landed))
    return [name for name, commits in own.items() if commits & copied]


def _landed(root: str | Path, trunk: str, bases: list[str]) -> dict[str, str] | None:
    """By its id, the commit of each patch that the default branch got after these. None if a partial clone lacks some."""
    span = (trunk, *(f"^{base}" for base in bases))
    log = ask(root, "log", "-p", *_PLAIN, *_LOG, "-n", "500", *span, "--")
    if log is None:
        return None
    return dict(_patches(root, log))


def _with_patch_among(root: str, changes: list[str], patches: set[str]) -> set[str]:
    """A change is a commit, with what to compare it to if that is not its parent."""
    diffs = run(root, "diff-tree", "--stdin", "-p", *_PLAIN, stdin="\n".join([*changes, ""]))
    return {commit for patch, commit in _patches(root, diffs) if patch in patches}


def _reach(tip: str, graph: _Graph) -> set[str]:
    """A branch's own commits, and those of the default branch that they start from."""
    found, waiting = set(), [tip]
    while waiting:
        if (commit := waiting.pop()) not in found:
            found.add(commit)
            waiting += graph.get(commit, [])
    return found


def _patches(root: str | Path, diffs: str) -> list[tuple[str, str]]:
    """Each patch's id, with its commit."""
    return [line.partition(" ")[::2] for line in run(root, "patch-id", "--stable", stdin=diffs).splitlines()]
