"""Where things live: the user's folders, a project's state, and its worktree's HEAD.

The per-turn hook imports this, so it reads git's files itself and starts no process.
"""

import os

from handover.host import journal, quick_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


NO_GIT = "(no git)"
DETACHED = "(detached)"
# Added to the name of a deleted branch, once another has taken that name.
DELETED = " (deleted)"
DATABASE, SPOOL = "handover.db", "spool"
# In the user's state: the sessions that were started above the repositories that they work in.
ABOVE = "above"
# In the user's state: a folder for each project, named by the id that its git folder holds in the file `ID`.
PROJECTS, ID = "projects", "handover-id"
# In a project's state: the git folder that it is for or, if it lies in that, the home that uses it.
OWNER = "owner.json"
# State that an older release left for every home to use; and the marker, which is no home's state.
EVERY_HOME, NO_HOME = "*", "-"
_CONTAINER_SIGNS = ("REMOTE_CONTAINERS", "CODESPACES", "DEVCONTAINER")
# What a `forget` has yet to do. It is a file, because it has to be written while another program holds the database.
ERASING = "erasing.json"
# The keys of `push` and `pull`.
KEYS = "keys.json"
_HEADS = "refs/heads/"

_SHORTEST_SECRET = 16
_HEX = frozenset("0123456789abcdef")
_SEPARATORS = str.maketrans("-_.+=", "     ")

# In a project's state: a folder for each worktree whose note is kept there.
FOLDER, NAME = "notes", "HANDOVER.md"


def data_folder() -> str:
    """The hook launcher, the list of projects, and what is known of each account's quota."""
    return os.environ.get("HANDOVER_DATA_DIR") or _platform_folder("user_data_dir")


def state_folder() -> str:
    """The state of each project, and the records of sessions that are in none."""
    return os.environ.get("HANDOVER_STATE_DIR") or _platform_folder("user_state_dir")


def config_folder() -> str:
    """The user's settings, personal rules, template and prompt."""
    base = os.environ.get("XDG_CONFIG_HOME") or os.path.join(os.path.expanduser("~"), ".config")
    return os.environ.get("HANDOVER_CONFIG_DIR") or os.path.join(base, "handover")


def _platform_folder(kind: str) -> str:
    # The launcher sets the variables above, so an installed hook never gets here.
    import platformdirs

    return str(getattr(platformdirs, kind)("handover", appauthor=False))


def read_small(path: str) -> str:
    """Return a small file's stripped text, or nothing if it cannot be read."""
    try:
        with open(path, "rb") as file:
            return file.read(65536).decode("utf-8", "replace").strip()
    except OSError:
        return ""


def entries(folder: str) -> "list[os.DirEntry[str]]":
    """None, if the folder cannot be read."""
    if os.access(folder, os.R_OK) and os.path.isdir(folder):
        return list(os.scandir(folder))
    return []


class Worktree:
    """A worktree (or a plain folder) and the state that it shares with its siblings."""

    def __init__(self, root: str, git: str, common: str, state: str, is_settled: bool = True) -> None:
        self.root = root
        self.git = git
        self.common = common
        self.state = state
        # If not, `location.settle` has something to put right before the state is written to.
        self.is_settled = is_settled

    def file(self, *names: str) -> str:
        return os.path.join(self.state, *names)

    def switched_on(self) -> list[str]:
        """The agents that are enabled here, and the hook options. Empty when the project is off."""
        switch = journal.last(self.state, journal.SWITCH)
        return list(switch["marks"]) if switch else []

    def branch(self) -> str:
        """The label for work done here now. During a rebase or a bisect, that is the branch on which it began."""
        if not self.git:
            return NO_GIT
        head = read_small(os.path.join(self.git, "HEAD")).removeprefix("ref: ")
        if head == _HEADS + ".invalid":  # The reftable format keeps HEAD in a binary file.
            from handover.host import git_command

            head = git_command.run(self.root, "symbolic-ref", "-q", "HEAD").strip()
        for rebase in ("rebase-merge", "rebase-apply"):
            if not head.startswith(_HEADS):
                head = read_small(os.path.join(self.git, rebase, "head-name"))
        if not head.startswith(_HEADS) and (start := read_small(os.path.join(self.git, "BISECT_START"))):
            if start.strip("0123456789abcdef"):
                head = _HEADS + start
        if head.startswith(_HEADS):
            return branch_label(head.removeprefix(_HEADS), self.state)
        if self.git == self.common:
            return DETACHED
        return f"{DETACHED} {os.path.basename(self.git)}"

    def loose_commit(self) -> str:
        """HEAD's commit if a plain file holds it, as one does after any commit; otherwise nothing."""
        if not self.git:
            return ""
        head = read_small(os.path.join(self.git, "HEAD"))
        if head.startswith("ref: "):
            return read_small(os.path.join(self.common, head.removeprefix("ref: ")))
        return head

    def tips(self, *refs: str) -> list[str]:
        """The commit of each ref, or nothing for one that no file has."""
        found = [read_small(os.path.join(self.common, ref)) for ref in refs]
        packed = os.path.join(self.common, "packed-refs")
        if all(found) or not os.path.isfile(packed):
            return found
        with open(packed, "rb") as file:
            text = file.read().decode("utf-8", "replace")
        before = [text.partition(f" {ref}\n") for ref in refs]
        return [
            tip or (line and start.rpartition("\n")[2])
            for tip, (start, line, _) in zip(found, before, strict=True)
        ]

    def trunk_names(self) -> list[str]:
        """Names that the default branch may have, likeliest first."""
        remote = read_small(os.path.join(self.common, "refs", "remotes", "origin", "HEAD"))
        return [*filter(None, [remote.partition("refs/remotes/origin/")[2]]), "main", "master", "trunk"]

    def is_trunk(self, branch: str) -> bool:
        """Tell whether a label names no work of its own: the default branch, or a folder with no git."""
        return branch == NO_GIT or branch in self.trunk_names()


