"""Editing the `hooks` of an agent's JSON settings, and nothing else in them."""

import errno
import json
import os
from collections.abc import Callable, Container, Iterator
from pathlib import Path
from typing import Any

from handover.agents.readers import Json, table
from handover.errors import HandoverError
from handover.host import files, folders, json_edit
from handover.text import digest

# Where a hook stands in its file: event, group and position in the group.
Position = tuple[str, int, int]

_ADVICE = "Nothing was changed. Correct the file and run this again."
_LIMIT = 16 * 1024 * 1024


class HookFile:
    """A settings file in memory. `save` writes only what changed in `data`, and keeps every other byte."""

    def __init__(self, path: Path, blanks: dict[str, str] | None = None, commented: bool = False) -> None:
        """`blanks` are those of `Layout`, from the file's last save. A `commented` file may have comments."""
        self._commented = commented
        self.path = path
        self.blanks = blanks or {}
        self._original = self._read()
        if files.is_wide(self._original):
            raise HandoverError(f"{path} is saved as UTF-16, which the agent cannot read. Save it as UTF-8.")
        self.data = self._parse()
        self._at_start = list(self.handlers())

    def _read(self) -> bytes:
        try:
            return files.read_bytes(self.path, _LIMIT)
        except FileNotFoundError:
            return b""

    def _parse(self) -> Json:
        text = files.decode(self._original, self.path).rstrip() or "{}"
        if self._commented:  # With its own line ends: to the client, a lone CR does not end a comment.
            text = json_edit.blanked(self._original.decode("utf-8-sig").rstrip() or "{}")
        data = self._load(text)
        if not isinstance(data, dict) or not isinstance(data.get("hooks") or {}, dict):
            raise HandoverError(f"{self.path} should hold an object whose `hooks` is an object. {_ADVICE}")
        return data

    def _load(self, text: str) -> object:
        try:
            return json.loads(text, object_pairs_hook=self._without_repeats)
        except json.JSONDecodeError as error:
            fault = f", line {error.lineno}: not valid JSON ({error.msg})"
        except (RecursionError, ValueError):
            fault = " is nested too deeply or holds too long a number"
        raise HandoverError(f"{self.path}{fault}. {_ADVICE}")

    def _without_repeats(self, pairs: list[tuple[str, Any]]) -> Json:
        found: Json = {}
        for key, value in pairs:
            if key in found and found[key] != value:  # Which of the two counts is the client's secret.
                raise HandoverError(f"{self.path} has the key {key!r} twice in one object. {_ADVICE}")
            found[key] = value
        return found

    def handlers(self) -> Iterator[tuple[Position, Json]]:
        for event, groups in table(self.data.get("hooks")).items():
            for number, group in enumerate(_listed(groups)):
                for index, handler in enumerate(_listed(table(group).get("hooks"))):
                    if isinstance(handler, dict):
                        yield (event, number, index), handler

    def events(self, matches: Callable[[str], bool]) -> list[str]:
        return [event for (event, _, _), handler in self.handlers() if matches(command_of(handler))]

    def find(self, matches: Callable[[str], bool], events: Container[str] | None = None) -> list[Json]:
        return [
            handler
            for (event, _, _), handler in self.handlers()
            if matches(command_of(handler)) and (events is None or event in events)
        ]

    def ensure(self, event: str, wanted: Json, ours: Callable[[str], bool]) -> None:
        """Have exactly one hook of ours for an event. It is edited in place or appended, so that no other moves."""
        if found := self.find(ours, (event,)):
            found[0].clear()
            found[0].update(wanted)
            self._drop(found[1:])
            return
        hooks = self.data["hooks"] = self.data.get("hooks") or {}
        if not isinstance(hooks.setdefault(event, []), list):
            raise HandoverError(f"{self.path}: hooks.{event} should be a list. {_ADVICE}")
        hooks[event].append({"hooks": [dict(wanted)]})

    def remove(self, matches: Callable[[str], bool], events: tuple[str, ...] | None = None) -> int:
        found = self.find(matches, events)
        self._drop(found)
        return len(found)

    def _drop(self, handlers: list[Json]) -> None:
        doomed = {id(handler) for handler in handlers}
        for position, handler in reversed(list(self.handlers())):
            if id(handler) in doomed:
                self._drop_at(*position)

    def _drop_at(self, event: str, number: int, index: int) -> None:
        """What this leaves empty goes too, unless it was there, empty, before we came."""
        hooks = self.data["hooks"]
        del hooks[event][number]["hooks"][index]
        if not hooks[event][number]["hooks"]:
            del hooks[event][number]
        if not hooks[event] and f"/hooks/{event}" not in self.blanks:
            del hooks[event]
        if not hooks and "/hooks" not in self.blanks:
            del self.data["hooks"]

    def moves(self) -> dict[Position, Position | None]:
        """Each hook that is no longer where it was, with where it is now."""
        now = {id(handler): position for position, handler in self.handlers()}
        return {old: new for old, handler in self._at_start if (new := now.get(id(handler))) != old}

    @property
    def is_empty(self) -> bool:
        """Whether it holds neither a setting nor a comment."""
        return not (self.data or json_edit.comments(self._original.decode("utf-8")))

    @property
    def is_changed(self) -> bool:
        return self.data != self._parse()

    def save(self) -> bool:
        if not self.is_changed:
            return False
        text = json_edit.Layout(self._original.decode("utf-8"), self.blanks).holding(self.data)
        if self._read() != self._original:
            raise HandoverError(f"{self.path} was changed by another program just now. Run this again.")
        before = self._parse()
        write_settings(
            self.path, text.encode("utf-8", "backslashreplace"), lambda: _by_hand(before, self.data)
        )
        return True


def flag_file(kind: str, path: Path) -> Path:
    """Where we remember what is needed to leave the settings at `path` as they were found."""
    return Path(folders.data_folder(), f"{kind}-{digest(str(path))}")


def write_settings(path: Path, content: bytes, by_hand: Callable[[], str]) -> None:
    """Nix and other managers of dotfiles link settings into a store that only they can write."""
    target = Path(os.path.realpath(path))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        files.write_atomic(path, content)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        what = f"{path} cannot be written"
        if target != path:
            what += f": it leads to {target}, which is read-only"
        raise HandoverError(f"{what}. Where that file is made, {by_hand()}") from None


def _by_hand(before: Json, after: Json) -> str:
    if added := _beyond(before, after):
        return f"add this, and then run the command again:\n{json.dumps(added, indent=2)}"
    return f"take this out:\n{json.dumps(_beyond(after, before), indent=2)}"


def _beyond(known: Json, values: Json) -> Json:
    """What `values` holds and `known` does not."""
    more: Json = {}
    for key, value in values.items():
        if value == known.get(key):
            continue
        if isinstance(value, dict):
            value = _beyond(table(known.get(key)), value)
        elif isinstance(value, list):
            value = [entry for entry in value if entry not in _listed(known.get(key))]
        if value not in ({}, []):
            more[key] = value
    return more


def command_of(handler: Json) -> str:
    return " ".join(map(str, [handler.get("command", ""), *_listed(handler.get("args"))]))


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
