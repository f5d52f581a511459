"""Our hooks in Codex's `hooks.json`, and our MCP server in its `config.toml`."""

import contextlib
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from handover.agents import versions
from handover.agents.codex import settings, trust
from handover.agents.hook_command import HookCommand, HookObstacle, is_ours
from handover.agents.hook_file import HookFile, Position, flag_file
from handover.agents.installers import JsonHooks
from handover.agents.readers import Json, table
from handover.agents.servers import NAME, Server, ServerEntries, section
from handover.agents.versions import Version
from handover.errors import HandoverError
from handover.host import files

_ASK = "Ask whoever manages this machine. Until then, `handover on --latest` reads a session."

_BRIEFING = ("SessionStart", "UserPromptSubmit")
# In tokens, which Codex takes to be four bytes each: enough for 10,000 characters of any script.
_LIMIT_KEY, _LIMIT = "additionalContextLimit", 12_000

_KEY = "mcp_servers"


def takes_long_context() -> bool:
    """Whether the hooks that are installed have the higher limit. Those of an earlier release do not."""
    try:
        file = HookFile(settings.home() / "hooks.json")
    except (HandoverError, OSError):
        return False
    limits = [handler.get(_LIMIT_KEY) for handler in file.find(is_ours, _BRIEFING)]
    return set(map(str, limits)) == {str(_LIMIT)}


class CodexInstaller(JsonHooks):
    project_hook_files: tuple[str, ...] = (".codex/hooks.json",)

    def hook_file(self) -> Path:
        return settings.home() / "hooks.json"

    def entry(self, command: HookCommand, event: str, version: Version | None) -> Json:
        entry = super().entry(command, event, version)
        if event in ("SessionEnd", "Interrupt"):  # Codex warns on every run about a longer timeout for these.
            entry["timeout"] = 3
        if event in _BRIEFING and _lifts_limit(command, version):
            entry[_LIMIT_KEY] = _LIMIT
        if not command.argv:  # A repository's hooks run on every platform.
            entry |= {"command": command.posix, "commandWindows": command.powershell}
        return entry

    def obstacles(self, folder: Path) -> Iterator[HookObstacle]:
        managed = settings.managed_folder() / "requirements.toml"
        if settings.read(managed).get("allow_managed_hooks_only") is True:
            yield HookObstacle(f"The managed settings in {managed} allow only managed hooks.", _ASK)
        for path in (managed, folder / ".codex/config.toml", settings.home() / "config.toml"):
            is_on = table(settings.read(path).get("features")).get("hooks")
            if is_on is False:
                remedy = _ASK if path == managed else "Remove that setting."
                yield HookObstacle(f"{path} sets features.hooks = false.", remedy)
            if is_on is not None:
                return

    def trust(self, program: str, folder: Path, ours: Callable[[str], bool]) -> int:
        return trust.grant(program, folder, ours)

    def untrusted(self, program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
        return trust.skipped(program, folder, ours)

    def hooks_moved(self, file: Path, moves: Mapping[Position, Position | None]) -> None:
        trust.follow(settings.home() / "config.toml", file, moves)


class CodexServers(ServerEntries):
    """Codex runs a read-only tool without asking, so the entry is all that is needed."""

    def file(self) -> Path:
        return settings.home() / "config.toml"

    def registered(self) -> Server | None:
        servers = section(_parsed(self._text()), _KEY, self.file())
        if NAME not in servers:
            return None
        return self.server_in(table(servers[NAME]))

    def register(self, server: Server) -> None:
        text = self._text()
        entry = self.repointed(table(_parsed(text).get(_KEY)).get(NAME, {}), server)
        self._write(text, _holding(text, entry))

    def unregister(self) -> None:
        text = self._text()
        self._write(text, _holding(text, None))

    def tidy(self) -> None:
        """A file that we made goes, if it is empty again."""
        path, created = self.file(), flag_file("created", self.file())
        if created.exists() and path.is_file() and not path.is_symlink() and not path.read_bytes().strip():
            path.unlink()
            created.unlink()

    def _text(self) -> str:
        """With the BOM and the line ends that it has."""
        try:
            text = files.read_bytes(self.file()).decode("utf-8")
            _parsed(text)
        except FileNotFoundError:
            return ""
        except (ValueError, RecursionError) as error:
            raise HandoverError(
                f"{self.file()} is not valid TOML in UTF-8 ({error}). Correct it and run this again."
            ) from None
        return text

    def _write(self, before: str, after: str) -> None:
        path = self.file()
        if self._text() != before:
            raise HandoverError(f"{path} was changed by another program just now. Run this again.")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            flag_file("created", path).touch()
        files.write_atomic(path, after, 0o600)


def _lifts_limit(command: HookCommand, version: Version | None) -> bool:
    """Without a client that could be asked to trust a change, the user's own hooks stay as they are."""
    if version is None and command.argv:
        return takes_long_context()
    return versions.knows("codex", version, "features", "context_limit")


def _parsed(text: str) -> Json:
    return tomllib.loads(text.removeprefix("\ufeff"))


def _holding(text: str, entry: Json | None) -> str:
    """The text with this entry, or with none. All else must mean what it did."""
    from handover.host import toml_editor  # tomlkit is slow to load.

    keys = (_KEY, NAME)
    with contextlib.suppress(ValueError):
        if entry is None:
            edited = toml_editor.remove(text, keys)
        else:
            edited = toml_editor.put(text, keys, entry)
        if _apart(_parsed(edited)) == (_apart(_parsed(text))[0], entry):
            return edited
    raise HandoverError(
        f"`{_KEY}` in Codex's config.toml cannot be edited safely. Write each server as a table."
    )


def _apart(values: Json) -> tuple[Json, object]:
    """All that is the user's, and our entry."""
    servers = dict(table(values.get(_KEY)))
    ours = servers.pop(NAME, None)
    return values | {_KEY: servers}, ours
