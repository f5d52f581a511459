"""Fixtures that are played once, and then copied for each test.

The product stores absolute paths, so all tests that use a scene have their machine in the same folder, in turn.
"""

import copy
import functools
import inspect
import os
import shutil
import stat
import time
from pathlib import Path
from typing import NamedTuple

import pytest

# After this long a scene is played again, so that what happened in it is still "just now".
_FRESH_SECONDS = 20


class Entry(NamedTuple):
    mode: int
    content: bytes | str | None


class Recording(NamedTuple):
    at: float
    files: dict[str, Entry]
    times: dict[str, int]
    env: dict[str, str]
    machine: object
    value: object


def scene(play):
    """Like `pytest.fixture`. Each test gets a copy of the files and of the returned value, and may change both.

    What the function does must follow from the machine's files and variables alone, and it must return every
    session that it has added to.
    """

    @functools.wraps(play)
    def fixture(stage, machine, **others):
        if "machine" in names:
            others["machine"] = machine
        return stage.provide(machine, play, lambda: play(**others))

    names = list(inspect.signature(play).parameters)
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    wanted = dict.fromkeys([*names, "stage", "machine"])
    fixture.__signature__ = inspect.Signature([inspect.Parameter(name, kind) for name in wanted])
    return pytest.fixture(fixture)


class Stage:
    def __init__(self, folder):
        self.folder = Path(folder)
        self._recordings = {}

    def provide(self, machine, name, play):
        fresh = time.monotonic() - _FRESH_SECONDS
        self._recordings = {key: known for key, known in self._recordings.items() if known.at > fresh}
        files, _ = _read(self.folder)
        key = (name, frozenset(files.items()), frozenset(machine.env.items()))
        if recording := self._recordings.get(key):
            _write(files, recording)
            machine.env.clear()
            machine.env.update(recording.env)
            return copy.deepcopy(recording.value, {id(recording.machine): machine})
        value = play()
        if machine.is_idle():
            kept = copy.deepcopy(value, {id(machine): machine})
            self._recordings[key] = Recording(
                time.monotonic(), *_read(self.folder), dict(machine.env), machine, kept
            )
        return value


def _read(folder):
    """All that is in a folder, each folder before its content, and when it was last changed."""
    files, times = {}, {}
    for parent, folders, names in os.walk(folder):
        for path in (os.path.join(parent, name) for name in (*folders, *names)):
            status, content = os.lstat(path), None
            if stat.S_ISLNK(status.st_mode):
                content = os.readlink(path)
            elif stat.S_ISREG(status.st_mode):
                with open(path, "rb") as file:
                    content = file.read()
            files[path], times[path] = Entry(status.st_mode, content), status.st_mtime_ns
    return files, times


def _remove_what_differs(present, recording):
    for path, entry in reversed(present.items()):
        if recording.files.get(path) == entry:
            continue
        if not stat.S_ISDIR(entry.mode):
            os.unlink(path)
        elif path not in recording.files:
            shutil.rmtree(path)


def _write(present, recording):
    _remove_what_differs(present, recording)
    for path, entry in recording.files.items():
        if present.get(path) == entry:
            continue
        if stat.S_ISLNK(entry.mode):
            os.symlink(entry.content, path)
            continue
        if stat.S_ISDIR(entry.mode):
            os.makedirs(path, exist_ok=True)
        else:
            with open(path, "wb") as file:
                file.write(entry.content)
        os.chmod(path, stat.S_IMODE(entry.mode))
    for path, entry in recording.files.items():
        if not stat.S_ISLNK(entry.mode):
            os.utime(path, ns=(recording.times[path],) * 2)
