"""An agent is a set of small capabilities. Only `Source` is required."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from msgspec import Struct

from handover.agents.hook_command import HookCommand, HookObstacle, InstalledHook, SettingsEdit
from handover.agents.readers import Json, Reader
from handover.agents.versions import Version
from handover.errors import HandoverError
from handover.host import system
from handover.model.events import Window

if TYPE_CHECKING:  # Most commands load this module, and neither call a model nor edit settings.
    from handover.agents.account import AccountEvidence
    from handover.agents.headless import Completion, Route, Runner, Schema
    from handover.agents.servers import Server

CAPABILITIES = ("source", "hooks", "installer", "launcher", "headless", "mcp")


class Source(Protocol):
    """Finds and reads sessions."""

    def home(self) -> Path:
        """Where the client keeps its sessions and settings."""

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        """Session transcripts: at least those of the project at `root`, or all of them."""

    def recognizes(self, record: Json) -> bool: ...

    def reader(self, state: Json) -> Reader: ...


class Finder(Protocol):
    """For a client whose hooks or transcripts leave out where a session is."""

    def transcript_of(self, session: str) -> Path | None:
        """It counts before the one that a hook names, and need not exist yet."""

    def known_beside(self, transcript: Path) -> Json:
        """The state with which a reader starts."""


class Hooks(Protocol):
    """What the client's hooks report, and the answers that it understands."""

    events: tuple[str, ...]
    # Whether the text that a PreCompact hook prints reaches the summarizing request.
    steerable: bool
    brief_cap: int

    def brief_size(self, text: str) -> int:
        """Measure text in the unit of `brief_cap`."""

    def is_unattended(self) -> bool:
        """Whether the hook's environment says that a script runs this session."""

    def give_context(self, event: str, text: str) -> Json:
        """The hook output that hands `text` to the model."""

    def answer_prompt(self, message: str) -> Json:
        """The hook output that shows `message` to the user and keeps the prompt from the model."""

    def compacts_at(self, window: int, root: Path | None = None, model: str = "") -> int:
        """The context size, in tokens, at which the client compacts by itself."""


