"""What the job table asks for, and when. Huey's tasks and schedule are kept in step with this."""

import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING

from msgspec import Struct

from handover.settings import Settings
from handover.store.rows import Backlog, Job, JobState, Spending
from handover.store.store import Store
from handover.tasks import import_

if TYPE_CHECKING:
    from handover.agents.headless import CallError


# A limit that resets later than this is taken for a clock that was set back.
_LONGEST_HOLD = 8 * 86400
# Work that is due later than this, beyond a quiet spell, is left to the next hook or command.
_LINGER = 65
READ, SWEEP, FOLLOW, TIDY, SUMMARIZE, RECALL = "read", "sweep", "follow", "tidy", "summarize", "recall"
ENCODE = "encode"

# This much new digest is worth a call without waiting for a quiet spell.
PART_BYTES = 48_000

LONGEST_WAIT = 3600
_GROWTH = 4
# A limit that names no reset time is tried again after this long, and one that names a past time after this.
_UNKNOWN_RESET, _PAST_RESET = 900, 60
# No retry mends these.
_LASTING = ("login", "model", "setup")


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
    subject: str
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
    return store.runs.spending(midnight(now), midnight(now, 1))


def calls(store: Store, now: float) -> list[DueCall]:
    """The calls that are asked for, the earliest first."""
    enabled = store.project.agents
    # Each session has its own calls, since each may have its own account.
    groups: dict[tuple[str, str], list[Backlog]] = defaultdict(list)
    for waiting in store.jobs.backlog():
        if waiting.job.agent in enabled or waiting.job.urgent:
            groups[waiting.job.session, waiting.subject].append(waiting)
    found = [_call(store, backlog, now) for backlog in groups.values()]
    return sorted(found, key=lambda call: call.at)


def next_call(store: Store, now: float) -> DueCall | None:
    return next(iter(calls(store, now)), None)


def _call(store: Store, backlog: list[Backlog], now: float) -> DueCall:
    from handover.summarize import summarizer  # Most commands find no call waiting, and are spared this.

    ids, subject = tuple(waiting.job.id for waiting in backlog), backlog[0].subject
    settings, first = store.project.settings, backlog[0].job
    name = summarizer.name_for(first.agent, settings)
    if not settings.summarizer.enabled or not subject:  # The jobs have only to be marked as done.
        return DueCall(0.0, name, subject, ids, Delay.QUIET)
    retried = max(due_at(waiting.job, now) for waiting in backlog)
    at, reason = max(
        (_quiet_at(backlog, settings, now), Delay.QUIET),
        (retried, Delay.RETRY),
        *_limits(store, name, first, now),
    )
    return DueCall(at, name, subject, ids, reason)


def _quiet_at(backlog: list[Backlog], settings: Settings, now: float) -> float:
    unsent = [Unsent(w.job.created, w.size, bool(w.job.urgent or w.job.attempts)) for w in backlog]
    if any(work.at > now + 1 for work in unsent):  # The clock was set back.
        return 0.0
    return call_due_at(unsent, settings.summarizer.quiet_seconds)


def _limits(store: Store, name: str, job: Job, now: float) -> list[tuple[float, Delay]]:
    from handover.ingest import summaries

    waits, holds = [], store.runs.holds()
    if holds and 0 < (held := holds.get(summaries.holder(store, name, job), 0)) < now + _LONGEST_HOLD:
        waits.append((held, Delay.USAGE_LIMIT))
    if spent_today(store, now).calls >= store.project.settings.summarizer.daily_calls:
        waits.append((midnight(now, 1), Delay.DAILY_CAP))
    return waits


def reads(store: Store, now: float) -> list[Wanted]:
    """One task for each session with unread jobs, since it reads them all; and one for what else is left."""
    first: dict[str, Wanted] = {}
    for job in sorted(store.jobs.unread(), key=lambda job: due_at(job, now)):
        first.setdefault(job.session, Wanted(due_at(job, now), READ, (job.id,)))
    if store.worktrees.outdated() or store.project.spooled() or store.audits.unjudged():
        return [*first.values(), Wanted(now, TIDY)]
    return list(first.values())


def wanted(store: Store, now: float) -> list[Wanted]:
    # One snapshot: a job that passes from one stage to the next must be seen in one of them.
    with store.snapshot():
        asked = [
            Wanted(call.at, SUMMARIZE, (call.summarizer, call.subject), call.reason is Delay.QUIET)
            for call in calls(store, now)
        ]
        recalls = [Wanted(now, RECALL)] if import_.is_left_over(store) else []
        encodings = [Wanted(now, ENCODE)] if import_.wants_vectors(store) else []
        return [*reads(store, now), *asked, *recalls, *encodings]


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
    return any(task.at <= horizon + (quiet if task.quiet else 0) for task in tasks)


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


# MERGED: When a session's new turns are worth a call.


class Unsent(Struct, frozen=True):
    """Work that the model has not been told of."""

    at: float
    size: int
    # Its session has ended or is about to be compacted, or the user has asked for the note.
    urgent: bool = False


def call_due_at(unsent: Sequence[Unsent], quiet_seconds: float) -> float:
    """0 for at once."""
    if any(work.urgent for work in unsent) or sum(work.size for work in unsent) >= PART_BYTES:
        return 0.0
    return max(work.at for work in unsent) + quiet_seconds


# MERGED: The retry policy: what becomes of a job whose reading or whose call failed.


class Retry(Struct, frozen=True):
    state: JobState
    attempts: int
    not_before: float = 0
    # Until when no job may call this summarizer.
    hold: float = 0


class RetryPolicy(Struct, frozen=True):
    attempts: int
    first_wait: float

    @classmethod
    def of(cls, settings: Settings) -> "RetryPolicy":
        return cls(settings.summarizer.attempts, settings.summarizer.retry_seconds)

    def wait(self, attempts: int) -> float:
        return float(min(self.first_wait * _GROWTH ** min(attempts - 1, 20), LONGEST_WAIT))

    def after_failure(self, attempts: int, now: float) -> Retry:
        state = JobState.FAILED if attempts >= self.attempts else JobState.RETRYING
        return Retry(state, attempts, now + self.wait(attempts))

    def after_kill(self, attempts: int) -> Retry:
        return Retry(self.after_failure(attempts, 0).state, attempts)

    def after_call(self, attempts: int, error: "CallError", now: float) -> Retry:
        if is_lasting(error):
            return Retry(JobState.FAILED, attempts)
        if error.trouble == "limit":
            return self._after_limit(attempts, error.resets, now)
        return self.after_failure(attempts, now)

    def _after_limit(self, attempts: int, resets: float, now: float) -> Retry:
        if resets:  # Waiting out a limit uses up no attempt.
            return Retry(JobState.RETRYING, attempts - 1, hold=resets if resets > now else now + _PAST_RESET)
        return Retry(self.after_failure(attempts, now).state, attempts, now + _UNKNOWN_RESET)


def is_lasting(error: "CallError") -> bool:
    return error.trouble in _LASTING


def due_at(job: Job, now: float) -> float:
    """A time that no wait could have given comes from a clock that was set back."""
    return job.not_before if job.not_before <= now + LONGEST_WAIT else now
