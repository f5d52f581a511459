"""Whose file stands where we write. One of the user's is never lost, and never kept hidden."""

import itertools
import os
import shutil
from pathlib import Path

from handover.host import files
from handover.note import markdown
from handover.project import Project
from handover.text import digest, lazy_regex

BESIDE = ".before-handover"
# In the state. Release 0.1.0 kept there, unredacted, each file that a note had replaced.
_HIDDEN = "originals"
_REVISION = lazy_regex(r"[0-9a-f]{8}|shared")


def free_name(path: Path, ending: str) -> Path:
    """`path` with an ending, and a number too if a file has that name already."""
    numbers = itertools.chain([""], (f".{number}" for number in itertools.count(2)))
    names = (path.with_name(f"{path.name}{ending}{number}") for number in numbers)
    return next(name for name in names if not os.path.lexists(name))


def set_aside(path: Path, ending: str) -> Path:
    return path.rename(free_name(path, ending))


def front_of(data: bytes) -> dict[str, str]:
    head = files.decode_loosely(data[:8192])
    return markdown.split_front("\n".join(head.splitlines()))[0]


def is_our_note(data: bytes) -> bool:
    front = front_of(data)
    return "branch" in front and _REVISION.fullmatch(front.get("revision", "")) is not None


def is_another_homes(project: Project, data: bytes) -> bool:
    """Whether a note was written for this same checkout, by a handover that keeps its data elsewhere."""
    checkout, _, home = front_of(data).get("writer", "").partition("-")
    own_checkout, _, own_home = project.writer.partition("-")
    return checkout == own_checkout and home != own_home


def beside_note(project: Project) -> list[Path]:
    note = project.note_in_tree
    return sorted(note.parent.glob(f"{note.name}{BESIDE}*"))


def has_hidden_copies(project: Project) -> bool:
    return (project.state / _HIDDEN).is_dir()


def uncover(project: Project, worktrees: list[Project]) -> list[Path]:
    """Put the hidden copies beside the notes that replaced them, and return where."""
    notes = {_hidden_name(tree): tree.note_in_tree for tree in worktrees}
    given = []
    for copy in sorted((project.state / _HIDDEN).glob("*")):
        data, note = copy.read_bytes(), notes.get(copy.name, project.note_in_tree)
        there = [note, *note.parent.glob(f"{note.name}{BESIDE}*")]
        if data and not any(path.is_file() and path.read_bytes() == data for path in there):
            given.append(free_name(files.inside(note.parent, note), BESIDE))
            note.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomic(given[-1], data, 0o600)
    shutil.rmtree(project.state / _HIDDEN, ignore_errors=True)
    return given


def put_back(project: Project) -> Path | None:
    """Give the file that was set aside its own name again, if that is free."""
    note = project.note_in_tree
    aside = note.with_name(note.name + BESIDE)
    if os.path.lexists(note) or not aside.is_file():
        return None
    return aside.rename(note)


def _hidden_name(project: Project) -> str:
    worktree = "."
    if project.worktree.git:
        worktree = os.path.relpath(project.worktree.git, project.worktree.common)
    return digest(worktree, project.note_name)