class Installer(Protocol):
    """Puts our hooks where the client looks for them. Events go by our names, whatever the client's are.

    `installers.JsonHooks` is all of this for a client with hooks in Claude Code's shape.
    """

    # Relative to a repository: the hook file that a team shares, then any personal ones. There may be none.
    project_hook_files: tuple[str, ...]

    def hook_file(self) -> Path:
        """The user-level file that holds our hooks: the client's settings, or a file that is ours alone."""

    def command_folder(self) -> Path | None:
        """Where slash commands live, if the client has them."""

    def installed(self, path: Path) -> list[InstalledHook]:
        """The hooks in a file, ours and anyone's. A missing file has none."""

    def installing(
        self,
        path: Path,
        command: HookCommand,
        events: Collection[str],
        unknown: Collection[str] = (),
        version: Version | None = None,
    ) -> SettingsEdit:
        """The edit after which `events` run `command`, and the `unknown` ones have no hook of ours."""

    def removing(
        self, path: Path, matches: Callable[[str], bool], events: Collection[str] | None = None
    ) -> SettingsEdit:
        """The edit that removes the hooks whose command matches, and the file too if it was only for them."""

    def trial(self, command: HookCommand) -> list[str]:
        """The arguments that run a command the way that the client will."""

    def obstacles(self, folder: Path) -> Iterator[HookObstacle]:
        """What in the client's settings keeps the user's hooks from running in a project."""

    def trust(self, program: str, folder: Path, ours: Callable[[str], bool]) -> int:
        """Have the client trust our hooks, and return how many needed it."""

    def untrusted(self, program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
        """Name those of our hooks that the client would skip."""


class Launcher(Protocol):
    """Starts the client in a terminal. Each method returns the arguments after the program's name."""

    def start(self, prompt: str) -> list[str]: ...

    def resume(self, session: str, prompt: str) -> list[str]: ...

    def unattended(self, flags: list[str], session: str, prompt: str) -> list[str]:
        """Run one request with no terminal and print the answer, in a new session if `session` is empty."""

    def within_reach(self, program: str) -> list[str]:
        """The flags that keep a session in the process that was started. They never widen a permission."""


class Meter(Protocol):
    """Learns the quota of a client that keeps it out of its transcripts."""

    def windows(self, payload: Json) -> Iterator[Window]:
        """Those in the payload of the event "Status"."""

    def is_listening(self) -> bool: ...

    def listening(self, command: HookCommand | None) -> SettingsEdit:
        """The edit after which the client reports to `command`, or with None to nothing of ours."""


class Mcp(Protocol):
    """Puts our MCP server into the client's user-level settings."""

    def file(self) -> Path: ...

    def registered(self) -> "Server | None":
        """The server that has our name, ours or the user's."""

    def register(self, server: "Server") -> None:
        """Add ours, or point it at `server`. Its tool then runs without a question."""

    def unregister(self) -> None: ...

    def tidy(self) -> None:
        """Once the entry is gone, whoever removed it, take back what else `register` did."""


class Headless(Protocol):
    """Asks the client's model, outside any session."""

    def logged_in(self, program: str) -> bool: ...

    def route(self, evidence: "AccountEvidence") -> "Route":
        """The way to a session's own account and provider. Raises `NoRouteError` if there is none."""

    def complete(
        self,
        run: "Runner",
        program: str,
        model: str,
        prompt: str,
        route: "Route | None" = None,
        schema: "Schema | None" = None,
    ) -> "Completion":
        """Ask once, with no way to act. An empty `model` is the client's own default."""


class _Lacking:
    """Stands in for a capability that an agent does not have. It is false, and cannot be used."""

    def __bool__(self) -> bool:
        return False

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        raise HandoverError("That agent cannot do this. `handover doctor` lists what each one can.")


LACKING: Any = _Lacking()


class Agent(Struct, frozen=True):
    name: str
    title: str
    source: Source
    hooks: Hooks = LACKING
    installer: Installer = LACKING
    launcher: Launcher = LACKING
    headless: Headless = LACKING
    meter: Meter = LACKING
    # For a client that records no usage limit: the pattern of what it then prints.
    limit_in_output: str = ""
    # Whether the brief can be given at a session's start. If not, it comes with the first prompt.
    briefed_at_start: bool = True
    # Whether a resumed session still has the brief of its start.
    keeps_brief: bool = True
    # For a client with no hook after a compaction: the text that marks one in its transcript. The brief then comes
    # again with the next prompt.
    compaction_sign: str = ""
    finder: Finder = LACKING
    mcp: Mcp = LACKING
    # Texts, separated by spaces. If a script may run the session, the hook's environment or the transcript's
    # start has one of them.
    script_signs: str = ""
    # Whether a usage limit ends its turn with no hook.
    is_silent_at_limit: bool = False
    # From a session's id: the arguments that have an open session go on after its limit, if it does not by itself.
    goes_on: Callable[[str], list[str]] | None = None
    # Whether a prompt that a hook has answered stays in its input box.
    keeps_answered_prompt: bool = False
    # Whether its finder writes the transcript, from a database.
    is_indexed: bool = False
    # From a session's id and transcript: how to ask whether it is alive, as `host.presence` takes it.
    probe: Callable[[str, Path], str] = lambda session, transcript: ""
    # From the same: the transcript that replaces this one, if the client has moved or rewritten it.
    successor: Callable[[str, Path], Path | None] = lambda session, transcript: None
    # Whether a transcript goes on from an earlier point of its own session, whose later turns it abandons.
    is_revision: Callable[[Path], bool] = lambda transcript: False
    # The variable in which the agent's own commands find their session's id.
    session_variable: str = ""

    @property
    def capabilities(self) -> list[str]:
        return [name for name in CAPABILITIES if getattr(self, name)]


def prompt_argument(prompt: str) -> list[str]:
    """A prompt as the last argument, where it cannot be taken for an option."""
    return ["--", prompt] if prompt else []


def flag_if_known(program: str, flag: str) -> list[str]:
    if flag in (system.output_of([program, "--help"]) or ""):
        return [flag]
    return []


def context_for(event: str, text: str) -> Json:
    """Context in the form that Claude Code introduced and other clients took over."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
