"""Our hooks, status line and MCP server in Claude Code's settings.

`claude mcp add` is not used: it adds keys of its own to the file, and is gone once the client is.
"""

import contextlib
import os
import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from handover.agents import versions
from handover.agents.claude import settings
from handover.agents.hook_command import HookCommand, HookObstacle, SettingsEdit
from handover.agents.hook_file import flag_file
from handover.agents.installers import JsonHooks
from handover.agents.readers import Json, table, text_of, whole
from handover.agents.servers import NAME, TOOL, JsonServers, Server, drop_if_emptied, section, words
from handover.errors import HandoverError
from handover.host import system
from handover.model.events import Window
from handover.text import lazy_regex

_ASK = "Ask whoever manages this machine or account. Until then, `handover on --latest` reads a session."

_WINDOWS = {"five_hour": "5-hour", "seven_day": "weekly"}
# The user's command stays in the line, so that it runs and can be put back even when handover is gone.
_TAP = 'handover_input=$(cat); {{ printf %s "$handover_input" | {hook}; }} >/dev/null 2>&1'
_THEN = " & printf '%s\\n' \"$handover_input\" | (\n{own}\n); handover_code=$?; wait; exit $handover_code"
_TAPPED = lazy_regex(r"handover_input=\$\(cat\); [^\n]*(?:\(\n(.*)\n\); handover_code=[^\n]*)?", re.DOTALL)

# The client asks even before a read-only tool.
_RULE = f"mcp__{NAME}__{TOOL}"
# The client renews its lock while it holds it, and takes one of this age for abandoned.
_STALE_SECONDS = 10


class ClaudeInstaller(JsonHooks):
    project_hook_files: tuple[str, ...] = settings.PROJECT_FILES

    def hook_file(self) -> Path:
        return settings.home() / "settings.json"

    def command_folder(self) -> Path | None:
        return settings.home() / "commands"

    def line(self, command: HookCommand) -> str:
        return command.posix  # On Windows it runs in Git Bash.

    def entry(self, command: HookCommand, event: str, version: versions.Version | None) -> Json:
        entry = super().entry(command, event, version)
        if system.WINDOWS and command.argv and versions.knows("claude", version, "features", "hook_args"):
            # With `args` no shell is involved, whichever one the user has.
            return {**entry, "command": command.argv[0], "args": list(command.argv[1:])}
        return entry

    def trial(self, command: HookCommand) -> list[str]:
        if system.WINDOWS:
            return list(command.argv)
        return super().trial(command)

    def obstacles(self, folder: Path) -> Iterator[HookObstacle]:
        managed = settings.managed_files()
        is_off, path = settings.strongest("disableAllHooks", settings.files_for(folder))
        if is_off:
            remedy = _ASK if path in managed else "Remove that setting."
            yield HookObstacle(f"{path} sets disableAllHooks.", remedy)
        for key in ("allowManagedHooksOnly", "strictPluginOnlyCustomization"):
            value, path = settings.strongest(key, managed)
            if value is True or (isinstance(value, list) and "hooks" in value):
                yield HookObstacle(
                    f"The managed settings in {path} set {key}, so your own hooks do not run.", _ASK
                )


class ClaudeMeter:
    """Claude Code tells its quota to the status line alone, so that is where we listen."""

    def windows(self, payload: Json) -> Iterator[Window]:
        for name, window in table(payload.get("rate_limits")).items():
            used = table(window).get("used_percentage")
            if name in _WINDOWS and isinstance(used, int | float):
                yield Window(_WINDOWS[name], float(used), whole(window.get("resets_at")))

    def is_listening(self) -> bool:
        installer = ClaudeInstaller()
        line = table(installer.opened(installer.hook_file()).data.get("statusLine"))
        return _TAPPED.fullmatch(text_of(line.get("command"))) is not None

    def listening(self, command: HookCommand | None) -> SettingsEdit:
        installer = ClaudeInstaller()
        file = installer.opened(installer.hook_file())
        line = table(file.data.get("statusLine"))
        now = text_of(line.get("command"))
        tapped = _TAPPED.fullmatch(now)
        users_command = now
        if tapped:
            users_command = tapped[1] or ""
        wanted = _status_line(command, users_command)
        if wanted and wanted != now:
            file.data["statusLine"] = (line or {"type": "command"}) | {"command": wanted}
        elif tapped and not wanted:
            del file.data["statusLine"]
        return SettingsEdit(file.is_changed, partial(installer.save, file))


class ClaudeServers(JsonServers):
    """Our MCP server in `.claude.json`, and the permission for its tool."""

    def __init__(self) -> None:
        super().__init__(_state_file, {"type": "stdio"})

    def register(self, server: Server) -> None:
        if self.registered() is None:  # A rule that the user has taken out since stays out.
            _allow()
        with _clients_lock(self.file()):
            is_new = not self.file().exists()
            super().register(server)
            if is_new:  # The client will keep account details in it.
                self.file().chmod(0o600)

    def unregister(self) -> None:
        with _clients_lock(self.file()):
            super().unregister()

    def tidy(self) -> None:
        installer = ClaudeInstaller()
        added = flag_file("allowed", installer.hook_file())
        if not added.exists():
            return
        file = installer.opened(installer.hook_file())
        permissions = table(file.data.get("permissions"))
        if _RULE in words(permissions.get("allow")):
            permissions["allow"].remove(_RULE)
            drop_if_emptied(file, "permissions", "allow")
            installer.save(file)
        added.unlink()


def _status_line(command: HookCommand | None, users_command: str) -> str:
    if command is None:
        return users_command
    line = _TAP.format(hook=command.then("Status").posix)
    if users_command:
        line += _THEN.format(own=users_command)
    return line


def _state_file() -> Path:
    if (legacy := settings.home() / ".config.json").exists():
        return legacy
    if os.environ.get("CLAUDE_CONFIG_DIR"):
        return settings.home() / ".claude.json"
    return Path.home() / ".claude.json"


def _allow() -> None:
    installer = ClaudeInstaller()
    file = installer.opened(installer.hook_file())
    permissions = file.data["permissions"] = section(file.data, "permissions", file.path)
    rules = permissions.setdefault("allow", [])
    if isinstance(rules, list) and _RULE not in rules:
        rules.append(_RULE)
        installer.save(file)
        flag_file("allowed", file.path).touch()


@contextlib.contextmanager
def _clients_lock(path: Path) -> Iterator[None]:
    """Every running client rewrites the file, and makes this folder while it does."""
    lock, deadline = path.with_name(f"{path.name}.lock"), time.monotonic() + _STALE_SECONDS + 5
    lock.parent.mkdir(parents=True, exist_ok=True)
    while not _take(lock):
        if time.monotonic() > deadline:
            raise HandoverError(f"Claude Code holds {lock}. Try again in a moment.")
        time.sleep(0.05)
    try:
        yield
    finally:
        with contextlib.suppress(FileNotFoundError):
            lock.rmdir()


def _take(lock: Path) -> bool:
    with contextlib.suppress(FileNotFoundError):
        if time.time() - lock.stat().st_mtime > _STALE_SECONDS:
            lock.rmdir()
    try:
        lock.mkdir()
    except FileExistsError:
        return False
    return True
