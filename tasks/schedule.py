"""What the job table asks for, and when. Huey's tasks and schedule are kept in step with this."""

import time

from msgspec import Struct

from handover.model.job import JobState
from handover.settings import Settings
from handover.store.store import Store
from handover.tasks import import_, retry, when_to_call_model
from handover.tasks.when_to_call_model import Delay

# Work that is due later than this, beyond a quiet spell, is left to the next hook or command.
_LINGER = 65
READ, SUMMARIZE, IMPORT = "read", "summarize", "import"


class Wanted(Struct, frozen=True):
    """A task that should exist."""

    at: float
    task: str
    args: tuple[int | str, ...] = ()
    # It waits only for a pause in the work, which a worker stays for.
    quiet: bool = False


def wanted(store: Store, now: float) -> list[Wanted]:
    # One snapshot: a job that passes from one stage to the next must be seen in one of them.
    with store.snapshot():
        first_reads: dict[str, Wanted] = {}  # One task reads all jobs of a session.
        for job in sorted(store.jobs.unread(), key=lambda job: retry.due_at(job, now)):
            first_reads.setdefault(job.session, Wanted(retry.due_at(job, now), READ, (job.id,)))
        tasks = list(first_reads.values())
        if store.worktrees.outdated() or store.project.spooled() or store.audits.unjudged():
            tasks.append(Wanted(now, READ))
        for call in when_to_call_model.calls(store, now):
            tasks.append(
                Wanted(call.at, SUMMARIZE, (call.summarizer, call.topic), call.reason is Delay.QUIET)
            )
        if import_.is_left_over(store):
            tasks.append(Wanted(now, IMPORT, (import_.SESSIONS,)))
        if import_.wants_vectors(store):
            tasks.append(Wanted(now, IMPORT, (import_.VECTORS,)))
        return tasks


def next_work(store: Store) -> float | None:
    """When a worker next has anything to do."""
    now = time.time()
    with store.snapshot():
        if store.jobs.in_state(JobState.RUNNING):
            return now
        return min((task.at for task in wanted(store, now)), default=None)


def is_due(store: Store) -> bool:
    due = next_work(store)
    return due is not None and due <= time.time()


def is_soon(tasks: list[Wanted], settings: Settings) -> bool:
    """Whether any of these is worth a worker's waiting for it."""
    horizon, quiet = time.time() + _LINGER, settings.summarizer.quiet_seconds
    return any(task.at <= horizon or (task.quiet and task.at <= horizon + quiet) for task in tasks)


def needs_worker(store: Store) -> bool:
    """Whoever lets go of the worker's lock asks this afterwards, so that no wake-up is lost."""
    with store.snapshot():
        abandoned = bool(store.jobs.in_state(JobState.RUNNING))
        return abandoned or is_soon(wanted(store, time.time()), store.project.settings)


def report_unclaimed(store: Store) -> None:
    """Add a job for each session with turns that were read, but that no hook has reported."""
    reported = {job.session for job in store.jobs.unread()}
    for name in sorted(set(store.turns.unclaimed_sessions()) - reported):
        if session := store.sessions.get(name):
            store.jobs.add(session, "flush")
