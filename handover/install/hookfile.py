"""Editing the `hooks` of an agent's JSON settings, and nothing else in them."""

import json
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from handover.agents.base import Json, Position
from handover.errors import HandoverError
from handover.host import files

_ADVICE = "Nothing was changed. Correct the file and run this again."


def command_of(handler: Json) -> str:
    arguments = handler.get("args")
    return " ".join(
        map(str, [handler.get("command", ""), *(arguments if isinstance(arguments, list) else [])])
    )


class HookFile:
    """A settings file in memory. `save` writes it only if it changed, with its layout kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._original = self._read()
        if files.encoding_of(self._original[:4]) != "utf-8-sig":
            raise HandoverError(f"{path} is saved as UTF-16, which the agent cannot read. Save it as UTF-8.")
        self._text = files.decode(self._original, path)
        self.data = self._parse()
        self._at_start = list(self.handlers())

    def _read(self) -> bytes:
        try:
            return files.read_bytes(self.path, 16 * 1024 * 1024)
        except FileNotFoundError:
            return b""

    def _parse(self) -> Json:
        try:
            data = (
                json.loads(self._text, object_pairs_hook=self._without_repeats) if self._text.strip() else {}
            )
        except json.JSONDecodeError as error:
            raise HandoverError(
                f"{self.path}, line {error.lineno}: not valid JSON ({error.msg}). {_ADVICE}"
            ) from None
        except (RecursionError, ValueError):
            raise HandoverError(
                f"{self.path} is nested too deeply or holds too long a number. {_ADVICE}"
            ) from None
        hooks = data.get("hooks") or {} if isinstance(data, dict) else None
        if not isinstance(hooks, dict):
            raise HandoverError(f"{self.path} should hold an object whose `hooks` is an object. {_ADVICE}")
        settings: Json = data
        return settings

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> Json:
        found: Json = {}
        for key, value in pairs:
            if key in found and found[key] != value:  # Writing it back would drop one of the two.
                raise HandoverError(f"{self.path} has the key {key!r} twice in one object. {_ADVICE}")
            found[key] = value
        return found

    def handlers(self) -> Iterator[tuple[Position, Json]]:
        for event, groups in (self.data.get("hooks") or {}).items():
            for number, group in enumerate(groups if isinstance(groups, list) else []):
                listed = group.get("hooks") if isinstance(group, dict) else None
                for index, handler in enumerate(listed if isinstance(listed, list) else []):
                    if isinstance(handler, dict):
                        yield (event, number, index), handler

    def events(self, matches: Callable[[str], bool]) -> list[str]:
        return [event for (event, _, _), handler in self.handlers() if matches(command_of(handler))]

    def ensure(self, event: str, wanted: Json, ours: Callable[[str], bool]) -> None:
        """Have exactly one hook of ours for an event. It is edited in place or appended, so that no other moves."""
        found = [
            handler
            for (name, _, _), handler in self.handlers()
            if name == event and ours(command_of(handler))
        ]
        if found:
            if found[0] != wanted:
                found[0].clear()
                found[0].update(wanted)
            self._drop(found[1:])
            return
        hooks = self.data["hooks"] = self.data.get("hooks") or {}
        if not isinstance(hooks.setdefault(event, []), list):
            raise HandoverError(f"{self.path}: hooks.{event} should be a list. {_ADVICE}")
        hooks[event].append({"hooks": [dict(wanted)]})

    def remove(self, matches: Callable[[str], bool], events: tuple[str, ...] | None = None) -> int:
        found = [
            h
            for (event, _, _), h in self.handlers()
            if matches(command_of(h)) and (events is None or event in events)
        ]
        self._drop(found)
        return len(found)

    def _drop(self, handlers: list[Json]) -> None:
        doomed = {id(handler) for handler in handlers}
        for (event, number, index), handler in reversed(list(self.handlers())):
            if id(handler) in doomed:
                hooks = self.data["hooks"]
                del hooks[event][number]["hooks"][index]
                if not hooks[event][number]["hooks"]:
                    del hooks[event][number]
                if not hooks[event]:
                    del hooks[event]
                if not hooks:
                    del self.data["hooks"]

    def moves(self) -> dict[Position, Position | None]:
        """Each hook that is no longer where it was, with where it is now."""
        now = {id(handler): position for position, handler in self.handlers()}
        return {old: new for old, handler in self._at_start if (new := now.get(id(handler))) != old}

    def save(self) -> bool:
        if self.data == self._parse():
            return False
        indent = re.search(r'^([ \t]+)"', self._text, re.MULTILINE)
        text = json.dumps(self.data, indent=indent[1] if indent else 2, ensure_ascii=False)
        text += "\n" if self._text.endswith("\n") or not self._text else ""
        if self._read() != self._original:
            raise HandoverError(f"{self.path} was changed by another program just now. Run this again.")
        Path(os.path.realpath(self.path)).parent.mkdir(parents=True, exist_ok=True)
        files.write_atomic(self.path, files.encode_like(text, self._original))
        return True
