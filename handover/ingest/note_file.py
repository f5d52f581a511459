"""From the ledger to the files: take in what people changed, then write the note."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from handover.errors import HandoverError
from handover.host import files, folders, shared_file
from handover.ingest import bodies, note_edits, note_location, notices, tracked_notes
from handover.install import ignore, originals, templates
from handover.note import render
from handover.note.render import Note
from handover.note.sheet import Sheet, Style
from handover.project import BRANCH_NOTES, Project
from handover.store.flags import ANY_SESSION
from handover.store.profile import content_mark
from handover.store.revisions import FOR_GIT
from handover.store.store import Store

_TRIES = 4


@contextlib.contextmanager
def lock(project: Project) -> Iterator[None]:
    with files.locked(project.state / "publish.lock") if project.writable else contextlib.nullcontext():
        yield


def shared_files(project: Project) -> list[Path]:
    """The notes that `save` writes for git to carry."""
    found = []
    if project.settings.share.handover:
        found.append(project.note_in_tree)
    if project.settings.share.per_branch:
        found.append(tracked_notes.branch_file(project, project.worktree.branch()))
    return found


def publish(store: Store, cause: str, share: bool = False) -> list[Path]:
    """Bring one worktree's notes and the ledger into step, and return the files that were written.

    Notes that git tracks are only read, unless `share` is set. A file that cannot be handled is
    left as it is, and its fault is stored for `status` and `doctor`.
    """
    project, written = store.project, []
    problems = list(filter(None, [templates.load(project)[1]]))
    with lock(project):
        store.worktrees.enroll(project.worktree.root)
        problems += take_in(store)
        is_placed = project.writable and _worktree(store, cause, problems)
        before = store.worktrees.get(project.worktree.root)
        for path, for_git in _targets(project, share, is_placed).items():
            with _noting(problems, path):
                if _write(store, path, cause, for_git):
                    written.append(path)
        store.worktrees.settle(before, problems)  # Only now, so that a kill leaves the mark.
    bodies.prepare(store)
    return written


def _worktree(store: Store, cause: str, problems: list[str]) -> bool:
    """Tell whether the note is where it belongs, and so may be written."""
    with _noting(problems, store.project.state):
        _tidy(store)
    with _noting(problems, store.project.note_in_tree):
        note_location.settle(store, quietly=cause == "on")
        return True
    return False


def _tidy(store: Store) -> None:
    """Remove what a kill in the middle of a write, or an earlier release, has left."""
    project = store.project
    for folder in (project.state, project.note_in_tree.parent):
        if (folder / ignore.ASIDE).exists():
            (folder / ignore.ASIDE).unlink()
    for line in note_location.uncover_originals(project):
        notices.tell(store, ANY_SESSION, line)


def take_in(store: Store) -> list[str]:
    """Read what has changed in the note files, under the lock. Returns the faults of those that cannot be read."""
    problems: list[str] = []
    sources = dict.fromkeys(note_location.files_to_read(store)) | _branch_note(store.project)
    for path, branch in sources.items():
        with _noting(problems, path):
            note_edits.absorb(store, path, branch)
    with _noting(problems, tracked_notes.legacy_note(store.project)):
        note_edits.take_legacy_note(store)
    return problems


def take_in_elsewhere(store: Store) -> None:
    """Read what people wrote in the other worktrees' notes, under the lock: git removes one without asking."""
    project = store.project
    others = list(filter(None, map(store.worktree, folders.other_roots(project.worktree))))
    for other in others:
        for path in _own_files(other):
            with contextlib.suppress(HandoverError, OSError):  # That worktree's `status` names the fault.
                note_edits.absorb(other, path)
            if path != other.project.note_path and not note_location.is_tracked(other.project):
                store.worktrees.outdate(other.project.worktree.root)
    in_use = {each.project.note_in_state for each in (store, *others)}
    for path in map(Path, folders.notes_in_state(project.worktree)):
        if project.writable and path not in in_use:
            with contextlib.suppress(HandoverError, OSError):
                note_location.discard(store, path)


