"""What happened in a session, in terms that belong to no vendor."""

from enum import StrEnum

from handover.values import frozen


class Ending(StrEnum):
    """How a turn stands."""

    WORKING = "working"
    ANSWERED = "answered"
    INTERRUPTED = "interrupted"
    LIMIT = "limit"
    ERROR = "error"


UNFINISHED = (Ending.WORKING, Ending.INTERRUPTED, Ending.LIMIT, Ending.ERROR)


@frozen
class Request:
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
    # What the client put in the place of a command, a skill or a resource.
    TEXT = "text"
    # A command that the user ran.
    RUN = "run"


@frozen
class Reference:
    """Something that the latest request only points at. A later one of the same name tells more of it.

    `name` is what the request calls it, a selection's lines, or a run's command. `index` counts its pictures.
    """

    at: float
    kind: Referent
    name: str
    path: str = ""
    text: str = ""
    index: int = 0


@frozen
class Retracted:
    """Words that were queued during a turn have left the queue, and are no longer part of that turn."""

    at: float
    text: str


@frozen
class Answer:
    """The user's answer in a dialog."""

    at: float
    question: str
    text: str


@frozen
class Reply:
    """The agent's words. Not `final`, or followed by `Working`, they are a remark as it worked."""

    at: float
    text: str
    final: bool = True


@frozen
class Working:
    """The agent used a tool. `found` counts the files that a search returned."""

    at: float
    found: int = 0


@frozen
class Started:
    """A shell command began. A `Command` or `Declined` with the same line ends it, if any does."""

    at: float
    line: str
    cwd: str = ""


@frozen
class Command:
    """A shell command that ended. Some formats lose the exit code."""

    at: float
    line: str
    exit: int | None
    output: str
    cwd: str = ""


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


@frozen
class Background:
    at: float
    line: str
    fate: Fate


@frozen
class Lookup:
    """A command that only asked git or the code host how things stand. It is told to the model alone."""

    at: float
    line: str
    output: str


@frozen
class FileChange:
    at: float
    path: str
    deleted: bool = False
    # Only for a memory file: the text that was written, and whether some of it may have been there before.
    added: str = ""
    is_rewrite: bool = False


@frozen
class Declined:
    """A tool call that was refused or stopped, by the user, a hook or the client.

    `what` is its command or file.
    """

    at: float
    what: str


@frozen
class Todos:
    """The agent's whole to-do list as it now stands: each entry's text, and whether it is done."""

    at: float
    entries: tuple[tuple[str, bool], ...]
    # The texts of the entries in progress.
    active: tuple[str, ...] = ()


@frozen
class Plan:
    """A plan that the agent put to the user. An approval with no `text` is of the last one."""

    at: float
    text: str
    path: str = ""
    approved: bool = True


@frozen
class Mode:
    """From here on the turn may change nothing: `topic.PLAN` or `topic.READ_ONLY`. With no name, that is lifted."""

    at: float
    name: str


@frozen
class Ended:
    at: float
    how: Ending
    message: str = ""
    resets: float = 0.0
    # The model that a limit is for, if it is not the whole account's.
    model: str = ""


@frozen
class Rewind:
    """The user abandoned the last `turns` turns, or else those that began between `since` and `at`."""

    at: float
    turns: int
    since: float = 0.0


@frozen
class Compaction:
    """`summary` is None when it is encrypted. `kept` holds the messages that survive beside it."""

    at: float
    summary: str | None
    kept: tuple[str, ...] = ()


@frozen
class Usage:
    """The tokens in the context, and the model's window if the transcript gives it."""

    at: float
    tokens: int
    window: int = 0
    model: str = ""


@frozen
class Window:
    """A stretch of time in which an account may use only so much, such as "5-hour"."""

    name: str
    percent: float
    resets: float


@frozen
class Quota:
    """How much of the account's windows is used."""

    at: float
    windows: tuple[Window, ...]


@frozen
class Label:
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
