"""The functions of `handover.store.jobs`, on the connected database."""

from typing import Any

from peewee import SQL

from handover._released._current import job_value, session_value, store, store_of
from handover._released.store_models import WAITING, Job
from handover.errors import HandoverError
from handover.project import Project
from handover.service import queueing
from handover.tasks import agenda

UNSENT = SQL("digest != ''")


def take_spooled(project: Project) -> None:
    store_of(project).take_spooled()


def has_spooled(project: Project) -> bool:
    return bool(project.spooled())


def counts() -> dict[str, int]:
    return store().jobs.counts()


def where(*conditions: Any) -> list[Any]:
    return list(Job.select().where(*conditions).order_by(Job.id))


def unread() -> list[Any]:
    return where(Job.state.in_(WAITING), ~Job.read)


def get(id: int) -> Any:
    if store().jobs.get(id) is None:
        raise HandoverError(f"There is no job {id}. `handover jobs` lists them.")
    return Job.get_by_id(id)


def add(session: Any, event: str) -> None:
    store().jobs.add(session_value(session), event)


def claim(job: Any) -> bool:
    return store().turns.claim(job_value(job))


def hurry() -> None:
    with store().transaction():
        agenda.report_unclaimed(store())
        store().jobs.hurry()


def retry(id: int | None) -> list[int]:
    return queueing.queue_again(store(), id)
