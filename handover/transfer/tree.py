"""Reading a worktree into git's trees, with no change to its files, its index or its stash."""

import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path, PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from handover.transfer import bundle
from handover.transfer.bundle import TreeState
from handover.transfer.repository import Repository, nul_ended, records

FILE, PROGRAM, LINK, SUBMODULE, ABSENT = "100644", "100755", "120000", "160000", "000000"
# A file that `pull` was about to rename when it was killed.
ASIDE = ".handover-pull.tmp"
_OPERATIONS = {
    "MERGE_HEAD": "a merge",
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "BISECT_LOG": "a bisect",
}
_FILTER = re.compile(r"^filter\.(.+)\.(?:clean|process)\n.", re.MULTILINE)
_STATUS = (
    "status",
    "--porcelain=v2",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignore-submodules=none",
)


class TreeEntry(Struct, frozen=True):
    mode: str
    hash: str


class PathChange(Struct, frozen=True):
    path: str
    old: TreeEntry | None
    new: TreeEntry | None


class Scan(Struct):
    state: TreeState
    staged: list[str] = []
    unstaged: list[str] = []
    untracked: list[str] = []
    # Why each of the other changes is not in the state, by its path.
    left_out: dict[str, str] = {}
    # Such as "a merge", if git is in the middle of one.
    operation: str = ""
    # Whether the state's index has all that the real one has.
    has_whole_index: bool = True


class _Status(Struct, frozen=True):
    """One line of `git status`."""

    path: str
    # Two letters, for the index and the file. "??" is untracked, and "UU" stands for every conflict.
    code: str
    committed: TreeEntry | None
    index_mode: str
    file_mode: str


def scan(repository: Repository, is_note: Callable[[str], bool]) -> Scan:
    """A note's unstaged changes are left out: on another machine they would pass for its user's hand edits."""
    settings = repository.ask("config", "-z", "--get-regexp", r"^(core\.filemode|filter\..*)$") or ""
    has_modes = "core.filemode\nfalse" not in settings
    lines = _status(repository, has_modes)
    hidden = hidden_entries(repository)
    filters = _filters(repository, settings, [line.path for line in lines])
    only_marked = _only_marked(repository, lines)

    found = Scan(TreeState("", "", "", ""), operation=_operation(repository))
    index_changes: dict[str, TreeEntry | None] = {}
    modes: dict[str, str] = {}
    for line in lines:
        is_staged = line.code[0] not in ".?"
        if is_staged and (line.code == "UU" or line.path in filters):
            index_changes[line.path] = line.committed
        elif is_staged:
            found.staged.append(line.path)
        if line.path in only_marked:
            found.left_out[line.path] = "the mark of `git add -N`; its file is gone"
        elif reason := _why_left_out(line, filters, is_note):
            found.left_out[line.path] = reason
        elif line.path not in hidden and line.index_mode + line.file_mode != 2 * SUBMODULE:
            modes[line.path] = line.file_mode
            _list_change(found, line)
    found.left_out |= _hidden_edits(repository, hidden)
    found.has_whole_index = not index_changes

    present = [path for path, mode in modes.items() if mode not in (ABSENT, SUBMODULE)]
    _require_size(repository.root, present)
    hashes = hash_files(repository, present, "-w", "--no-filters")
    file_changes: dict[str, TreeEntry | None] = {path: None for path in modes if modes[path] == ABSENT}
    file_changes |= {path: TreeEntry(modes[path], hashes[path]) for path in present}

    index = copy_of_index(repository)
    staged_tree = _write_tree(repository, index, index_changes)
    files_tree = _write_tree(repository, index, file_changes) if file_changes else staged_tree
    intended = tuple(os.fsencode(line.path) for line in lines if line.code[1] == "A" and line.path in hashes)
    found.state = TreeState(*position(repository), staged_tree, files_tree, intended)
    return found


def position(repository: Repository) -> tuple[str, str]:
    """The branch and its commit."""
    branch = repository.ask("symbolic-ref", "-q", "HEAD") or ""
    return branch.removeprefix("refs/heads/"), repository.commit_at("HEAD")


def _status(repository: Repository, has_modes: bool) -> list[_Status]:
    lines = []
    for record in records(repository.run(*_STATUS)):
        if record.startswith("1 "):
            _, code, _, head_mode, index_mode, file_mode, head_hash, _, path = record.split(" ", 8)
            lines.append(_Status(path, code, _entry(head_mode, head_hash), index_mode, file_mode))
        elif record.startswith("u "):
            _, _, _, _, our_mode, _, file_mode, _, our_hash, _, path = record.split(" ", 10)
            lines.append(_Status(path, "UU", _entry(our_mode, our_hash), our_mode, file_mode))
        elif record.startswith("? ") and not _is_our_own_file(repository.root / record[2:]):
            mode = _mode_on_disk(repository.root / record[2:], has_modes)
            lines.append(_Status(record[2:], "??", None, ABSENT, mode))
    return lines


