"""The installer of a client whose hooks are JSON in the shape that Claude Code introduced."""

import json
from collections.abc import Callable, Collection, Mapping
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from handover.agents.base import Json, Position, table
from handover.agents.installing.defaults import Defaults
from handover.agents.installing.hookfile import HookFile, command_of
from handover.agents.installing.memos import memo
from handover.agents.installing.values import Command, Edit, Hook, is_ours
from handover.agents.versions import Version
from handover.host import files, system
from handover.host.json_decoder import decode_json


class JsonHooks(Defaults):
    """A client says where its file is. The rest has defaults, for it to override where it differs."""

    # The client's names for our events, where it has others.
    event_names: Mapping[str, str] = {}
    # Whether the client accepts comments in the file.
    commented = False

    def entry(self, command: Command, event: str, version: Version | None) -> Json:
        """The settings entry that runs a hook."""
        return {"type": "command", "command": self.line(command), "timeout": 30}

    def line(self, command: Command) -> str:
        return command.powershell if system.WINDOWS else command.posix

    def trial(self, command: Command) -> list[str]:
        return system.shell_argv(self.line(command))

    def hooks_moved(self, file: Path, moves: Mapping[Position, Position | None]) -> None:
        """Follow hooks that moved within a file, or left it, in whatever else the client records."""

    def installed(self, path: Path) -> list[Hook]:
        return self._hooks(HookFile(path, commented=self.commented))

    def installing(
        self,
        path: Path,
        command: Command,
        events: Collection[str],
        unknown: Collection[str] = (),
        version: Version | None = None,
    ) -> Edit:
        file = self.opened(path)
        file.remove(is_ours, self._names(unknown))
        replaced = {
            hook.command for hook in self._hooks(file) if is_ours(hook.command) and command.replaces(hook)
        }
        for event in events:
            self._ensure(file, event, command, version, replaced)
        return Edit(file.is_changed, partial(self.save, file))

    def removing(
        self, path: Path, matches: Callable[[str], bool], events: Collection[str] | None = None
    ) -> Edit:
        file = self.opened(path)
        file.remove(matches, None if events is None else self._names(events))
        return Edit(file.is_changed, partial(self.save, file))

    def opened(self, path: Path) -> HookFile:
        return HookFile(path, _blanks(path), self.commented)

    def save(self, file: HookFile) -> bool:
        """Write the file, and remember what is needed to leave it as it was found."""
        if not file.is_changed:
            return False
        if moves := file.moves():
            self.hooks_moved(file.path, moves)
        created = memo("created", file.path)
        created.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not file.path.exists():
            created.touch()
        file.save()
        files.write_atomic(memo("blanks", file.path), json.dumps(file.blanks), 0o600)
        if file.is_empty and created.exists():
            _take_back(file.path)
            created.unlink()
        return True

    def _ensure(
        self, file: HookFile, event: str, command: Command, version: Version | None, replaced: set[str]
    ) -> None:
        name = self.event_names.get(event, event)
        command = command if name == event else command.then(event)
        wanted = self.entry(command, event, version)
        is_replaced = {*replaced, command_of(wanted)}.__contains__
        # A client may trust a hash of the command, so one with the home folder spelled out stays as it is.
        if file.find(is_replaced, (name,)) != [self.entry(replace(command, from_home=False), event, version)]:
            file.ensure(name, wanted, is_replaced)

    def _names(self, events: Collection[str]) -> tuple[str, ...]:
        return tuple(self.event_names.get(event, event) for event in events)

    def _hooks(self, file: HookFile) -> list[Hook]:
        ours = {name: event for event, name in self.event_names.items()}
        return [
            Hook(ours.get(name, name), command_of(handler), _argv_of(handler))
            for (name, _, _), handler in file.handlers()
        ]


def _argv_of(handler: Json) -> tuple[str, ...]:
    arguments = handler.get("args")
    return tuple(map(str, [handler.get("command"), *arguments])) if isinstance(arguments, list) else ()


def _blanks(path: Path) -> dict[str, str]:
    try:
        return table(decode_json(memo("blanks", path).read_bytes()))
    except (OSError, ValueError):
        return {}


def _take_back(path: Path) -> None:
    """Delete a file that we made. A link to it is the user's, and must lead to valid JSON."""
    if path.is_symlink():
        files.write_atomic(path, "{}\n")
    else:
        path.unlink()
