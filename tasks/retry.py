"""The retry policy: what becomes of a job whose reading or whose call failed."""

from msgspec import Struct

from handover.agents.headless import CallError
from handover.model.job import Job, JobState
from handover.settings import Settings

LONGEST_WAIT = 3600
_GROWTH = 4
# A limit that names no reset time is tried again after this long, and one that names a past time after this.
_UNKNOWN_RESET, _PAST_RESET = 900, 60
# No retry mends these.
_LASTING = ("login", "model", "setup")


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

    def after_call(self, attempts: int, error: CallError, now: float) -> Retry:
        if is_lasting(error):
            return Retry(JobState.FAILED, attempts)
        if error.trouble != "limit":
            return self.after_failure(attempts, now)
        if not error.resets:
            return Retry(self.after_failure(attempts, now).state, attempts, now + _UNKNOWN_RESET)
        hold = error.resets if error.resets > now else now + _PAST_RESET
        return Retry(JobState.RETRYING, attempts - 1, hold=hold)  # Waiting out a limit uses up no attempt.


def is_lasting(error: CallError) -> bool:
    return error.trouble in _LASTING


def due_at(job: Job, now: float) -> float:
    """A time that no wait could have given comes from a clock that was set back."""
    return job.not_before if job.not_before <= now + LONGEST_WAIT else now
