"""Which branches have their work in the default branch: merged, rebased or squashed.

The exact test takes several calls of git for each branch, so a few calls for all of them rule most out first.
"""

from pathlib import Path

from handover.host import git
from handover.host.git_command import ask, run
from handover.host.places import Place

_PLAIN = ("--no-color", "--no-ext-diff", "--no-textconv")
_BLOB_IDS = ("--no-color", "--raw", "--no-renames", "--no-abbrev")
# Each commit that the default branch lacks, with its parents.
_Graph = dict[str, list[str]]


def merged_branches(place: Place, names: set[str]) -> dict[str, float]:
    """Those of these local branches that are merged, each with the time of the default branch's tip."""
    listed = run(
        place.root,
        "for-each-ref",
        "--format=%(refname) %(objectname) %(committerdate:unix)",
        "refs/heads",
        "refs/remotes/origin",
    )
    refs = {ref: (tip, float(at or 0)) for ref, tip, at in (line.split(" ") for line in listed.splitlines())}
    tips = {name: refs[f"refs/heads/{name}"][0] for name in names if f"refs/heads/{name}" in refs}
    found: dict[str, float] = {}
    for trunk, at in _trunks(place, refs).items():
        left = {name: tip for name, tip in tips.items() if name not in found}
        found |= dict.fromkeys(_merged_into(place, left, trunk) if left else (), at + 1)
    return found


def _trunks(place: Place, refs: dict[str, tuple[str, float]]) -> dict[str, float]:
    """The tips of the default branch here and at the origin, with their times."""
    for name in git.trunk_names(place):
        if tips := dict(
            refs[ref] for ref in (f"refs/heads/{name}", f"refs/remotes/origin/{name}") if ref in refs
        ):
            return tips
    return {}


def _merged_into(place: Place, tips: dict[str, str], trunk: str) -> list[str]:
    listed = run(
        place.root, "rev-list", "--parents", "--stdin", stdin="\n".join([*tips.values(), f"^{trunk}\n"])
    )
    graph = {commit: parents for commit, *parents in map(str.split, listed.splitlines())}
    inside = {name: tip for name, tip in tips.items() if tip not in graph}
    apart = {name: tip for name, tip in tips.items() if tip in graph}
    suspects = _perhaps_copied(place, apart, graph, trunk)
    return [
        *_with_own_work(place, inside, trunk),
        *(name for name in suspects if is_copied(place.root, name, trunk)),
    ]


def _with_own_work(place: Place, tips: dict[str, str], trunk: str) -> list[str]:
    """A branch that has no commit yet is an ancestor too, and its work is only beginning."""
    line = set(run(place.root, "rev-list", "--first-parent", trunk, "--").split()) if tips else set()
    return [name for name, tip in tips.items() if tip not in line or git.was_committed_on(place, name)]


def is_copied(root: str | Path, branch: str, trunk: str) -> bool:
    """The exact test for a branch that is no ancestor of `trunk`: whether it was rebased or squashed into it."""
    ref = f"refs/heads/{branch}"
    base = run(root, "merge-base", trunk, ref).strip()
    if not base:
        return False
    picks = run(root, "cherry", trunk, ref).splitlines()
    if picks and all(line.startswith("-") for line in picks):
        return True
    whole = _patches(root, run(root, "diff", *_PLAIN, base, ref, "--"))
    landed = _landed(root, trunk, [base])
    if landed is None:
        return _has_same_blobs(root, ref, base, trunk)
    return bool(whole) and whole[0][0] in landed


def _has_same_blobs(root: str | Path, ref: str, base: str, trunk: str) -> bool:
    """Whether one commit of `trunk` made the branch's whole change. This reads no file's contents."""
    whole = run(root, "diff", *_BLOB_IDS, base, ref, "--").strip()
    log = run(root, "log", *_BLOB_IDS, "--format=%x00", "-n", "500", trunk, f"^{base}", "--")
    return bool(whole) and whole in map(str.strip, log.split("\0"))


def _perhaps_copied(place: Place, tips: dict[str, str], graph: _Graph, trunk: str) -> list[str]:
    """The branches whose whole change, or one of whose commits, is also a commit of the default branch."""
    own = {name: _reach(tip, graph) for name, tip in tips.items()}
    bases = {name: commits - graph.keys() for name, commits in own.items()}
    starts = set[str]().union(*bases.values())
    if starts <= {trunk}:
        return []
    landed = _landed(place.root, trunk, run(place.root, "merge-base", "--octopus", *starts).split())
    if landed is None:
        return list(tips)
    wholes = [f"{tips[name]} {base}" for name in tips for base in bases[name]]
    copied = _with_patch_among(place.root, [*graph, *wholes], landed)
    return [name for name, commits in own.items() if commits & copied]


def _landed(root: str | Path, trunk: str, bases: list[str]) -> set[str] | None:
    """The ids of the patches that the default branch got after these commits. None if a partial clone lacks some."""
    span = (trunk, *(f"^{base}" for base in bases))
    log = ask(root, "log", "-p", *_PLAIN, "--format=commit %H", "-n", "500", *span, "--")
    if log is None:
        return None
    return {patch for patch, _ in _patches(root, log)}


def _with_patch_among(root: str, changes: list[str], patches: set[str]) -> set[str]:
    """A change is a commit, with what to compare it to if that is not its parent."""
    diffs = run(root, "diff-tree", "--stdin", "-p", "-M", *_PLAIN, stdin="\n".join([*changes, ""]))
    return {commit for patch, commit in _patches(root, diffs) if patch in patches}


def _reach(tip: str, graph: _Graph) -> set[str]:
    """A branch's own commits, and those of the default branch that they start from."""
    found, waiting = set(), [tip]
    while waiting:
        if (commit := waiting.pop()) not in found:
            found.add(commit)
            waiting += graph.get(commit, [])
    return found


def _patches(root: str | Path, diffs: str) -> list[list[str]]:
    """Each patch's id, with its commit."""
    return [line.split() for line in run(root, "patch-id", "--stable", stdin=diffs).splitlines()]