def locate(folder: str) -> Worktree:
    """Find the project that holds `folder`. A submodule belongs to the project around it, unless it is one itself."""
    worktree = nearest(folder)
    if os.path.isdir(worktree.state) or f"{os.sep}modules{os.sep}" not in worktree.git:
        return worktree
    outer = locate(os.path.dirname(worktree.root))
    if outer.switched_on() and worktree.git.startswith(outer.common):
        return outer
    return worktree


def nearest(folder: str) -> Worktree:
    """The nearest worktree or enabled plain folder."""
    start = here = os.path.realpath(folder)
    while (worktree := _worktree_at(here)) is None:
        if here == (here := os.path.dirname(here)):
            return Worktree(start, "", "", plain_state(start))
    return worktree


def _worktree_at(root: str) -> Worktree | None:
    git = os.path.join(root, ".git")
    if (link := read_small(git)).startswith("gitdir:"):
        git = os.path.realpath(os.path.join(root, link[7:].strip()))
    if not os.path.isfile(os.path.join(git, "HEAD")):
        git = ""
    common = git and os.path.normpath(os.path.join(git, read_small(os.path.join(git, "commondir"))))
    if git and (found := _state_of(common)):
        return Worktree(root, git, common, *found)
    # A folder that was enabled before `git init` keeps the state that it has.
    if os.path.isdir(plain := plain_state(root)):
        return Worktree(root, git, common, plain, not os.path.exists(os.path.join(plain, journal.OLD_SWITCH)))
    if not git:
        return None
    return Worktree(
        root, git, common, os.path.join(mirrored(common, "folders"), ".none"), _is_new(root, common)
    )


def _state_of(common: str) -> tuple[str, bool] | None:
    """A repository's state folder, and whether it is settled."""
    id = project_id(common)
    if id and os.path.isdir(home := home_state(id)) and not is_copy(common, id):
        return home, _is_same(owner_of(home).get("git", ""), common)
    inside = repository_state(common)
    if not os.path.isdir(inside):
        return None
    user = owner_of(inside).get("home", "")
    if user in ("", EVERY_HOME, state_folder()) or (user != NO_HOME and in_container()):
        return inside, bool(user)
    return None


def _is_new(root: str, common: str) -> bool:
    """Whether a repository with no state is surely no copy, no new clone and not in the middle of a move."""
    if id := project_id(common):
        halfway = (home_state(id), in_transit(home_state(id)), in_transit(repository_state(common)))
        if any(map(os.path.isdir, halfway)):
            return False
    return root not in listed_roots(data_folder())


def project_id(common: str) -> str:
    """It becomes a path, and the file may be a stranger's."""
    id = read_small(os.path.join(common, ID))
    if len(id) != 32 or id.strip("0123456789abcdef"):
        return ""
    return id


def is_copy(common: str, id: str) -> bool:
    """Whether the project with this id belongs to another git folder that is still there."""
    owner = owner_of(home_state(id)).get("git", "")
    return bool(owner) and not _is_same(owner, common) and project_id(owner) == id


def _is_same(first: str, second: str) -> bool:
    """One folder can have two paths, through a mount or on a disk that ignores case."""
    return first == second or (os.path.isdir(first) and os.path.samefile(first, second))


def owner_of(state: str) -> dict[str, str]:
    text = read_small(os.path.join(state, OWNER))
    try:
        owner = text and quick_json.parse(text)
    except ValueError:
        return {}
    if not isinstance(owner, dict):
        return {}
    return {name: str(value) for name, value in owner.items()}


def in_container() -> bool:
    """A dev container's home is thrown away with it."""
    return any(os.environ.get(name, "").lower() not in ("", "0", "false") for name in _CONTAINER_SIGNS)


def home_state(id: str) -> str:
    return os.path.join(state_folder(), PROJECTS, id)


def repository_state(common: str) -> str:
    return os.path.join(common, "handover")


