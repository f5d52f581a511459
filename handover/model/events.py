"""What happened in a session, in terms that belong to no vendor."""

from enum import StrEnum

from msgspec import Struct


class Ending(StrEnum):
    """How a turn stands."""

    WORKING = "working"
    ANSWERED = "answered"
    INTERRUPTED = "interrupted"
    LIMIT = "limit"
    ERROR = "error"


UNFINISHED = (Ending.WORKING, Ending.INTERRUPTED, Ending.LIMIT, Ending.ERROR)


class Request(Struct, frozen=True):
    """The user's words. With a `key` they start a turn; without one they were typed during it."""

    at: float
    text: str
    key: str = ""
    # The client does not say whether the user or a tool wrote this, so it can give no rule.
    doubtful: bool = False
    # False only where the records say that a script runs the session.
    attended: bool = True
    # By the way in which it was asked, it is no new work: a review, or a side chat.
    aside: bool = False


class Referent(StrEnum):
    """What a request can point at."""

    PICTURE = "picture"
    FILE = "file"
    # The file that was open in the editor, and the lines that were selected there.
    OPEN = "open"
    SELECTION = "selection"
    # What the client substituted for a command, a skill or a resource.
    TEXT = "text"
    # A command that the user ran.
    RUN = "run"


class Reference(Struct, frozen=True):
    """Something that the latest request only points at. A later one of the same name tells more of it.

    `name` is what the request calls it, a selection's lines, or a run's command. `index` counts its pictures.
    """

    at: float
    kind: Referent
    name: str
    path: str = ""
    text: str = ""
    index: int = 0


class Retracted(Struct, frozen=True):
    """Words that were queued during a turn have left the queue, and are no longer part of that turn."""

    at: float
    text: str


class Answer(Struct, frozen=True):
    """The user's answer in a dialog."""

    at: float
    question: str
    text: str


class Reply(Struct, frozen=True):
    """The agent's words. Not `final`, or followed by `Working`, they are a remark as it worked."""

    at: float
    text: str
    final: bool = True


class Working(Struct, frozen=True):
    """The agent used a tool. `found` counts the files that a search returned."""

    at: float
    found: int = 0


class Started(Struct, frozen=True):
    """A shell command began. A `Command` or `Declined` with the same line ends it, if any does."""

    at: float
    line: str
    cwd: str = ""


class Command(Struct, frozen=True):
    """A shell command that ended. Some formats lose the exit code."""

    at: float
    line: str
    exit: int | None
    output: str
    cwd: str = ""


class Delivery(Struct, frozen=True):
    """A command so long ago that only the commits and the pull request that it made still count."""

    at: float
    line: str
    output: str


class Fate(StrEnum):
    """How a background command stands."""

    # It may outlive its client.
    RUNNING = "running"
    # It runs, and ends with its client at the latest.
    TIED = "tied"
    # The client or the user ended it before it was done.
    ENDED = "ended"
    # It finished, or the agent stopped it.
    OVER = "over"


class Background(Struct, frozen=True):
    at: float
    line: str
    fate: Fate


class Lookup(Struct, frozen=True):
    """A command that only asked git or the code host how things stand. It is told to the model alone."""

    at: float
    line: str
    output: str


class FileChange(Struct, frozen=True):
    at: float
    path: str
    deleted: bool = False
    # Only for a memory file: the text that was written, and whether some of it may have been there before.
    added: str = ""
    is_rewrite: bool = False


class Declined(Struct, frozen=True):
    """A tool call that was refused or stopped, by the user, a hook or the client.

    `what` is its command or file.
    """

    at: float
    what: str


class Todos(Struct, frozen=True):
    """The agent's whole to-do list as it now stands: each entry's text, and whether it is done."""

    at: float
    entries: tuple[tuple[str, bool], ...]
    # The texts of the entries in progress.
    active: tuple[str, ...] = ()


class Plan(Struct, frozen=True):
    """A plan that the agent put to the user. An approval with no `text` is of the last one."""

    at: float
    text: str
    path: str = ""
    approved: bool = True


class Mode(Struct, frozen=True):
    """From here on the turn may change nothing: `topic.PLAN` or `topic.READ_ONLY`. With no name, that is lifted."""

    at: float
    name: str


class Ended(Struct, frozen=True):
    at: float
    how: Ending
    message: str = ""
    resets: float = 0.0
    # The model that a limit is for, if it is not the whole account's.
    model: str = ""


class Rewind(Struct, frozen=True):
    """The user abandoned the last `turns` turns, or else those that began between `since` and `at`."""

    at: float
    turns: int
    since: float = 0.0


class Compaction(Struct, frozen=True):
    """`summary` is None when it is encrypted. `kept` holds the messages that survive beside it."""

    at: float
    summary: str | None
    kept: tuple[str, ...] = ()


class Usage(Struct, frozen=True):
    """The tokens in the context, and the model's window if the transcript gives it."""

    at: float
    tokens: int
    window: int = 0
    model: str = ""


class Window(Struct, frozen=True):
    """A stretch of time in which an account may use only so much, such as "5-hour"."""

    name: str
    percent: float
    resets: float


class Quota(Struct, frozen=True):
    """How much of the account's windows is used."""

    at: float
    windows: tuple[Window, ...]


class Label(Struct, frozen=True):
    """Something that the client knows of the session: its "title", its "pr" or its "parent".

    The parent is the id of the session that this one was forked from, or whose plan it implements.
    """

    at: float
    name: str
    value: str


Event = (
    Request
    | Reference
    | Retracted
    | Answer
    | Reply
    | Working
    | Started
    | Command
    | Delivery
    | Background
    | Lookup
    | FileChange
    | Declined
    | Todos
    | Plan
    | Mode
    | Ended
    | Rewind
    | Compaction
    | Usage
    | Quota
    | Label
)
