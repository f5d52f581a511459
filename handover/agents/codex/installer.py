"""Our hooks in Codex's `hooks.json`."""

import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from handover import config
from handover.agents.base import Json, Position, table
from handover.agents.codex import settings
from handover.agents.installing.json_hooks import JsonHooks
from handover.agents.installing.values import Command, Obstacle
from handover.agents.versions import Version

_ASK = "Ask whoever manages this machine. Until then, `handover on --latest` reads a session."


class CodexInstaller(JsonHooks):
    project_hook_files: tuple[str, ...] = (".codex/hooks.json",)

    def hook_file(self) -> Path:
        return settings.home() / "hooks.json"

    def entry(self, command: Command, event: str, version: Version | None) -> Json:
        entry = super().entry(command, event, version)
        if event in ("SessionEnd", "Interrupt"):  # Codex warns on every run about a longer timeout for these.
            entry["timeout"] = 3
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
