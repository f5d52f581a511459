"""Where a worktree's note is kept: in the tree while that is wanted and safe, and otherwise in the state."""

import contextlib
import os
import shutil
from pathlib import Path

from msgspec import Struct

from handover.errors import HandoverError
from handover.host import files, git, git_command, shared_file
from handover.ingest import note_edits, notices
from handover.install import ignore, originals
from handover.note import markdown
from handover.project import Project
from handover.store.flags import ANY_SESSION
from handover.store.store import Store

# These record or offer every new file, and have no ignore list that holds on all branches.
_OTHER_SYSTEMS = {".jj": "Jujutsu", ".hg": "Mercurial", ".sl": "Sapling"}
_ELSEWHERE = "so the note is kept in the state folder"


class NoteObstacle(Struct, frozen=True):
    """Why the note is not in the worktree though it is wanted there, and how to get it back."""

    cause: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}"


def obstacle(store: Store) -> NoteObstacle | None:
    project = store.project
    if not project.wants_note_in_tree:
        return None
    if not project.settings.share.handover:
        return lasting_obstacle(project) or _occupant(store) or _packager(project) or _stash(project)
    if found := _other_spelling(project):
        return found
    if is_tracked(project):
        return None
    return _occupant(store)


def lasting_obstacle(project: Project) -> NoteObstacle | None:
    """One that `on` cannot clear away."""
    if found := _other_spelling(project):
        return found
    if is_tracked(project):
        return NoteObstacle(
            f"git tracks {project.note_name}, so it is read but not rewritten.",
            f"`handover on --track-handover` shares it, and `git rm --cached {project.note_name}` makes it private.",
        )
    if project.worktree.git:
        return None
    for folder in (project.root, *project.root.parents):
        for name, system in _OTHER_SYSTEMS.items():
            if (folder / name).is_dir():
                return NoteObstacle(
                    f"{system} would add {project.note_name} to a commit, {_ELSEWHERE}.",
                    "`handover show` prints it.",
                )
    return None


def is_tracked(project: Project) -> bool:
    return git.may_track(project.worktree, project.note_name)


def owns_file_in_tree(store: Store) -> bool:
    """Whether the file with the note's name in the tree is this home's note, however it was edited."""
    project, path = store.project, store.project.note_in_tree
    if not os.path.lexists(path) or _is_another_homes(store):
        return False
    head = _head_of(path)
    if originals.is_our_note(head):
        if project.wants_note_in_tree:
            return True
        # Where nobody has asked for the file, one that came with a copy of the folder is none of our business.
        front = originals.front_of(head)
        return front.get("writer") == project.writer or store.revisions.named(front["revision"]) is not None
    if not store.note_files.get(path).seen:
        return path.is_symlink() and project.note_path == path
    return not project.note_in_state.parent.is_dir()


def files_to_read(store: Store) -> list[Path]:
    """The note, a copy that came back into the tree, and one that git carries."""
    project = store.project
    if owns_file_in_tree(store) or (project.note_in_tree.exists() and is_tracked(project)):
        return [project.note_in_state, project.note_in_tree]
    return [project.note_in_state]


def settle(store: Store, quietly: bool) -> None:
    """Remove the note from where it does not belong, edits first. The next write puts it where it does."""
    project, found = store.project, obstacle(store)
    folder = project.note_in_state.parent
    if project.wants_note_in_tree and not found:
        if folder.is_dir():
            discard(store, project.note_in_state)
        return
    must_leave = owns_file_in_tree(store) and not is_tracked(project) and not _other_spelling(project)
    is_news = not folder.is_dir()
    for each in (folder.parent, folder):  # Never the state itself: a purged project must not come back.
        each.mkdir(mode=0o700, exist_ok=True)
    if is_news and not quietly and (found or must_leave):
        moved = f"the note has moved to {project.note_in_state}. `handover on --file` brings it back."
        notices.tell(store, ANY_SESSION, str(found or moved))
    if must_leave:
        _leave_tree(store)


def discard(store: Store, path: Path) -> None:
    """Delete a note in the state, and its folder, once its edits are taken in."""
    _withdraw(store, path)
    shutil.rmtree(path.parent)


