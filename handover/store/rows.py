"""The rows of the tables, which `tables` makes its columns from, and what queries sum up of them."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct, field

from handover.agents.transcript import Cursor
from handover.extract.context import Progress
from handover.model.events import Ending
from handover.model.job import Job

# For each block of a note, the ids of the items that it shows.
Sources = dict[str, list[str]]


class CallState(StrEnum):
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"


# An imported session's `active`, for as long as nobody resumes it.
PAST = -1.0


class ModelCall(Struct, frozen=True, kw_only=True):
    """One summarizer call."""

    id: int
    summarizer: str
    model: str = ""
    state: CallState = CallState.RUNNING
    started: float
    seconds: float = 0
    prompt: str
    answer: str = ""
    error: str = ""
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0
    # The entries of the answer that were left out, one a line, each with the reason.
    dropped: str = ""
    # Why this answer, or the last one about the same turns, could not be used at all.
    refusal: str = ""
    # Why the cheap model was not used.
    fallback: str = ""


class Spending(Struct, frozen=True):
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0


class Session(Struct, frozen=True):
    id: str
    agent: str
    transcript: str
    root: str
    branch: str
    commit: str = ""
    # The transcript's size and time when it was last read to its end.
    seen: str = ""
    # The offset up to which hooks have accounted for the turns.
    settled: int = 0
    active: float = 0
    cursor: Cursor = field(default_factory=Cursor)
    progress: Progress = field(default_factory=Progress)
    # The row of the turn that is being read, or 0 while a turn is left unread.
    turn: int = 0
    briefed: float = 0
    window: int = 0
    warned: int = 0
    checkpoint_at: float = 0
    checkpoint_tokens: int = 0
    topic: str = ""
    # The topic that it was last given in full, and the one that its next request is to go on with.
    offered: str = ""
    next_topic: str = ""


class Turn(Struct, frozen=True):
    id: int
    key: str
    agent: str
    session: str
    number: int
    branch: str
    commit: str
    at: float
    # The user's words, and what no summarizer has been told yet, with the job that will tell it.
    prompt: str = ""
    digest: str = ""
    job: int | None = None
    topic: str = ""
    # A turn that was stored in format 2 or earlier has none.
    ending: Ending | Literal[""] = ""
    # When `pull` brought it, or its end, from another machine.
    pulled_at: float = 0.0
    # The files that it changed, one on each line. A file's item tells only of its last change.
    files: str = ""


class Backlog(Struct, frozen=True):
    """Jobs that wait for the model, with the size of what they have to tell of one topic."""

    job: Job
    topic: str
    size: int


class Revision(Struct, frozen=True):
    """One stored revision of a note."""

    id: int
    # The name that the note's front matter gives it.
    revision: str
    branch: str
    at: float
    cause: str
    text: str
    sources: Sources
    open_items: list[str]
    topic: str = ""


class WorktreeRow(Struct, frozen=True):
    root: str
    # How often the items have changed since its note was written.
    stale: int = 0
    # The depth that `save` asked for, which holds until the next turn.
    level: int = 0
    error: str = ""


class NoteFile(Struct, frozen=True):
    path: str
    # The fingerprint of the content that was last written or taken in.
    seen: str = ""
    # The modification time of the last transcript that showed an agent editing the file.
    agent_edit: float = 0
    # The revision that an edit of it is compared with, if the file names none.
    revision: str = ""


class Audit(Struct, frozen=True):
    """One compaction: what it had to keep (JSON), and later the verdicts."""

    id: int
    session: str
    at: float
    boundary: str
    judged: bool = False


class Hold(Struct, frozen=True):
    """A summarizer at its usage limit, which no job may call before `until`."""

    summarizer: str
    until: float


class GivenBrief(Struct, frozen=True):
    id: int
    at: float
    agent: str
    session: str
    topic: str
    branch: str
    # How the session began: startup, clear, resume or compact.
    source: str
    text: str


class StoredBody(Struct, frozen=True):
    key: str
    # The release that wrote it.
    version: str
    text: str


class Flag(Struct, frozen=True):
    name: str
    value: str
    at: float


class PendingNotice(Struct, frozen=True):
    """A line for the user, which the session's next hook shows."""

    id: int
    session: str
    text: str


class SessionAccount(Struct, frozen=True):
    """What a session's hooks saw of its account, as `host.accounts` writes it."""

    session: str
    marks: str


class Vector(Struct, frozen=True):
    """What an item means, as `meaning` writes it."""

    row: int
    data: bytes
