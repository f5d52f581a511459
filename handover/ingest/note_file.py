"""Writing the note files, after taking in what people changed in them."""

import contextlib
import errno
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from handover.errors import HandoverError
from handover.host import files, folders, shared_file
from handover.ingest import bodies, note_edits, note_location, notices, sheets, tracked_notes
from handover.install import ignore, originals, templates
from handover.note import render
from handover.note.render import Note
from handover.note.sheet import Sheet, Style
from handover.project import BRANCH_NOTES, Project
from handover.store.edited import fingerprint
from handover.store.flags import ANY_SESSION
from handover.store.revisions import FOR_GIT
from handover.store.store import Store

_TRIES = 4


@contextlib.contextmanager
def lock(project: Project) -> Iterator[None]:
    if not project.writable:
        yield
        return
    with files.locked(project.state / "publish.lock"):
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
        may_write_own = project.writable and _prepare_location(store, cause, problems)
        before = store.worktrees.get(project.worktree.root)
        for path, for_git in _targets(project, share, may_write_own).items():
            with _collecting(problems, path):
                if _write(store, path, cause, for_git):
                    written.append(path)
        store.worktrees.settle(before, problems)  # Only now, so that a kill leaves the note outdated.
    bodies.prepare(store)
    return written


def take_in(store: Store) -> list[str]:
    """Read what has changed in the note files, under the lock. Returns the faults of those that cannot be read."""
    problems: list[str] = []
    project = store.project
    sources: dict[Path, str | None] = dict.fromkeys(note_location.files_to_read(store))
    if (project.root / BRANCH_NOTES).is_dir():
        current = project.worktree.branch()
        sources[tracked_notes.branch_file(project, current)] = current
    for path, branch in sources.items():
        with _collecting(problems, path):
            note_edits.absorb(store, path, branch)
    with _collecting(problems, tracked_notes.legacy_note(project)):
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


def compose(store: Store, path: Path, for_git: bool) -> tuple[Note, Sheet]:
    project, sheet = store.project, sheets.sheet(store)
    if for_git:
        # The name of a clone's folder is its own business, and a commit must not change the text.
        sheet = replace(
            sheet,
            items=tracked_notes.for_git(store, path, sheet.branch, sheet.topic_id),
            name=sheet.branch,
            level=sheet.level or 3,
            style=Style(shared=True, dialogue=project.settings.share.prompts),
            since=None,
            began=None,
        )
    return render.render(sheet, templates.for_file(project, path)), sheet


def says_the_same(data: bytes | None, note: Note, path: Path) -> bool:
    """Spacing and line ends alone are no reason to dirty a tree."""
    return data is not None and files.decode(data, path).split() == note.text.split()


def _prepare_location(store: Store, cause: str, problems: list[str]) -> bool:
    """Tell whether the note is where it belongs, and so may be written."""
    project = store.project
    # A kill in the middle of a write, or an earlier release, may have left files behind.
    with _collecting(problems, project.state):
        for folder in (project.state, project.note_in_tree.parent):
            if (folder / ignore.ASIDE).exists():
                (folder / ignore.ASIDE).unlink()
        for line in note_location.uncover_originals(project):
            notices.tell(store, ANY_SESSION, line)
    with _collecting(problems, project.note_in_tree):
        note_location.settle(store, quietly=cause == "on")
        return True
    return False


def _own_files(store: Store) -> list[Path]:
    project = store.project
    found = []
    if project.note_in_state.exists():
        found.append(project.note_in_state)
    if note_location.owns_file_in_tree(store):
        found.append(project.note_in_tree)
    return found


@contextlib.contextmanager
def _collecting(problems: list[str], path: Path) -> Iterator[None]:
    try:
        yield
    except HandoverError as error:
        problems.append(str(error))
    except OSError as error:
        problems.append(f"{path}: {error.strerror}.")


def _targets(project: Project, share: bool, may_write_own: bool) -> dict[Path, bool]:
    """The files to write, each with whether it is for git to carry."""
    targets, for_git = {}, shared_files(project)
    if project.note_path != project.note_in_tree and project.note_in_tree in for_git:
        for_git.remove(project.note_in_tree)  # Someone else's file stands there.
    if may_write_own and project.note_path not in for_git:
        targets[project.note_path] = False
    if share:
        targets |= dict.fromkeys(for_git, True)
    return targets


def _write(store: Store, path: Path, cause: str, for_git: bool) -> bool:
    project, wrote = store.project, False
    branch = None if path == project.note_path else project.worktree.branch()
    if for_git:
        cause = f"{cause} {FOR_GIT}"
    for _ in range(_TRIES):
        data = note_edits.absorb(store, path, branch)
        note, sheet = compose(store, path, for_git)
        if sheet.is_empty and data is None:
            return wrote
        store.revisions.add_if_new(note, sheet.branch, cause, sheet.items, sheet.topic_id)
        is_current = says_the_same(data, note, path) if for_git else data == note.text.encode()
        if is_current:
            return wrote
        replaced = _replace(project, path, note, data, for_git)
        wrote = True
        if replaced and replaced != data:  # Someone saved in between.
            if originals.is_another_homes(project, replaced):
                files.write_atomic(path, replaced)
                raise HandoverError(
                    f"{path} was just written from another home folder, and is left to that one."
                )
            note_edits.take_displaced(store, path, branch, replaced)
        store.note_files.saw(path, fingerprint(note.text.encode()), note.revision)
        if replaced in (data, None):
            return True
    raise HandoverError(f"{path} keeps changing, so it may lag behind.")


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
