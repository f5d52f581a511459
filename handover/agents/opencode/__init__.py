"""OpenCode, versions 1 and 2."""

import contextlib
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from handover.agents.capabilities import Agent, flag_if_known, prompt_argument
from handover.agents.defaults import PlainHooks, option, probe_by_observation, relayed
from handover.agents.hook_command import SettingsEdit
from handover.agents.installers import JsExtension
from handover.agents.opencode import database
from handover.agents.opencode.transcript import OpenCodeReader
from handover.agents.readers import Json, Reader, table, whole
from handover.agents.servers import JsonServers, Server, words
from handover.errors import HandoverError
from handover.host import system as system


class OpenCodeSource:
    def home(self) -> Path:
        return database.data_folder()

    def transcripts(self, root: Path | None) -> Iterator[Path]:
        with contextlib.suppress(HandoverError, OSError):  # The other agents' sessions are still listed.
            yield from database.indexes(root)

    def recognizes(self, record: Json) -> bool:
        return record.get("type") == "opencode"

    def reader(self, state: Json) -> Reader:
        return OpenCodeReader(state)


class OpenCodeFinder:
    def transcript_of(self, session: str) -> Path | None:
        index = next(database.indexes(session=session), None)
        # The plugin sets this when the client is about to sleep before another try.
        if index and (milliseconds := whole(os.environ.get("HANDOVER_RETRY_AT"))):
            database.note_wait(index, milliseconds / 1000)
        return index

    def known_beside(self, transcript: Path) -> Json:
        return {}


class OpenCodeHooks(PlainHooks):
    events: tuple[str, ...] = ("SessionStart", "UserPromptSubmit", "Stop", "SubagentStart")

    def answer_prompt(self, message: str) -> Json:
        return self.give_context("UserPromptSubmit", relayed(message))


class OpenCodeInstaller(JsExtension):
    script = Path(__file__).with_name("plugin.js")

    def hook_file(self) -> Path:
        return _config_folder() / "plugins/handover.js"

    def removing(
        self, path: Path, matches: Callable[[str], bool], events: Collection[str] | None = None
    ) -> SettingsEdit:
        edit = super().removing(path, matches, events)

        def apply() -> None:
            edit.apply()
            if not path.exists():
                shutil.rmtree(database.index_folder(), ignore_errors=True)

        return SettingsEdit(edit.is_needed, apply)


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
        return flag_if_known(program, "--standalone")


class OpenCodeServers(JsonServers):
    """In the form of version 1, which version 2 reads too."""

    key = "mcp"

    def __init__(self) -> None:
        super().__init__(self._chosen_file, {"type": "local"}, commented=True)

    def server_in(self, entry: Json) -> Server:
        return Server(words(entry.get("command")), table(entry.get("environment")))

    def pointing(self, server: Server) -> Json:
        return {"command": list(server.argv), "environment": dict(server.env)}

    def _chosen_file(self) -> Path:
        """The client merges these files, so the one that has a server of our name counts."""
        folder = _config_folder()
        found = list(filter(Path.exists, (folder / "opencode.jsonc", folder / "opencode.json")))
        if len(found) > 1:
            found = list(filter(self._registered_in, found)) or found
        return next(iter(found), folder / "opencode.json")


def _config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "opencode")


AGENT = Agent(
    "opencode",
    "OpenCode",
    OpenCodeSource(),
    OpenCodeHooks("opencode"),
    OpenCodeInstaller(),
    OpenCodeLauncher(),
    finder=OpenCodeFinder(),
    briefed_at_start=False,
    is_indexed=True,
    # The index has no such text, so the plugin says it in the prompt's payload.
    compaction_sign="compacted",
    probe=probe_by_observation(),
    mcp=OpenCodeServers(),
)
