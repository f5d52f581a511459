"""Our hooks in Claude Code's settings."""

from collections.abc import Iterator
from pathlib import Path

from handover.agents import versions
from handover.agents.base import Json
from handover.agents.claude import settings
from handover.agents.installing.json_hooks import JsonHooks
from handover.agents.installing.values import Command, Obstacle
from handover.host import system

_ASK = "Ask whoever manages this machine or account. Until then, `handover on --latest` reads a session."


class ClaudeInstaller(JsonHooks):
    project_hook_files: tuple[str, ...] = settings.PROJECT_FILES

    def hook_file(self) -> Path:
        return settings.home() / "settings.json"

    def command_folder(self) -> Path | None:
        return settings.home() / "commands"

    def line(self, command: Command) -> str:
        return command.posix  # On Windows it runs in Git Bash.

    def entry(self, command: Command, event: str, version: versions.Version | None) -> Json:
        entry = super().entry(command, event, version)
        if system.WINDOWS and command.argv and versions.knows("claude", version, "features", "hook_args"):
            # With `args` no shell is involved, whichever one the user has.
            return {**entry, "command": command.argv[0], "args": list(command.argv[1:])}
        return entry

    def trial(self, command: Command) -> list[str]:
        return list(command.argv) if system.WINDOWS else super().trial(command)

    def obstacles(self, folder: Path) -> Iterator[Obstacle]:
        managed = settings.managed_files()
        is_off, path = settings.strongest("disableAllHooks", settings.files_for(folder))
        if is_off:
            yield Obstacle(
                f"{path} sets disableAllHooks.", _ASK if path in managed else "Remove that setting."
            )
        for key in ("allowManagedHooksOnly", "strictPluginOnlyCustomization"):
            value, path = settings.strongest(key, managed)
            if value is True or (isinstance(value, list) and "hooks" in value):
                yield Obstacle(
                    f"The managed settings in {path} set {key}, so your own hooks do not run.", _ASK
                )
