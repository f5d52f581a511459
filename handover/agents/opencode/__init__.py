"""OpenCode, versions 1 and 2."""

import contextlib
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from handover.agents.base import Json, Reader, whole
from handover.agents.capabilities import Agent, prompt_argument
from handover.agents.installing.shim import Shim
from handover.agents.installing.values import Edit
from handover.agents.opencode.servers import OpenCodeServers
from handover.agents.plain import PlainHooks, option, relayed
from handover.errors import HandoverError
from handover.host import system


def data_folder() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "opencode")


def index_folder() -> Path:
    return data_folder() / "handover-index"


class OpenCodeSource:
    def home(self) -> Path:
        return data_folder()

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        from handover.agents.opencode import database

        with contextlib.suppress(HandoverError, OSError):  # The other agents' sessions are still listed.
            yield from database.indexes(root)

    def recognizes(self, record: Json) -> bool:
        return record.get("type") == "opencode"

    def reader(self, state: Json) -> Reader:
        from handover.agents.opencode.messages import OpenCodeReader

        return OpenCodeReader(state)


class OpenCodeFinder:
    def transcript_of(self, session: str) -> Path | None:
        from handover.agents.opencode import database

        index = next(database.indexes(session=session), None)
        # The plugin sets this when the client is about to sleep before another try.
        if index and (milliseconds := whole(os.environ.get("HANDOVER_RETRY_AT"))):
            database.note_wait(index, milliseconds / 1000)
        return index

    def known_beside(self, transcript: Path) -> Json:
        return {}


class OpenCodeHooks(PlainHooks):
    events: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", "Stop")

    def answer_prompt(self, message: str) -> Json:
        return self.give_context("UserPromptSubmit", relayed(message))


class OpenCodeInstaller(Shim):
    script = Path(__file__).with_name("plugin.js")

    def hook_file(self) -> Path:
        return Path(
            os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode/plugins/handover.js"
        )

    def removing(
        self, path: Path, matches: Callable[[str], bool], events: Collection[str] | None = None
    ) -> Edit:
        edit = super().removing(path, matches, events)

        def apply() -> None:
            edit.apply()
            if not path.exists():
                shutil.rmtree(index_folder(), ignore_errors=True)

        return Edit(edit.is_needed, apply)


class OpenCodeLauncher:
    def start(self, prompt: str) -> list[str]:
        return option("--prompt", prompt)

    def resume(self, session: str, prompt: str) -> list[str]:
        return [*option("--session", session), *self.start(prompt)]

    def unattended(self, flags: list[str], session: str, prompt: str) -> list[str]:
        words = prompt_argument(prompt) if prompt.startswith("-") else [prompt]
        return ["run", *flags, *option("--session", session), *words]

    def within_reach(self, program: str) -> list[str]:
        """In version 2's shared service a session would outlive the client, and not see our variable."""
        return ["--standalone"] if "--standalone" in (system.output_of([program, "--help"]) or "") else []


AGENT = Agent(
    "opencode",
    "OpenCode",
    OpenCodeSource(),
    OpenCodeHooks("opencode"),
    OpenCodeInstaller(),
    OpenCodeLauncher(),
    finder=OpenCodeFinder(),
    hears_at_start=False,
    is_indexed=True,
    mcp=OpenCodeServers(),
)
