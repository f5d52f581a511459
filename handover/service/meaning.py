"""Search by meaning: switching it on and off, and how it stands."""

import contextlib
from pathlib import Path

from msgspec import Struct

from handover import settings
from handover.errors import HandoverError
from handover.host import places
from handover.meaning import model
from handover.project import Project
from handover.store import database
from handover.store.handle import Store
from handover.tasks import vectors, worker

# A file that says that the user has been told of it.
MENTIONED = "meaning-mentioned"


class Meaning(Struct, frozen=True):
    on: bool = False
    # How many lines cannot be found by meaning yet.
    waiting: int = 0
    # Why it does not work though it is on, with the remedy.
    fault: str | None = None


def standing(store: Store) -> Meaning:
    if not store.project.settings.search.meaning:
        return Meaning()
    return Meaning(True, store.vectors.waiting(), model.lack() or store.flags.get(vectors.FAULT))


def switch(project: Project, wanted: bool, everywhere: bool) -> list[str]:
    """Returns what changed. The vectors are then made in the background, or deleted."""
    level, changes = "local", []
    if everywhere:
        level = "user"
    if (project.settings.search.meaning, project.settings.by_key[model.SETTING].level) != (wanted, level):
        path = settings.store(project.place, level, model.SETTING, wanted)
        changes.append(f"Set {model.SETTING} to {str(wanted).lower()} in {path}")
    if not everywhere:
        _follow_setting(Project(project.place))
        return changes
    from handover.install import enabled  # `status` and `search` are spared this.

    for known in enabled.known():
        with contextlib.suppress(HandoverError, OSError, *database.ERRORS):  # Its own `doctor` says why.
            _follow_setting(known)
    return changes


def _follow_setting(project: Project) -> None:
    with Store.open(project) as store:
        store.flags.drop(vectors.FAULT)
        if project.settings.search.meaning:
            worker.wake_if_due(store)
        else:
            store.vectors.clear()


def first_mention(project: Project) -> str:
    """What search lacks, for a user who has neither been told nor chosen."""
    if project.settings.search.meaning or project.settings.by_key[model.SETTING].where:
        return ""
    try:
        Path(places.data_folder(), MENTIONED).touch(exist_ok=False)
    except OSError:
        return ""
    if not model.has_extra():
        return f"This searched by words only. {model.NO_EXTRA}"
    return "This searched by words only. `handover on --meaning` also finds work that was put in other words."
