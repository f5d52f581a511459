"""An agent is a set of small capabilities. Only `Source` is required."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from handover import KeepsReleasedMembers
from handover.agents.base import Json, Position, Reader
from handover.errors import HandoverError

if TYPE_CHECKING:
    from handover.agents.calls import Completion, Runner

CAPABILITIES = ("source", "hooks", "installer", "launcher", "headless")


class Source(Protocol):
    """Finds and reads sessions."""

    def home(self) -> Path:
        """Where the client keeps its sessions and settings."""

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        """Session transcripts: at least those of the project at `root`, or all of them."""

    def recognizes(self, record: Json) -> bool: ...

    def reader(self, state: Json) -> Reader: ...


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

    def compacts_at(self, window: int) -> int:
        """The context size, in tokens, at which the client compacts by itself."""


class Installer(Protocol):
    """Where the client's hooks are set, and what else it needs in order to run them."""

    # Relative to a repository: the hook file that a team shares, then any personal ones.
    project_hook_files: tuple[str, ...]

    def hook_file(self) -> Path: ...

    def command_folder(self) -> Path | None:
        """Where slash commands live, if the client has them."""

    def handler(self, argv: list[str], event: str) -> Json:
        """The settings entry that runs a hook."""

    def trust(self, program: str, folder: Path, ours: Callable[[str], bool]) -> int:
        """Have the client trust our hooks, and return how many needed it."""

    def untrusted(self, program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
        """Name those of our hooks that the client would skip."""

    def hooks_moved(self, file: Path, moves: Mapping[Position, Position | None]) -> None:
        """Follow hooks that moved within a file, or left it, in whatever else the client records."""


class Launcher(Protocol):
    """Starts the client in a terminal. Each method returns the arguments after the program's name."""

    def start(self, prompt: str) -> list[str]: ...

    def resume(self, session: str, prompt: str) -> list[str]: ...


class Headless(Protocol):
    """Asks the client's model, outside any session."""

    def logged_in(self, program: str) -> bool: ...

    def complete(self, run: "Runner", program: str, model: str, prompt: str) -> "Completion":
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


@dataclass(frozen=True)
class Agent(KeepsReleasedMembers):
    name: str
    title: str
    source: Source
    hooks: Hooks = LACKING
    installer: Installer = LACKING
    launcher: Launcher = LACKING
    headless: Headless = LACKING

    @property
    def capabilities(self) -> list[str]:
        return [name for name in CAPABILITIES if getattr(self, name)]


def prompt_argument(prompt: str) -> list[str]:
    """A prompt as the last argument, where it cannot be taken for an option."""
    return ["--", prompt] if prompt else []


def context_for(event: str, text: str) -> Json:
    """Context in the form that Claude Code introduced and other clients took over."""
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}}
