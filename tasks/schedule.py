"""What the job table asks for, and when. Huey's tasks and schedule are kept in step with this."""

import time
from collections import defaultdict
from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from handover.model.job import Job, JobState
from handover.settings import Settings
from handover.store.rows import Backlog, Spending
from handover.store.store import Store
from handover.tasks import import_, retry

# A limit that resets later than this is taken for a clock that was set back.
_LONGEST_HOLD = 8 * 86400
# Work that is due later than this, beyond a quiet spell, is left to the next hook or command.
_LINGER = 65
READ, SUMMARIZE, IMPORT = "read", "summarize", "import"
# This much new digest is worth a call without waiting for a quiet spell.
PART_BYTES = 48_000


class Delay(StrEnum):
    """Why a call is not due yet."""

    QUIET = "quiet"
    RETRY = "retry"
    USAGE_LIMIT = "usage limit"
    DAILY_CAP = "daily cap"


class DueCall(Struct, frozen=True):
    """A model call that waiting jobs ask for. Turns coalesce until it is due."""

    at: float
    summarizer: str
    topic: str
    jobs: tuple[int, ...]
    reason: Delay


class Wanted(Struct, frozen=True):
    """A task that should exist."""

    at: float
    task: str
    args: tuple[int | str, ...] = ()
    # It waits only for a pause in the work, which a worker stays for.
    quiet: bool = False


def midnight(now: float, days: int = 0) -> float:
    start = datetime.fromtimestamp(now).replace(hour=0, minute=0, second=0, microsecond=0)
    return (start + timedelta(days)).timestamp()


def spent_today(store: Store, now: float) -> Spending:
    return store.calls.spending(midnight(now), midnight(now, 1))


def calls(store: Store, now: float) -> list[DueCall]:
    """The calls that are asked for, the earliest first."""
    enabled = store.project.agents
    # Each session has its own calls, since each may have its own account.
    groups: dict[tuple[str, str], list[Backlog]] = defaultdict(list)
    for waiting in store.jobs.backlog():
        if waiting.job.agent in enabled or waiting.job.urgent:
            groups[waiting.job.session, waiting.topic].append(waiting)
    found = [_call(store, backlog, now) for backlog in groups.values()]
    return sorted(found, key=lambda call: call.at)


def next_call(store: Store, now: float) -> DueCall | None:
    return next(iter(calls(store, now)), None)


def _call(store: Store, backlog: list[Backlog], now: float) -> DueCall:
    from handover.summarize import summarizer  # Most commands find no call waiting, and are spared this.

    ids, topic = tuple(waiting.job.id for waiting in backlog), backlog[0].topic
    settings, first = store.project.settings, backlog[0].job
    name = summarizer.name_for(first.agent, settings)
    if not settings.summarizer.enabled or not topic:  # The jobs have only to be marked as done.
        return DueCall(0.0, name, topic, ids, Delay.QUIET)
    retried = max(retry.due_at(waiting.job, now) for waiting in backlog)
    latest, size = max(waiting.job.created for waiting in backlog), sum(waiting.size for waiting in backlog)
    clock_was_set_back = latest > now + 1
    is_urgent = clock_was_set_back or any(waiting.job.urgent or waiting.job.attempts for waiting in backlog)
    at, reason = max(
        (quiet_at(latest, size, is_urgent, settings.summarizer.quiet_seconds), Delay.QUIET),
        (retried, Delay.RETRY),
        *_limits(store, name, first, now),
    )
    return DueCall(at, name, topic, ids, reason)


def quiet_at(latest: float, size: int, is_urgent: bool, quiet_seconds: float) -> float:
    """When turns are worth a call, or 0 for at once. Urgent are those of a session that ends or is compacted."""
    if is_urgent or size >= PART_BYTES:
        return 0.0
    return latest + quiet_seconds


def _limits(store: Store, name: str, job: Job, now: float) -> list[tuple[float, Delay]]:
    from handover.ingest import summaries

    waits, holds = [], store.calls.holds()
    if holds and 0 < (held := holds.get(summaries.holder(store, name, job), 0)) < now + _LONGEST_HOLD:
        waits.append((held, Delay.USAGE_LIMIT))
    if spent_today(store, now).calls >= store.project.settings.summarizer.daily_calls:
        waits.append((midnight(now, 1), Delay.DAILY_CAP))
    return waits


def wanted(store: Store, now: float) -> list[Wanted]:
    # One snapshot: a job that passes from one stage to the next must be seen in one of them.
    with store.snapshot():
        first_reads: dict[str, Wanted] = {}  # One task reads all jobs of a session.
        for job in sorted(store.jobs.unread(), key=lambda job: retry.due_at(job, now)):
            first_reads.setdefault(job.session, Wanted(retry.due_at(job, now), READ, (job.id,)))
        tasks = list(first_reads.values())
        if store.worktrees.outdated() or store.project.spooled() or store.audits.unjudged():
            tasks.append(Wanted(now, READ))
        for call in calls(store, now):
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
