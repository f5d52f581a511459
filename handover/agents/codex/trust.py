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
from typing import Any

from handover import __version__
from handover.agents.base import Json, Position, table
from handover.errors import HandoverError
from handover.host import files, system

_DEADLINE = 20


@contextlib.contextmanager
def _app_server(program: str, folder: Path) -> Iterator[Callable[[str, Json], Json]]:
    pipe, null = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(
        [program, "app-server"],
        cwd=folder,
        stdin=pipe,
        stdout=pipe,
        stderr=null,
        creationflags=system.NO_WINDOW,
    ) as server:

        def stop() -> None:
            from handover.host.processes import kill_descendants

            kill_descendants(server.pid)
            server.kill()

        def ask(method: str, params: Json) -> Json:
            assert server.stdin and server.stdout
            with contextlib.suppress(OSError):
                request = json.dumps({"id": method, "method": method, "params": params})
                os.write(server.stdin.fileno(), request.encode() + b"\n")
            for line in server.stdout:
                with contextlib.suppress(ValueError):
                    answer = table(json.loads(line))
                    if answer.get("id") == method and "error" in answer:
                        raise HandoverError(
                            f"Codex refused {method}: {table(answer['error']).get('message')}"
                        )
                    if answer.get("id") == method:
                        return table(answer.get("result"))
            raise HandoverError("`codex app-server` gave no answer. Check that `codex` starts.")

        watchdog = threading.Timer(_DEADLINE, stop)
        watchdog.start()
        try:
            ask("initialize", {"clientInfo": {"name": "handover", "version": __version__}})
            yield ask
        finally:
            watchdog.cancel()
            stop()


def _our_hooks(ask: Callable[[str, Json], Json], folder: Path, ours: Callable[[str], bool]) -> list[Json]:
    listed = [
        hook
        for entry in ask("hooks/list", {"cwds": [str(folder)]}).get("data", [])
        for hook in entry["hooks"]
    ]
    return [hook for hook in listed if ours(str(hook.get("command")))]


def _trusted(hook: Json) -> bool:
    return hook.get("trustStatus") in ("trusted", "managed")


def grant(program: str, folder: Path, ours: Callable[[str], bool]) -> int:
    with _app_server(program, folder) as ask:
        wanting = [hook for hook in _our_hooks(ask, folder, ours) if not _trusted(hook)]
        if wanting:
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in wanting}
            ask(
                "config/batchWrite",
                {"edits": [{"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": state}]},
            )
    return len(wanting)


def skipped(program: str, folder: Path, ours: Callable[[str], bool]) -> list[str]:
    with _app_server(program, folder) as ask:
        hooks = _our_hooks(ask, folder, ours)
    if not hooks:
        return ["all (Codex lists none of them: is the feature `hooks` off, or hooks.json invalid?)"]
    return [
        f"{hook['key'].split(':')[-3]} ({hook['trustStatus'] if hook.get('enabled', True) else 'disabled'})"
        for hook in hooks
        if not _trusted(hook) or not hook.get("enabled", True)
    ]


def follow(config: Path, hook_file: Path, moves: Mapping[Position, Position | None]) -> None:
    """Drop the entries of removed hooks, and renumber those of the hooks that moved up.

    This edits the file itself, so that it also works once Codex is gone.
    """
    if not config.exists():
        return
    import tomlkit

    data = files.read_bytes(config)
    before = files.decode(data, config)
    try:
        expected = tomllib.loads(before)
    except tomllib.TOMLDecodeError as error:
        raise HandoverError(f"{config} is not valid TOML ({error}). Correct it and run this again.") from None
    state = table(table(expected.get("hooks")).get("state"))
    names = {
        str(hook_file),
        os.path.realpath(hook_file),
        os.path.join(os.path.realpath(hook_file.parent), hook_file.name),
    }
    renames = {
        _key(name, old): new and _key(name, new)
        for name in names
        for old, new in moves.items()
        if _key(name, old) in state
    }
    if not renames:
        return
    document: Any = tomlkit.parse(before)
    # A comment above the next table belongs to the table before it, as tomlkit sees things.
    remarks = [line for old in renames for line in _comment_lines(document["hooks"]["state"][old])]
    for old in renames:
        del document["hooks"]["state"][old]
    for old, new in renames.items():
        if new:
            document["hooks"]["state"][new] = state[old]
    after = _by_headers(before, renames)
    wanted = document.unwrap()
    if _without_empty(_parsed(after)) != _without_empty(wanted):
        after = "\n".join([tomlkit.dumps(document).rstrip("\n"), *remarks, ""])
    files.write_atomic(config, files.encode_like(after, data))


def _key(file: str, position: Position) -> str:
    event, group, index = position
    return f"{file}:{re.sub(r'(?<=[a-z])(?=[A-Z])', '_', event).lower()}:{group}:{index}"


def _by_headers(text: str, renames: Mapping[str, str | None]) -> str:
    """Edit the tables as Codex writes them, leaving every other line where it is."""
    lines: list[str] = []
    dropping = False
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith("["):
            key = next(iter(table(table(_parsed(line).get("hooks")).get("state"))), "")
            dropping = key in renames and renames[key] is None
            if new := renames.get(key):
                line = line.replace(":".join(key.split(":")[-3:]), ":".join(new.split(":")[-3:]))
            if dropping and lines and not lines[-1].strip():
                lines.pop()
        if not dropping or not line.strip() or line.lstrip().startswith("#"):
            lines.append(line)
    edited = "".join(lines)
    if "[hooks.state." not in edited:
        edited = re.sub(r"(?m)^\n?\[hooks\.state\]\n(?=\s*(?:[\[#]|\Z))", "", edited)
    return edited


def _parsed(text: str) -> Json:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}


def _without_empty(value: Json) -> Json:
    inner = {key: _without_empty(v) if isinstance(v, dict) else v for key, v in value.items()}
    return {key: v for key, v in inner.items() if v != {}}


def _comment_lines(entry: Any) -> list[str]:
    text = entry.as_string() if hasattr(entry, "as_string") else ""
    return [line for line in text.splitlines() if line.lstrip().startswith("#")]
