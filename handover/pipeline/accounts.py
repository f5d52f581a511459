"""Whose account a job's turns are summarized on."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from handover import agents, config
from handover.agents.routes import NoKeyError, NoRouteError, Trail
from handover.store.handle import Store
from handover.store.rows import Job, JobState
from handover.summarize.summarizer import COMMAND
from handover.text import digest

if TYPE_CHECKING:
    from handover.agents.calls import Route

WITHHELD = "no call was made, because"
_JOBS_BACK = 200


def _trail(store: Store, job: Job) -> Trail:
    marks = store.account_of(job.session)
    return Trail(job.session, job.agent, Path(job.transcript), job.root, marks)


def route(store: Store, summarizer: str, job: Job) -> "Route | None":
    """Raises `NoRouteError` if the session's account cannot be proved. A summarizer that the user named needs no proof."""
    if summarizer == COMMAND:
        return None
    headless, trail = agents.get(summarizer).headless, _trail(store, job)
    if not store.project.settings.summarizer.agent:
        return headless.route(replace(trail, earlier=_earlier_marks(store, job)))
    try:
        return headless.route(replace(trail, needs_proof=False))
    except NoKeyError:
        raise
    except NoRouteError:
        return None


def _earlier_marks(store: Store, job: Job) -> dict[str, str]:
    for other in store.jobs.newest(_JOBS_BACK):
        if other.id < job.id and other.agent == job.agent and other.session != job.session:
            return store.account_of(other.session)
    return {}


def last_withheld(store: Store, since: float) -> Job | None:
    """The newest job whose turns were let go with no call."""
    done = (
        job for job in store.jobs.newest(_JOBS_BACK) if job.state == JobState.DONE and job.created > since
    )
    return next((job for job in done if WITHHELD in job.error), None)


def holder(store: Store, summarizer: str, job: Job) -> str:
    """The name under which a usage limit is kept, so that one account's does not hold up another."""
    folder = _trail(store, job).plain(config.load("agents").get(summarizer, {}).get("home_variable", ""))
    return f"{summarizer} {digest(folder)}" if folder else summarizer
