"""Our hooks in Codex's `hooks.json`."""

import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from handover import config
from handover.agents import versions
from handover.agents.base import Json, Position, table
from handover.agents.codex import settings
from handover.agents.installing.hookfile import HookFile
from handover.agents.installing.json_hooks import JsonHooks
from handover.agents.installing.values import Command, Obstacle, is_ours
from handover.agents.versions import Version
from handover.errors import HandoverError

_ASK = "Ask whoever manages this machine. Until then, `handover on --latest` reads a session."

_BRIEFING = ("SessionStart", "UserPromptSubmit")
# In tokens, which Codex takes to be four bytes each: enough for 10,000 characters of any script.
_LIMIT_KEY, _LIMIT = "additionalContextLimit", 12_000


def takes_long_context() -> bool:
    """Whether the hooks that are installed have the higher limit. Those of an earlier release do not."""
    try:
        file = HookFile(settings.home() / "hooks.json")
    except (HandoverError, OSError):
        return False
    limits = [handler.get(_LIMIT_KEY) for handler in file.find(is_ours, _BRIEFING)]
    return set(map(str, limits)) == {str(_LIMIT)}


def _lifts_limit(command: Command, version: Version | None) -> bool:
    """Without a client that could be asked to trust a change, the user's own hooks stay as they are."""
    if version is None and command.argv:
        return takes_long_context()
    return versions.knows("codex", version, "features", "context_limit")


class CodexInstaller(JsonHooks):
    project_hook_files: tuple[str, ...] = (".codex/hooks.json",)

    def hook_file(self) -> Path:
        return settings.home() / "hooks.json"

    def entry(self, command: Command, event: str, version: Version | None) -> Json:
        entry = super().entry(command, event, version)
        if event in ("SessionEnd", "Interrupt"):  # Codex warns on every run about a longer timeout for these.
            entry["timeout"] = 3
        if event in _BRIEFING and _lifts_limit(command, version):
            entry[_LIMIT_KEY] = _LIMIT
        if not command.argv:  # A repository's hooks run on every platform.
            entry |= {"command": command.posix, "commandWindows": command.powershell}
        return entry

    def obstacles(self, folder: Path) -> Iterator[Obstacle]:
        folders = config.load("agents")["codex"]["managed"]
        managed = Path(folders.get(sys.platform, folders["linux"]), "requirements.toml")
        if settings.read(managed).get("allow_managed_hooks_only") is True:
            yield Obstacle(f"The managed settings in {managed} allow only managed hooks.", _ASK)
        for path in (managed, folder / ".codex/config.toml", settings.home() / "config.toml"):
            is_on = table(settings.read(path).get("features")).get("hooks")
            if is_on is False:
                yield Obstacle(
                    f"{path} sets features.hooks = false.",
                    _ASK if path == managed else "Remove that setting.",
                )
            if is_on is not None:
                return

    def trust(self, program: str, folder: Path, ours: Callable[[str], bool]) -> int:
        from handover.agents.codex import trust

        return trust.grant(program, folder, ours)

    def untrusted(self, program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
        from handover.agents.codex import trust

        return trust.skipped(program, folder, ours)

    def hooks_moved(self, file: Path, moves: Mapping[Position, Position | None]) -> None:
        from handover.agents.codex import trust

        trust.follow(settings.home() / "config.toml", file, moves)
