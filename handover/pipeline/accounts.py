"""Whose account a job's turns are summarized on."""

from pathlib import Path
from typing import TYPE_CHECKING

from handover import agents, config
from handover.agents.routes import Trail
from handover.store.handle import Store
from handover.store.rows import Job
from handover.summarize.summarizer import COMMAND
from handover.text import digest

if TYPE_CHECKING:
    from handover.agents.calls import Route


def _trail(store: Store, job: Job) -> Trail:
    marks = store.account_of(job.session)
    return Trail(job.session, job.agent, Path(job.transcript), job.root, marks)


def route(store: Store, summarizer: str, job: Job) -> "Route | None":
    """Raises `NoRouteError` if the session's account cannot be reached. A command of the user's needs none."""
    return None if summarizer == COMMAND else agents.get(summarizer).headless.route(_trail(store, job))


def holder(store: Store, summarizer: str, job: Job) -> str:
    """The name under which a usage limit is kept, so that one account's does not hold up another."""
    folder = _trail(store, job).plain(config.load("agents").get(summarizer, {}).get("home_variable", ""))
    return f"{summarizer} {digest(folder)}" if folder else summarizer
