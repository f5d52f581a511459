"""What git and the worktree say of a topic's work now. Hooks import this: standard library only."""

import os

from handover.host import git_command
from handover.host.folders import Worktree
from handover.model.record import Record

UNCOMMITTED, COMMITTED, STASHED, REVERTED = "uncommitted", "committed", "stashed", "reverted"
MISSING, DELETED, OUTSIDE = "missing", "deleted", "outside"
# git cannot say more of the file than the transcript does.
CHANGED = "changed"
# A file is written, or committed, a moment before or after the transcript says so.
_SLACK = 3
_LOG = ("log", "--no-show-signature", "--no-renames")
_FILE_LOG = (*_LOG, "--format=%x01%ct", "--name-only", "-z")


class FileEdit(Record):
    """The last change that a topic made to a file."""

    name: str
    at: float
    is_deletion: bool = False


class WorkState(Record):
    # The state of each file, in the order given.
    files: dict[str, str]
    # The files that were written again after the last turn.
    later: tuple[str, ...] = ()
    # Whether the commit at which the last turn stood is known, and whether this clone has it.
    had_commit: bool = False
    has_commit: bool = False
    # The hash and subject of each later commit, newest first. A subject is not redacted.
    commits: tuple[str, ...] = ()
    # The topic's own commits that the branch no longer has.
    lost_commits: frozenset[str] = frozenset()


def is_outside(name: str) -> bool:
    return os.path.isabs(name) or name.startswith(("/", "~", "../")) or name[1:3] in (":/", ":\\")


def unchecked(edits: list[FileEdit]) -> WorkState:
    """For work that is not checked out here."""
    files = {}
    for edit in edits:
        if edit.is_deletion:
            files[edit.name] = DELETED
        elif is_outside(edit.name):
            files[edit.name] = OUTSIDE
        else:
            files[edit.name] = CHANGED
    return WorkState(files)


def look(
    worktree: Worktree,
    edits: list[FileEdit],
    commit: str,
    made: list[str],
    began: float,
    ended: float,
    uncommitted: frozenset[str] = frozenset(),
) -> WorkState:
    """`commit` is where HEAD stood at the last turn, and `made` has the hashes of the topic's own commits.

    git is not asked again about the files that it has just called `uncommitted`.
    """
    inside = [edit for edit in edits if not is_outside(edit.name)]
    made = list(filter(git_command.is_hash, made))
    written = {edit.name: _written(worktree, edit.name) for edit in inside}
    known = {name: UNCOMMITTED for name in written if name in uncommitted and written[name]}
    names = [name for name in written if name not in known]
    has_moved = git_command.is_hash(commit) and not worktree.loose_commit().startswith(commit)
    questions = {
        "status": names and (*git_command.STATUS, "--ignored=matching", "--", *names),
        "commits": has_moved and (*_LOG, "--format=%h %s", f"{commit}..HEAD", "--"),
        "touched": names and (*_FILE_LOG, f"--since=@{int(began) - _SLACK}", "--", *names),
        "lost": made and ("rev-list", "--ignore-missing", *made, "^HEAD", "--"),
        "stashed": names and _stash_question(worktree, began, names),
    }
    asked = {
        name: question
        for name, question in questions.items()
        if isinstance(question, tuple) and question and worktree.git
    }
    answers = dict(zip(asked, git_command.ask_all(worktree.root, *asked.values()), strict=True))
    files = unchecked(edits).files | _states(worktree.root, inside, written, answers) | known
    gone = (answers.get("lost") or "").split()
    return WorkState(
        files,
        tuple(
            sorted(
                name
                for name, at in written.items()
                if ended and at > ended + _SLACK and files[name] in (UNCOMMITTED, COMMITTED, CHANGED)
            )
        ),
        had_commit=bool(commit and worktree.git),
        has_commit=git_command.is_hash(commit) and (not has_moved or answers.get("commits") is not None),
        commits=tuple((answers.get("commits") or "").splitlines()),
        lost_commits=frozenset(short for short in made if any(whole.startswith(short) for whole in gone)),
    )


def _states(
    root: str, edits: list[FileEdit], written: dict[str, float], answers: dict[str, str | None]
) -> dict[str, str]:
    status = answers.get("status")
    listed = {entry[3:]: entry[:2] for entry in (status or "").split("\0") if entry}
    ignored = tuple(name for name, code in listed.items() if code == "!!")
    committed_at = _last_commits(answers.get("touched") or "")
    stashed = set((answers.get("stashed") or "").replace("\n", "\0").split("\0"))
    states = {}
    for edit in edits:
        name, exists = edit.name, bool(written[edit.name])
        is_committed = committed_at.get(name, 0) >= edit.at - _SLACK
        if edit.is_deletion and not exists:
            states[name] = DELETED
        elif name in stashed and name not in listed and not is_committed:
            states[name] = STASHED
        elif not exists:
            states[name] = MISSING
        elif status is None or name.startswith(ignored):
            states[name] = CHANGED
        elif name in listed:
            states[name] = UNCOMMITTED
        elif is_committed:
            states[name] = COMMITTED
        elif (
            name in committed_at or answers.get("touched") is None
        ):  # Only an earlier edit may be in that commit.
            states[name] = CHANGED
        # Restoring a file writes it. git says nothing of one in a submodule.
        elif written[name] >= edit.at - _SLACK and not _is_nested(root, name):
            states[name] = REVERTED
        else:
            states[name] = CHANGED
    return states


def _is_nested(root: str, name: str) -> bool:
    while name := os.path.dirname(name):
        if os.path.lexists(os.path.join(root, name, ".git")) or os.path.islink(os.path.join(root, name)):
            return True
    return False


def _last_commits(log: str) -> dict[str, float]:
    times: dict[str, float] = {}
    for commit in log.split("\x01")[1:]:
        at, *names = commit.replace("\n", "\0").split("\0")
        for name in names:
            times[name] = max(times.get(name, 0), float(at))
    return times


def _stash_question(worktree: Worktree, began: float, names: list[str]) -> tuple[str, ...]:
    """A stash keeps the files that git does not track in its third parent."""
    try:
        with open(os.path.join(worktree.common, "logs", "refs", "stash"), "rb") as file:
            entries = [line.partition(b"\t")[0].decode("ascii", "replace").split() for line in file]
    except OSError:
        return ()
    stashes = [
        words[1]
        for words in entries
        if len(words) > 3 and words[-2].isdigit() and int(words[-2]) >= began - _SLACK
    ]
    commits = [name for stash in stashes if git_command.is_hash(stash) for name in (stash, f"{stash}^3")]
    shown = (
        "--no-walk",
        "--ignore-missing",
        "--root",
        "-m",
        "--first-parent",
        "--format=",
        "--name-only",
        "-z",
    )
    if not commits:
        return ()
    return (*_LOG, *shown, *commits, "--", *names)


def _written(worktree: Worktree, name: str) -> float:
    try:
        return os.lstat(os.path.join(worktree.root, name)).st_mtime
    except OSError:
        return 0.0