def make_room(store: Store) -> Path | None:
    """Take in a file of the user's that has the note's name, and give it another name."""
    path = store.project.note_in_tree
    if not path.is_file() or path.is_symlink() or owns_file_in_tree(store) or _is_another_homes(store):
        return None
    with contextlib.suppress(HandoverError):  # Whatever cannot be read is still in the file.
        data = files.read_bytes(files.inside(store.project.root, path), markdown.SIZE_LIMIT)
        note_edits.take_bytes(store, path, None, data)
    return originals.set_aside(path, originals.BESIDE)


def uncover_originals(project: Project) -> list[str]:
    """Give back the user's files that release 0.1.0 kept in the state, and say where they are."""
    if not originals.has_hidden_copies(project):
        return []
    worktrees = list(filter(None, map(project.sibling, git.worktree_roots(project.worktree))))
    given = originals.uncover(project, worktrees)
    if given:
        ignore.exclude(project)
    return [f"The {project.note_name} that you had before handover is now {path}" for path in given]


def _other_spelling(project: Project) -> NoteObstacle | None:
    """On a disk that ignores case, that is the same file."""
    path, name = project.note_in_tree, project.note_name
    beside = os.listdir(path.parent) if path.parent.is_dir() else []
    names = [name.removesuffix(path.name) + entry for entry in beside]
    if project.worktree.git:
        question = ("--no-literal-pathspecs", "ls-files", "-z", "--", f":(icase,literal){name}")
        names += git_command.run(project.root, *question).split("\0")
    for other in names:
        if other != name and other.casefold() == name.casefold():
            return NoteObstacle(
                f"{other} differs from {name} only in case, {_ELSEWHERE}.",
                "`handover config set --local note.file NAME.md` gives it another name.",
            )
    return None


def _occupant(store: Store) -> NoteObstacle | None:
    project, name = store.project, store.project.note_name
    if not os.path.lexists(project.note_in_tree) or owns_file_in_tree(store):
        return None
    if _is_another_homes(store):
        return NoteObstacle(
            f"{name} is the note of another home folder that uses this checkout, {_ELSEWHERE}.",
            f"If that home is no longer used, delete {name}.",
        )
    return NoteObstacle(f"{name} is a file of your own, {_ELSEWHERE}.", "`handover on` sets that file aside.")


def _packager(project: Project) -> NoteObstacle | None:
    risks = ignore.risks(project)
    if not risks:
        return None
    risk = min(risks, key=lambda risk: bool(risk.line))
    return NoteObstacle(
        f"{risk.tool} would include {project.note_name}, {_ELSEWHERE}.", ignore.remedy(project, risk)
    )


def _stash(project: Project) -> NoteObstacle | None:
    """`git stash pop` fails if a file that `git stash --all` took is there again."""
    if project.note_in_tree.exists():
        return None
    stashes = git_command.run(project.root, "rev-list", "-g", "refs/stash", "--").split()
    if not stashes:
        return None
    # A stash keeps the files that git does not track in its third parent.
    questions = "".join(f"{stash}^3:{project.note_name}\n" for stash in stashes)
    kinds = git_command.run(project.root, "cat-file", "--batch-check=%(objecttype)", stdin=questions)
    if "blob" not in kinds.splitlines():
        return None
    return NoteObstacle(
        f"A stash holds {project.note_name}, {_ELSEWHERE}.",
        "It returns once that stash is popped or dropped.",
    )


def _head_of(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file():
        return b""
    with open(path, "rb") as file:
        return file.read(8192)


def _is_another_homes(store: Store) -> bool:
    try:
        head = _head_of(store.project.note_in_tree)
    except PermissionError:
        return True
    # A home that was moved to another machine still knows its own revisions.
    revision = originals.front_of(head).get("revision", "")
    return originals.is_another_homes(store.project, head) and not store.revisions.named(revision)


def _leave_tree(store: Store) -> None:
    path, new = store.project.note_in_tree, store.project.note_in_state
    if path.is_symlink():
        return
    try:
        _withdraw(store, path)
    except HandoverError as error:  # A note that cannot be read goes as it is, and is reported there.
        if new.exists() or isinstance(error, shared_file.BusyError):
            raise
        shutil.move(path, new)
        store.note_files.saw(path, "")


def _withdraw(store: Store, path: Path) -> None:
    data = note_edits.absorb(store, path)
    if data is None:
        return
    held = shared_file.remove(path, path.with_name(ignore.ASIDE), data)
    if held != data:
        note_edits.take_displaced(store, path, None, held)
    store.note_files.saw(path, "")
