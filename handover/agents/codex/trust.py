"""Codex runs a hook only when `config.toml` holds its hash, under a key that names its position."""

import contextlib
import json
import os
import re
import subprocess
import threading
import tomllib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from handover import __version__
from handover.agents.hook_file import Position
from handover.agents.readers import Json, table
from handover.errors import HandoverError
from handover.host import files, system
from handover.host.json_decoder import decode_json

_DEADLINE = 20
_STATE = ("hooks", "state")


def grant(program: str, folder: Path, ours: Callable[[str], bool]) -> int:
    with _app_server(program, folder) as server:
        wanting = [hook for hook in server.hooks(folder, ours) if not _trusted(hook)]
        if wanting:
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in wanting}
            server.ask(
                "config/batchWrite",
                {"edits": [{"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}]},
            )
    return len(wanting)


def skipped(program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
    with _app_server(program, folder) as server:
        hooks = server.hooks(folder, ours)
    if not hooks:
        return ["all (Codex lists none of them: is the feature `hooks` off, or hooks.json invalid?)"]
    states = [(hook["key"].split(":")[-3], _hindrance(hook)) for hook in hooks]
    return [f"{event} ({state})" for event, state in states if state]


def follow(config: Path, hook_file: Path, moves: Mapping[Position, Position | None]) -> None:
    """Drop the entries of removed hooks, and renumber those of the hooks that moved up.

    This edits the file itself, so that it also works once Codex is gone.
    """
    if not config.exists():
        return
    data = files.read_bytes(config)
    before = files.decode(data, config)
    try:
        state = _state(tomllib.loads(before))
    except tomllib.TOMLDecodeError as error:
        raise HandoverError(f"{config} is not valid TOML ({error}). Correct it and run this again.") from None
    if renames := {old: new for old, new in _renames(hook_file, moves) if old in state}:
        files.write_atomic(config, files.encode_like(_renamed(before, renames), data))


def _state(config: Json) -> Json:
    return table(table(config.get("hooks")).get("state"))


def _renames(file: Path, moves: Mapping[Position, Position | None]) -> Iterator[tuple[str, str | None]]:
    for name in {str(file), os.path.realpath(file), os.path.join(os.path.realpath(file.parent), file.name)}:
        for old, new in moves.items():
            yield _key(name, old), new and _key(name, new)


def _renamed(text: str, renames: Mapping[str, str | None]) -> str:
    from handover.host import toml_editor  # tomlkit is slow to load.

    for old, new in renames.items():
        if new is None:
            text = toml_editor.remove(text, (*_STATE, old))
    # Hooks only move up, so in this order each new key is free, or holds a hash that no hook has any more.
    for old in sorted(renames, key=lambda key: [int(number) for number in key.split(":")[-2:]]):
        if new := renames[old]:
            text = toml_editor.rename(text, (*_STATE, old), new)
    if not _state(tomllib.loads(text)):
        text = toml_editor.remove(text, _STATE)
    return text


def _key(file: str, position: Position) -> str:
    event, group, index = position
    return f"{file}:{re.sub(r'(?<=[a-z])(?=[A-Z])', '_', event).lower()}:{group}:{index}"


def _trusted(hook: Json) -> bool:
    return hook.get("trustStatus") in ("trusted", "managed")


def _hindrance(hook: Json) -> str:
    if not hook.get("enabled", True):
        return "disabled"
    if _trusted(hook):
        return ""
    return str(hook["trustStatus"])


class _AppServer:
    """`codex app-server`, which speaks JSON lines."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self._process = process

    def stop(self) -> None:
        from handover.host.processes import kill_descendants  # psutil is slow to load.

        kill_descendants(self._process.pid)
        self._process.kill()

    def ask(self, method: str, params: Json) -> Json:
        assert self._process.stdin
        request = json.dumps({"id": method, "method": method, "params": params})
        with contextlib.suppress(OSError):
            os.write(self._process.stdin.fileno(), request.encode() + b"\n")
        answer = self._answer_to(method)
        if "error" in answer:
            raise HandoverError(f"Codex refused {method}: {table(answer['error']).get('message')}")
        return table(answer.get("result"))

    def _answer_to(self, method: str) -> Json:
        for line in self._process.stdout or ():
            with contextlib.suppress(ValueError):
                if (answer := table(decode_json(line))).get("id") == method:
                    return answer
        raise HandoverError("`codex app-server` gave no answer. Check that `codex` starts.")

    def hooks(self, folder: Path, ours: Callable[[str], bool]) -> list[Json]:
        listed = self.ask("hooks/list", {"cwds": [str(folder)]}).get("data", [])
        return [hook for entry in listed for hook in entry["hooks"] if ours(str(hook.get("command")))]


@contextlib.contextmanager
def _app_server(program: str, folder: Path) -> Iterator[_AppServer]:
    with subprocess.Popen(
        [program, "app-server"],
        cwd=folder,
        env=system.child_environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=system.NO_WINDOW,
    ) as process:
        server = _AppServer(process)
        watchdog = threading.Timer(_DEADLINE, server.stop)
        watchdog.start()
        try:
            server.ask("initialize", {"clientInfo": {"name": "handover", "version": __version__}})
            yield server
        finally:
            watchdog.cancel()
            server.stop()