def _only_marked(repository: Repository, lines: Sequence[_Status]) -> set[str]:
    """The files that were deleted after `git add -N`. `git status` shows them as if they had been committed."""
    deleted = {line.path for line in lines if line.code == ".D"}
    if not deleted:
        return set()
    return deleted & marked_as_added(repository)


def marked_as_added(repository: Repository) -> set[str]:
    """The paths of `git add -N`, with or without a file."""
    head = repository.commit_at("HEAD") or repository.empty_tree()
    staged = ("diff-index", "--cached", "--name-only", "-z", "--diff-filter=A")
    with_marks, without = (
        set(records(repository.run(*staged, flag, head, "--")))
        for flag in ("--ita-visible-in-index", "--ita-invisible-in-index")
    )
    return with_marks - without


def _entry(mode: str, hash: str) -> TreeEntry | None:
    return None if mode == ABSENT else TreeEntry(mode, hash)


def _is_our_own_file(path: Path) -> bool:
    """A bundle that `--file` wrote or is to read is no part of the work."""
    if path.name == ASIDE:
        return True
    if path.is_symlink() or not path.is_file():
        return False
    with open(path, "rb") as file:
        first_line, _, rest = file.read(64).partition(b"\n")
    return first_line.startswith(bundle.MARK) and rest.startswith(b"age-encryption.org/")


def _mode_on_disk(path: Path, has_modes: bool) -> str:
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return LINK
    if stat.S_ISDIR(mode):  # git lists a folder only if it is a repository.
        return SUBMODULE
    return PROGRAM if has_modes and mode & stat.S_IXUSR else FILE


def _operation(repository: Repository) -> str:
    return next((words for name, words in _OPERATIONS.items() if repository.path_of(name).exists()), "")


def _filters(repository: Repository, settings: str, paths: Sequence[str]) -> dict[str, str]:
    """The name of each path's filter. An attribute alone, with no program set for it, does nothing."""
    drivers = _FILTER.findall(settings.replace("\0", "\n"))
    if not (drivers and paths):
        return {}
    answers = records(repository.run("check-attr", "-z", "--stdin", "filter", stdin=nul_ended(paths)))
    return {path: name for path, name in zip(answers[::3], answers[2::3], strict=True) if name in drivers}


def filtered_in_commits(repository: Repository, head: str, bases: Sequence[str]) -> dict[str, str]:
    """The filtered files that the commits since `bases` change, each with its filter."""
    settings = repository.ask("config", "-z", "--get-regexp", r"^filter\.") or ""
    if not (settings and head):
        return {}
    log = ("log", "--no-show-signature", "--no-renames", "--format=", "--name-only", "-z", "--diff-filter=d")
    paths = records(repository.run(*log, head, "--not", *bases, "--"))
    return _filters(repository, settings, list(dict.fromkeys(filter(None, paths))))


def _why_left_out(line: _Status, filters: Mapping[str, str], is_note: Callable[[str], bool]) -> str:
    is_unstaged = line.code[1] != "."
    if line.file_mode == SUBMODULE and is_unstaged:
        return "changes inside a submodule" if line.index_mode == SUBMODULE else "a repository of its own"
    if line.path in filters:
        return f"git passes it through the filter {filters[line.path]}"
    if is_unstaged and is_note(line.path):
        return "a note, which is written anew there"
    return ""


def _list_change(found: Scan, line: _Status) -> None:
    if line.code == "??":
        found.untracked.append(line.path)
    elif line.code[1] != ".":
        found.unstaged.append(line.path)
    if line.code == "UU":
        found.left_out[line.path] = "the stages of its conflict; the file goes as it stands"


def hidden_entries(repository: Repository) -> dict[str, TreeEntry]:
    """The files whose changes git was told not to see, with `assume-unchanged` or `skip-worktree`."""
    hidden = {}
    for record in repository.run("ls-files", "-v", "-s", "-z").split(b"\0")[:-1]:
        if record[:1] in (b"h", b"S", b"s"):
            fields, _, path = os.fsdecode(record).partition("\t")
            hidden[path] = TreeEntry(*fields.split()[1:3])
    return hidden


def _hidden_edits(repository: Repository, hidden: Mapping[str, TreeEntry]) -> dict[str, str]:
    """They are hidden to keep them local. A file that is not there lies outside a sparse checkout."""
    on_disk = [path for path in hidden if is_file_or_link(repository.root / path)]
    unchanged = holding(repository, {path: [hidden[path]] for path in on_disk})
    return {
        path: "it is marked assume-unchanged or skip-worktree" for path in on_disk if path not in unchanged
    }


def is_file_or_link(path: Path) -> bool:
    return os.path.islink(path) or os.path.isfile(path)


