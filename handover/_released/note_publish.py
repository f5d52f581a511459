"""`handover.note.publish`."""

from pathlib import Path

from handover._released._current import store_of
from handover.items import FROM_FILE as FROM_FILE
from handover.items import FROM_GIT as FROM_GIT
from handover.note.render import Note
from handover.note.sheet import Sheet
from handover.pipeline import absorb as absorbing
from handover.pipeline import publish as publishing
from handover.pipeline import sheets
from handover.project import Project


def sheet(project: Project, branch: str | None = None) -> Sheet:
    return sheets.sheet(store_of(project), branch)


def absorb(project: Project, path: Path, branch: str | None = None) -> bytes | None:
    return absorbing.absorb(store_of(project), path, branch)


def publish(project: Project, cause: str, share: bool = False) -> list[Path]:
    return publishing.publish(store_of(project), cause, share)


def compose(project: Project, path: Path, for_git: bool) -> tuple[Note, Sheet]:
    return publishing.compose(store_of(project), path, for_git)