def _own_files(store: Store) -> list[Path]:
    project = store.project
    found = [project.note_in_state] if project.note_in_state.exists() else []
    if note_location.owns_file_in_tree(store):
        found.append(project.note_in_tree)
    return found


@contextlib.contextmanager
def _noting(problems: list[str], path: Path) -> Iterator[None]:
    try:
        yield
    except HandoverError as error:
        problems.append(str(error))
    except OSError as error:
        problems.append(f"{path}: {error.strerror}.")


def _branch_note(project: Project) -> dict[Path, str]:
    """The per-branch note to read, if there are any, with its branch."""
    if not (project.root / BRANCH_NOTES).is_dir():
        return {}
    branch = project.worktree.branch()
    return {tracked_notes.branch_file(project, branch): branch}


def _targets(project: Project, share: bool, is_placed: bool) -> dict[Path, bool]:
    """The files to write, each with whether it is for git to carry."""
    targets, for_git = {}, shared_files(project)
    if project.note_path != project.note_in_tree and project.note_in_tree in for_git:
        for_git.remove(project.note_in_tree)  # Someone else's file stands there.
    if is_placed and project.note_path not in for_git:
        targets[project.note_path] = False
    return targets | dict.fromkeys(for_git if share else (), True)


def compose(store: Store, path: Path, for_git: bool) -> tuple[Note, Sheet]:
    project, current = store.project, bodies.sheet(store)
    if for_git:
        dialogue = project.settings.share.prompts
        # The name of a clone's folder is its own business, and a commit must not change the text.
        current = replace(
            current, name=current.branch, style=Style(shared=True, dialogue=dialogue), since=None, began=None
        )
        current = replace(
            current,
            items=tracked_notes.public(store.items.open_in(current.branch, current.topic_id), project),
            level=current.level or 3,
        )
    return render.render(current, templates.for_file(project, path)), current


def says_the_same(data: bytes | None, note: Note, path: Path) -> bool:
    """Spacing and line ends alone are no reason to dirty a tree."""
    return data is not None and files.decode(data, path).split() == note.text.split()


def _write(store: Store, path: Path, cause: str, for_git: bool) -> bool:
    project, wrote = store.project, False
    branch = None if path == project.note_path else project.worktree.branch()
    for _ in range(_TRIES):
        data = note_edits.absorb(store, path, branch)
        note = _next_version(store, path, cause, for_git, exists=data is not None)
        if note is None or (says_the_same(data, note, path) if for_git else data == note.text.encode()):
            return wrote
        replaced, wrote = _replace(project, path, note, data, for_git), True
        if replaced and replaced != data:  # Someone saved in between.
            _take_displaced(store, path, branch, replaced)
        store.worktrees.saw(path, content_mark(note.text.encode()), note.revision)
        if replaced in (data, None):
            return True
    raise HandoverError(f"{path} keeps changing, so it may lag behind.")


def _next_version(store: Store, path: Path, cause: str, for_git: bool, exists: bool) -> Note | None:
    note, current = compose(store, path, for_git)
    if current.is_empty and not exists:
        return None
    cause = f"{cause} {FOR_GIT}" if for_git else cause
    store.versions.add_if_new(note, current.branch, cause, current.items, current.topic_id)
    return note


def _take_displaced(store: Store, path: Path, branch: str | None, data: bytes) -> None:
    if originals.is_another_homes(store.project, data):
        files.write_atomic(path, data)
        raise HandoverError(f"{path} was just written from another home folder, and is left to that one.")
    note_edits.take_displaced(store, path, branch, data)


def _replace(project: Project, path: Path, note: Note, expected: bytes | None, for_git: bool) -> bytes | None:
    if project.root.is_dir() and path != project.note_in_state:  # A deleted project must not come back.
        path.parent.mkdir(parents=True, exist_ok=True)
    beside = path.with_name(ignore.ASIDE)
    if for_git:
        return shared_file.replace(path, note.text, beside, expected, None)
    try:  # No line keeps the temporary file out of a package, so it is made in the state where it can be.
        return shared_file.replace(path, note.text, project.state / ignore.ASIDE, expected, 0o600)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
        return shared_file.replace(path, note.text, beside, expected, 0o600)
