"""Search by meaning: switching it on and off, and how it stands."""

import contextlib
from pathlib import Path

from msgspec import Struct

from handover import meaning, settings
from handover.errors import HandoverError
from handover.host import folders
from handover.project import Project, known
from handover.store import database
from handover.store.store import Store
from handover.tasks import import_, worker

# A file that says that the user has been told of it.
MENTIONED = "meaning-mentioned"


class MeaningStatus(Struct, frozen=True):
    on: bool = False
    # How many lines cannot be found by meaning yet.
    waiting: int = 0
    # Why it does not work though it is on, with the remedy.
    fault: str | None = None


def status(store: Store) -> MeaningStatus:
    if not store.project.settings.search.meaning:
        return MeaningStatus()
    return MeaningStatus(
        True, store.vectors.waiting(), meaning.what_is_missing() or store.flags.get(import_.FAULT)
    )


def switch(project: Project, wanted: bool, everywhere: bool) -> list[str]:
    """Returns what changed. The vectors are then made in the background, or deleted."""
    level, changes = "local", []
    if everywhere:
        level = "user"
    if (project.settings.search.meaning, project.settings.by_key[meaning.SETTING].level) != (wanted, level):
        path = settings.store(project.worktree, level, meaning.SETTING, wanted)
        changes.append(f"Set {meaning.SETTING} to {str(wanted).lower()} in {path}")
    if not everywhere:
        _follow_setting(Project(project.worktree))
        return changes
    for each in known.known():
        with contextlib.suppress(HandoverError, OSError, *database.ERRORS):  # Its own `doctor` says why.
            _follow_setting(each)
    return changes


def first_mention(project: Project) -> str:
    """What search lacks, for a user who has neither been told nor chosen."""
    if project.settings.search.meaning or project.settings.by_key[meaning.SETTING].where:
        return ""
    try:
        Path(folders.data_folder(), MENTIONED).touch(exist_ok=False)
    except OSError:
        return ""
    if not meaning.has_extra():
        return f"This searched by words only. {meaning.NO_EXTRA}"
    return "This searched by words only. `handover on --meaning` also finds work that was put in other words."


def _follow_setting(project: Project) -> None:
    with Store.open(project) as store:
        store.flags.drop(import_.FAULT)
        if project.settings.search.meaning:
            worker.wake_if_due(store)
        else:
            store.vectors.clear()
