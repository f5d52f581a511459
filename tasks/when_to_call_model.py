"""When the model is called: after a pause in the work, unless a retry, a usage limit or the daily cap holds it back."""

from collections import defaultdict
from datetime import datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from handover.model.job import Job
from handover.store.rows import Backlog, Spending
from handover.store.store import Store
from handover.tasks import retry

# A limit that resets later than this is taken for a clock that was set back.
_LONGEST_HOLD = 8 * 86400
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