def in_transit(state: str) -> str:
    """The name of a state folder that this home is moving away."""
    return f"{state}.moving-{_crc(os.fsencode(state_folder())):08x}"


def plain_state(root: str) -> str:
    return os.path.join(mirrored(root, "folders"), ".state")


def mirrored(root: str, kind: str) -> str:
    """A folder in the user's state that stands for `root`. Not by a hash: hashlib would cost every hook 2 ms."""
    drive, rest = os.path.splitdrive(root)
    return os.path.join(state_folder(), kind, drive.strip(":\\/"), rest.lstrip("\\/"))


def branch_label(branch: str, state: str = "") -> str:
    """A branch's name as it is stored and shown: without generated words, and what was forgotten in a project.

    Different names keep different labels. A hook cannot afford real redaction.
    """
    if len(branch) >= _SHORTEST_SECRET:
        branch = "/".join(map(_masked, branch.split("/")))
    if not state:
        return branch
    return label_without(
        branch, [entry.get("mark") or {} for entry in journal.entries(state, journal.FORGOTTEN)]
    )


def label_without(label: str, marks: "list[dict[str, Any]]") -> str:
    """A label must not change by itself: so an earlier release's mark does not count, and a lifted one does."""
    for mark in marks:
        if mark.get("breaks") is None:
            continue
        from handover.host import spellings

        spelling = spellings.Spelling(mark["first"], mark["length"], mark["hash"], mark["breaks"])
        if spans := spelling.spans(label):
            label = f"{spellings.erased(label, spans)}-{_checksum(label)}"
    return label


def _crc(data: bytes) -> int:
    import zlib

    return zlib.crc32(data)


def _checksum(name: str) -> str:
    return f"{_crc(name.encode('utf-8', 'replace')) % 0x10000:04x}"


def _masked(part: str) -> str:
    words = part.translate(_SEPARATORS).split()
    if not any(map(_is_generated, words)):
        return part
    start = part.index(next(word for word in words if len(word) >= 8 and _changes(word) >= 0.3))
    return f"{part[:start]}[redacted-{_checksum(part)}]"


def _is_generated(word: str) -> bool:
    """A commit's hash is no secret, and words change between letters, capitals and digits less often."""
    if len(word) < _SHORTEST_SECRET or not word.isascii() or _HEX.issuperset(word):
        return False
    return _changes(word) >= 0.3


def _changes(word: str) -> float:
    """How often a character cannot follow the one before it in a word. A small letter can follow a capital."""
    kinds = [2 if char.isdigit() else int(char.isupper()) for char in word]
    rough = sum(left != right and (left, right) != (1, 0) for left, right in zip(kinds, kinds[1:]))  # noqa: B905, RUF007
    shouted = word.isupper() and word.isalnum() and not word.isalpha() and len(word) >= 20
    if shouted:
        return 1.0
    return rough / len(word)


def list_file(data_folder: str) -> str:
    """It lists the folders in which a project was switched on."""
    return os.path.join(data_folder, "projects.json")


def listed_roots(data_folder: str) -> list[str]:
    try:
        with open(list_file(data_folder), "rb") as listing:
            listed = quick_json.parse(listing.read().decode("utf-8", "replace"))
    except (OSError, ValueError):  # `on` lists a project again.
        return []
    if not isinstance(listed, list):
        return []
    return [root for root in listed if isinstance(root, str)]


def change_list(data_folder: str, add: list[str], remove: list[str]) -> None:
    from pathlib import Path

    from handover.host import files

    path = Path(list_file(data_folder))
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with files.locked(path.with_suffix(".lock")):
        listed = sorted({*listed_roots(data_folder), *add} - set(remove))
        files.write_atomic(path, quick_json.dump(listed), 0o600)


def note_in_state(worktree: Worktree) -> str:
    """By the worktree's name in git, which stays the same when the worktree is moved."""
    if worktree.git == worktree.common:
        return worktree.file(FOLDER, "main", NAME)
    return worktree.file(FOLDER, f"worktree-{os.path.basename(worktree.git)}", NAME)


def notes_in_state(worktree: Worktree) -> list[str]:
    return [os.path.join(folder, NAME) for folder in _entries(worktree.file(FOLDER))]


def other_roots(worktree: Worktree) -> list[str]:
    """The roots of the other worktrees, as git last knew them."""
    if not worktree.git:
        return []
    roots = []
    if worktree.git != worktree.common:
        roots.append(os.path.dirname(worktree.common))
    for folder in _entries(os.path.join(worktree.common, "worktrees")):
        if link := read_small(os.path.join(folder, "gitdir")):
            roots.append(os.path.dirname(os.path.realpath(os.path.join(folder, link))))
    return [root for root in roots if root != worktree.root]


def _entries(folder: str) -> list[str]:
    if not os.path.isdir(folder):
        return []
    return sorted(entry.path for entry in os.scandir(folder) if entry.is_dir())
