"""A job is one delivery of a hook, which the worker has to act on."""

from enum import StrEnum

from msgspec import Struct


class JobState(StrEnum):
    PENDING = "pending"
    RUNNING = "running"
    RETRYING = "retrying"
    DONE = "done"
    FAILED = "failed"


WAITING = (JobState.PENDING, JobState.RETRYING)
UNFINISHED = (*WAITING, JobState.RUNNING)
# The event of a job that imports a session.
IMPORT = "import"


class Job(Struct, frozen=True):
    """One hook delivery. It holds pointers, never message text."""

    id: int
    key: str
    agent: str
    session: str
    event: str
    transcript: str
    size: int
    root: str
    branch: str
    commit: str
    window: int
    created: float
    state: JobState = JobState.PENDING
    # Its facts are in the note; if it is not done, it waits for the model.
    read: bool = False
    # It does not wait for a quiet spell.
    urgent: bool = False
    attempts: int = 0
    not_before: float = 0
    error: str = ""
    run: int = 0