def holding(repository: Repository, expected: Mapping[str, Sequence[TreeEntry]]) -> set[str]:
    """The files that have the content of one of their entries: byte for byte, or as `git add` would store them."""
    matching: set[str] = set()
    for flags in (["--no-filters"], []):
        hashes = hash_files(repository, [path for path in expected if path not in matching], *flags)
        matching |= {
            path for path, hash in hashes.items() if any(hash == entry.hash for entry in expected[path])
        }
    return matching


def hash_files(repository: Repository, paths: Sequence[str], *flags: str) -> dict[str, str]:
    """git would follow a link, so its target is hashed from a file that holds it."""
    if not paths:
        return {}
    folder, lines = repository.new_folder(), []
    for number, path in enumerate(paths):
        source = path
        if os.path.islink(repository.root / path):
            source = str(folder / str(number))
            Path(source).write_bytes(os.fsencode(os.readlink(repository.root / path)))
        escaped = re.sub(rb'["\\\x00-\x1f]', lambda found: b"\\%03o" % found[0][0], os.fsencode(source))
        lines.append(b'"%s"\n' % escaped)
    hashes = repository.text("hash-object", *flags, "--stdin-paths", stdin=b"".join(lines)).split()
    return dict(zip(paths, hashes, strict=True))


def _require_size(root: Path, paths: Iterable[str]) -> None:
    sizes = {path: os.lstat(root / path).st_size for path in paths}
    largest = sorted(sizes, key=sizes.__getitem__, reverse=True)[:3]
    named = ", ".join(f"{path} ({bundle.size_in_words(sizes[path])})" for path in largest)
    advice = f"Ignore, remove or commit the largest: {named}."
    bundle.require_size(sum(sizes.values()), "The uncommitted files have", advice)


def copy_of_index(repository: Repository) -> dict[str, str]:
    """The variable that has git use the copy. It keeps its time, by which git knows which files to read again."""
    copy, index = repository.new_folder() / "index", repository.path_of("index")
    if index.exists():
        shutil.copy2(index, copy)
    return {"GIT_INDEX_FILE": str(copy)}


def index_of(repository: Repository, tree: str) -> dict[str, str]:
    """The variable that has git use a new index, which holds a tree."""
    index = {"GIT_INDEX_FILE": str(repository.new_folder() / "index")}
    repository.run("read-tree", tree, variables=index)
    return index


def _write_tree(
    repository: Repository, index: dict[str, str], changes: Mapping[str, TreeEntry | None]
) -> str:
    if changes:
        repository.run(
            "update-index", "-z", "--force-remove", "--stdin", stdin=nul_ended(changes), variables=index
        )
    if added := [f"{entry.mode} {entry.hash}\t{path}" for path, entry in changes.items() if entry]:
        repository.run("update-index", "-z", "--index-info", stdin=nul_ended(added), variables=index)
    # A partial clone lacks the files outside its sparse checkout.
    return repository.text("write-tree", "--missing-ok", variables=index)


def with_files(
    repository: Repository, state: TreeState, changes: Mapping[str, TreeEntry | None]
) -> TreeState:
    if not changes:
        return state
    files = _write_tree(repository, index_of(repository, state.files), changes)
    intended = tuple(path for path in state.intended if os.fsdecode(path) not in changes)
    return replace(state, files=files, intended=intended)


def differences(repository: Repository, old: str, new: str) -> list[PathChange]:
    """Between two trees or commits. An empty name stands for an empty tree."""
    if old == new:
        return []
    trees = [tree or repository.empty_tree() for tree in (old, new)]
    parts = records(
        repository.run("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", *trees)
    )
    changes = []
    for fields, path in zip(parts[::2], parts[1::2], strict=True):
        old_mode, new_mode, old_hash, new_hash, _ = fields[1:].split()
        changes.append(PathChange(path, _entry(old_mode, old_hash), _entry(new_mode, new_hash)))
    return changes


def uncommitted_paths(repository: Repository, state: TreeState) -> set[str]:
    changes = (
        *differences(repository, state.head, state.index),
        *differences(repository, state.index, state.files),
    )
    return {change.path for change in changes}


def withheld(repository: Repository, earlier: TreeState, state: TreeState) -> list[str]:
    """The files of an earlier state that this one lacks, though they are still on the disk."""
    changes = differences(repository, earlier.files, state.files)
    # The old path also seems to be there if a link took its folder's place, or only its case changed.
    written = {PurePosixPath(change.path.casefold()) for change in changes if change.new}
    found = []
    for change in changes:
        path = PurePosixPath(change.path.casefold())
        if written.isdisjoint((path, *path.parents)) and is_file_or_link(repository.root / change.path):
            found.append(change.path)
    return found


def as_commit(repository: Repository, state: TreeState) -> str:
    """A commit from which all of a state can be reached."""
    return repository.commit(state.files, [repository.commit(state.index, [state.head])])
