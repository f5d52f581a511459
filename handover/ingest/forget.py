"""What `forget` erases: the database, the journal, every file of the state, and the notes of all worktrees.

The erasure is recorded first and each step can be repeated, so any process can finish it.
"""

import gzip
from collections.abc import Iterator
from pathlib import Path

from handover.errors import HandoverError
from handover.host import files, folders, git, journal
from handover.ingest import note_file
from handover.install import originals
from handover.privacy import erase
from handover.privacy.forget import Eraser
from handover.project import BRANCH_NOTES, Project
from handover.store import database, forget
from handover.store.journal import PendingErasure, add_forgotten, pending_erasure, set_pending_erasure
from handover.store.store import Store

# The settings are the user's to change, the owner file tells which project this is, a key must stay whole, and
# the others are erased from in their own ways.
_LEFT_ALONE = ("config.toml", folders.OWNER, folders.KEYS, journal.NAME, folders.ERASING, folders.DATABASE)


def record(project: Project, work: PendingErasure) -> None:
    """From here on it is forgotten, whatever becomes of this process."""
    with note_file.lock(project):
        pending = pending_erasure(project) or PendingErasure()
        set_pending_erasure(project, PendingErasure((*pending.marks, *work.marks), (*pending.ids, *work.ids)))
        add_forgotten(project, work.marks)


def finish(store: Store, seconds: float = 0) -> bool:
    """Do what is left of an erasure, waiting so long for other programs to let go. Tells whether all is done."""
    project = store.project
    with note_file.lock(project):
        work = pending_erasure(project)
        if work is None:
            return True
        # An empty record says that only the write-ahead log is left to do.
        has_work = work != PendingErasure()
        if has_work:
            _erase(store, work)
            forget.compact(store)
            set_pending_erasure(project, PendingErasure())
    if has_work:
        for worktree in filter(None, map(store.worktree, git.worktree_roots(project.worktree))):
            note_file.publish(worktree, "forget", share=True)
    with note_file.lock(project):
        if not forget.empty_log(store, seconds):
            return False
        if pending_erasure(project) == PendingErasure():  # Another `forget` may have come in between.
            set_pending_erasure(project, None)
    return True


def erase_in_folder(folder: Path, eraser: Eraser) -> None:
    """Every file, whenever its kind was added. A page is made from the rest, and is deleted."""
    for path in sorted(folder.rglob("*")):
        if path.is_symlink() or not path.is_file():
            continue
        if path.suffix == ".html":
            path.unlink(missing_ok=True)
        elif path.name.partition("-")[0] not in _LEFT_ALONE and path.suffix != ".lock":
            _erase_in_file(path, eraser)


def _erase(store: Store, work: PendingErasure) -> None:
    """The database commits last: only while it has the passages can their clipped forms be recognized."""
    project, eraser = store.project, Eraser(work.marks)
    known = {mark.hash: mark.at for mark in project.forgotten()}
    if unknown := [mark for mark in work.marks if known.get(mark.hash, 0) < mark.at]:
        add_forgotten(project, unknown)
    with store.transaction():
        forget.prepare(store, eraser)
        forget.erase_from_journal(project, eraser, work.ids)
        for path in database.set_aside_files(project):  # A damaged database cannot be edited.
            path.unlink(missing_ok=True)
        erase_in_folder(project.state, eraser)
        for path in _notes(project):
            _erase_in_file(path, eraser)
        forget.erase_all(store, eraser, work.ids)


def _notes(project: Project) -> Iterator[Path]:
    """Those in the worktrees, also the ones that nothing would write again: other branches', and tracked ones."""
    for worktree in filter(None, map(project.sibling, git.worktree_roots(project.worktree))):
        for path in (worktree.note_in_tree, *(worktree.root / BRANCH_NOTES).glob("*.md")):
            try:
                data = files.read_text(files.inside(worktree.root, path)).encode()
                if originals.is_our_note(data) and not originals.is_another_homes(worktree, data):
                    yield path
            except (HandoverError, FileNotFoundError, PermissionError):
                continue  # `status` names a note that cannot be read.


def _erase_in_file(path: Path, eraser: Eraser) -> None:
    is_compressed = path.suffix == ".gz"
    try:
        data = path.read_bytes()
        if is_compressed:
            data = gzip.decompress(data)
    except FileNotFoundError:
        return
    except (gzip.BadGzipFile, EOFError):
        path.unlink()
        return
    text, encoding = _decoded(data)
    if ".jsonl" in path.suffixes or ".log" in path.suffixes:
        cleaned = "\n".join(map(eraser.stored, text.split("\n")))
    elif path.suffix == ".json":
        cleaned = eraser.stored(text)
    else:
        cleaned = eraser.text(text)
    if cleaned != text:
        data = cleaned.encode(encoding, "surrogateescape")
        if is_compressed:
            data = gzip.compress(data)
        files.write_atomic(path, data)
    _erase_in_name(path, eraser)


def _decoded(data: bytes) -> tuple[str, str]:
    """Encoding it again changes no other byte."""
    encoding = files.encoding_of(data).removesuffix("-sig")
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError:
        return data.decode("utf-8", "surrogateescape"), "utf-8"


def _erase_in_name(path: Path, eraser: Eraser) -> None:
    """A branch's note is named after the branch. The other files' names are our own."""
    is_branch_note = path.suffix == ".md" and path.parent.match(BRANCH_NOTES)
    if is_branch_note and erase(path.stem, eraser.marks) != path.stem:
        stem = eraser.branch(path.stem).replace("[", "").replace("]", "")
        path.rename(originals.free_name(path.with_name(stem + path.suffix), ""))
