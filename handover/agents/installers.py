"""Putting our hooks into a client's settings: as JSON, as a file of our own, or as an extension."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from handover.agents.hook_command import HookCommand, HookObstacle, InstalledHook, SettingsEdit, is_ours
from handover.agents.hook_file import HookFile, Position, command_of, flag_file, write_settings
from handover.agents.readers import Json, table
from handover.agents.versions import Version
from handover.errors import HandoverError
from handover.host import files, system
from handover.host.json_decoder import decode_json

_LIMIT = 1024 * 1024

_HEAD = "// Written by `handover on`, and removed by `handover uninstall`. Edits are lost.\nconst HOOKS = "


class BaseInstaller:
    """What an installer does where its client has nothing special."""

    project_hook_files: tuple[str, ...] = ()

    def hook_file(self) -> Path:
        raise NotImplementedError

    def command_folder(self) -> Path | None:
        return None

    def obstacles(self, folder: Path) -> Iterator[HookObstacle]:
        yield from ()

    def trust(self, program: str, folder: Path, ours: Callable[[str], bool]) -> int:
        return 0

    def untrusted(self, program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
        return []


class JsonHooks(BaseInstaller):
    """For a client whose hooks are JSON in the shape that Claude Code introduced.

    A subclass says where its file is, and overrides the rest where the client differs.
    """

    # The client's names for our events, where it has others.
    event_names: Mapping[str, str] = {}
    # Whether the client accepts comments in the file.
    commented = False

    def entry(self, command: HookCommand, event: str, version: Version | None) -> Json:
        """The settings entry that runs a hook."""
        return {"type": "command", "command": self.line(command), "timeout": 30}

    def line(self, command: HookCommand) -> str:
        return command.powershell if system.WINDOWS else command.posix

    def trial(self, command: HookCommand) -> list[str]:
        return system.shell_argv(self.line(command))

    def hooks_moved(self, file: Path, moves: Mapping[Position, Position | None]) -> None:
        """Follow hooks that moved within a file, or left it, in whatever else the client records."""

    def installed(self, path: Path) -> list[InstalledHook]:
        return self._hooks(HookFile(path, commented=self.commented))

    def installing(
        self,
        path: Path,
        command: HookCommand,
        events: Collection[str],
        unknown: Collection[str] = (),
        version: Version | None = None,
    ) -> SettingsEdit:
        file = self.opened(path)
        file.remove(is_ours, self._names(unknown))
        replaced = {
            hook.command for hook in self._hooks(file) if is_ours(hook.command) and command.replaces(hook)
        }
        for event in events:
            self._ensure(file, event, command, version, replaced)
        return SettingsEdit(file.is_changed, partial(self.save, file))

    def removing(
        self, path: Path, matches: Callable[[str], bool], events: Collection[str] | None = None
    ) -> SettingsEdit:
        file = self.opened(path)
        names = None if events is None else self._names(events)
        file.remove(matches, names)
        return SettingsEdit(file.is_changed, partial(self.save, file))

    def opened(self, path: Path) -> HookFile:
        try:
            blanks = table(decode_json(flag_file("blanks", path).read_bytes()))
        except (OSError, ValueError):
            blanks = {}
        return HookFile(path, blanks, self.commented)

    def save(self, file: HookFile) -> bool:
        """Write the file, and remember what is needed to leave it as it was found."""
        if not file.is_changed:
            return False
        if moves := file.moves():
            self.hooks_moved(file.path, moves)
        created = flag_file("created", file.path)
        created.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.path.exists():
            created.touch()
        file.save()
        files.write_atomic(flag_file("blanks", file.path), json.dumps(file.blanks), 0o600)
        if file.is_empty and created.exists():
            if file.path.is_symlink():  # The link is the user's, and must lead to valid JSON.
                files.write_atomic(file.path, "{}\n")
            else:
                file.path.unlink()
            created.unlink()
        return True

    def _ensure(
        self, file: HookFile, event: str, command: HookCommand, version: Version | None, replaced: set[str]
    ) -> None:
        name = self.event_names.get(event, event)
        if name != event:
            command = command.then(event)
        wanted = self.entry(command, event, version)
        is_replaced = {*replaced, command_of(wanted)}.__contains__
        # A client may trust a hash of the command, so one with the home folder spelled out stays as it is.
        if file.find(is_replaced, (name,)) != [self.entry(replace(command, from_home=False), event, version)]:
            file.ensure(name, wanted, is_replaced)

    def _names(self, events: Collection[str]) -> tuple[str, ...]:
        return tuple(self.event_names.get(event, event) for event in events)

    def _hooks(self, file: HookFile) -> list[InstalledHook]:
        our_names = {name: event for event, name in self.event_names.items()}
        hooks = []
        for (name, _, _), handler in file.handlers():
            argv: tuple[str, ...] = ()
            if isinstance(handler.get("args"), list):
                argv = tuple(map(str, [handler.get("command"), *handler["args"]]))
            hooks.append(InstalledHook(our_names.get(name, name), command_of(handler), argv))
        return hooks


class OwnFile(BaseInstaller):
    """For a client that loads every file in a folder, so that ours can be ours alone.

    A subclass says where the file is, and how hooks are written in it.
    """

    def hook(self, command: HookCommand, event: str) -> InstalledHook:
        raise NotImplementedError

    def render(self, hooks: list[InstalledHook]) -> str:
        raise NotImplementedError

    def parse(self, text: str) -> list[InstalledHook]:
        """The hooks in what `render` wrote. Other text may raise."""
        raise NotImplementedError

    def installed(self, path: Path) -> list[InstalledHook]:
        try:
            return self.parse(_text(path))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return []

    def installing(
        self,
        path: Path,
        command: HookCommand,
        events: Collection[str],
        unknown: Collection[str] = (),
        version: Version | None = None,
    ) -> SettingsEdit:
        found = self.installed(path)
        if _text(path).strip() and not any(is_ours(hook.command) for hook in found):
            raise HandoverError(f"{path} was not written by handover. Rename it and run this again.")
        kept = [hook for hook in found if not is_ours(hook.command) or hook.event not in (*events, *unknown)]
        return self._holding(path, [*kept, *(self.hook(command, event) for event in events)])

    def removing(
        self, path: Path, matches: Callable[[str], bool], events: Collection[str] | None = None
    ) -> SettingsEdit:
        found = self.installed(path)
        doomed = [
            hook for hook in found if matches(hook.command) and (events is None or hook.event in events)
        ]
        kept = [hook for hook in found if hook not in doomed]
        return SettingsEdit(bool(doomed), self._holding(path, kept).apply)

    def _holding(self, path: Path, hooks: list[InstalledHook]) -> SettingsEdit:
        text = ""
        if hooks:
            text = self.render(sorted(hooks, key=lambda hook: hook.event))
        return SettingsEdit(text != _text(path), partial(_write, path, text))


class JsExtension(OwnFile):
    """For a client that has JavaScript extensions and no hooks.

    It writes `script` below a table `HOOKS`, which has the arguments that run each event's hook.
    """

    script: Path

    def hook(self, command: HookCommand, event: str) -> InstalledHook:
        return InstalledHook(event, " ".join(command.argv), command.argv)

    def render(self, hooks: list[InstalledHook]) -> str:
        commands = json.dumps({hook.event: hook.argv for hook in hooks})
        return f"{_HEAD}{commands};\n\n{self.script.read_text('utf-8')}"

    def parse(self, text: str) -> list[InstalledHook]:
        commands, _ = json.JSONDecoder().raw_decode(text.partition("const HOOKS = ")[2])
        return [InstalledHook(event, " ".join(argv), tuple(argv)) for event, argv in commands.items()]

    def trial(self, command: HookCommand) -> list[str]:
        return list(command.argv)


def _text(path: Path) -> str:
    try:
        return files.read_bytes(path, _LIMIT).decode("utf-8", "replace")
    except FileNotFoundError:
        return ""


def _write(path: Path, text: str) -> None:
    if text:
        write_settings(
            path, text.encode(), lambda: f"give it this text, and then run the command again:\n{text}"
        )
    else:
        path.unlink(missing_ok=True)
