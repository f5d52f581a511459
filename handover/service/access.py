"""The first steps that most services share."""

import math

from handover.pipeline import sync
from handover.project import Project
from handover.store.handle import Store
from handover.tasks import worker


def caught_up(project: Project, cause: str, to_change: bool = False, seconds: float = math.inf) -> Store:
    """The project's store, up to date with every transcript and edit. Work that is due is resumed."""
    if to_change:
        project.require_writable()
    store = Store.open(project)
    sync.catch_up(store, cause, seconds)
    worker.wake_if_due(store)
    return store


def as_it_is(project: Project) -> Store:
    """The project's store, for a look at the queue. Nothing is read or repaired."""
    store = Store.open(project, repair=False)
    worker.wake_if_due(store)
    return store


def problems(store: Store) -> list[str]:
    """Why this worktree's notes could not be read or written the last time, and which state is damaged."""
    return [*store.worktrees.get(store.project.place.root).error.splitlines(), *store.project.damage()]
