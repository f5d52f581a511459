"""The first steps that most services share."""

import contextlib
import math
from collections.abc import Callable
from typing import TypeVar

from handover.errors import HandoverError
from handover.host import everywhere
from handover.project import Project
from handover.store import database, unread
from handover.store.handle import Store
from handover.tasks import worker

_Answer = TypeVar("_Answer")
# For each of many projects. What is left over is its consumer's work.
_GLANCE_SECONDS = 1


def first_use(folder: str) -> Project:
    """Move and migrate what an older release left, so that the hook which comes next finds all in place."""
    project = Project.at(folder)
    if project.agents:
        with contextlib.suppress(HandoverError, OSError, *database.ERRORS):  # The hook then spools its job.
            Store.open(project).close()
    return project


def _settled(project: Project, take: bool = False) -> Project:
    """The settings may have excluded the project since its last hook. A command that changes it counts as a first turn."""
    if project.known and not everywhere.is_undecided(project.place):
        return project
    from handover.service.everywhere import settled, why_idle

    project = settled(project, take)
    if not project.known and project.place.git and everywhere.agents():
        raise HandoverError(why_idle(project))
    return project


def caught_up(project: Project, cause: str, to_change: bool = False, seconds: float = math.inf) -> Store:
    """The project's store, up to date with every transcript and edit. Work that is due is resumed."""
    from handover.pipeline import sync  # `status` is spared this.

    project = _settled(project, to_change)
    if to_change:
        project.require_writable()
    store = Store.open(project)
    sync.catch_up(store, cause, seconds)
    worker.wake_if_due(store)
    return store


def read_up(project: Project, cause: str) -> Store:
    """The same for a command that only reads the ledger: a note that nobody has touched is not made again."""
    from handover.pipeline import sync

    store = Store.open(_settled(project))
    sync.catch_up(store, cause, here=sync.may_be_edited(store))
    worker.wake_if_due(store)
    return store


def in_each_project(cause: str, ask: Callable[[Store], _Answer]) -> tuple[list[_Answer], list[str]]:
    """The answers of the projects that are on, and why some gave none. Only their transcripts are caught up with."""
    from handover.install import enabled

    answers, faults = [], []
    for project in (project for project in map(_settled, enabled.known()) if project.agents):
        try:
            with Store.open(project) as store:
                _glance(store, cause)
                answers.append(ask(store))
        except (HandoverError, OSError, *database.ERRORS) as error:
            faults.append(f"{project.root} was left out: {error}")
    return answers, faults


def _glance(store: Store, cause: str) -> None:
    if unread.in_sessions(store.db.connection(), store.project.place):
        from handover.pipeline import sync

        sync.catch_up(store, cause, _GLANCE_SECONDS, here=False)


def as_it_is(project: Project) -> Store:
    """The project's store, for a look at the queue. Nothing is read or repaired."""
    store = Store.open(project, repair=False)
    worker.wake_if_due(store)
    return store


def problems(store: Store) -> list[str]:
    """Why this worktree's notes could not be read or written the last time, and which state is damaged."""
    return [*store.worktrees.get(store.project.place.root).error.splitlines(), *store.project.damage()]
