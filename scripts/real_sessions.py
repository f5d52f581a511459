"""For the benchmarks: a corpus of real transcripts, repeated to any size as sessions that all differ."""

import itertools
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path

from handover.agents import transcript
from handover.project.sessions import SessionFile, peek
from support.machine import Project

_UUID = re.compile(rb"[0-9a-f]{8}(?=(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_YEAR = re.compile(rb'(?<="timestamp":")\d{4}')


def write_history(project: Project, corpus: Path, megabytes: int) -> int:
    """Give the project so much of past sessions, each in its client's folder, and return their number."""
    os.utime(project.root / ".git/description", (1, 1))  # The repository is older than its sessions.
    size = count = 0
    for found, data in _copies(corpus, project.root):
        if size >= megabytes * 10**6:
            break
        path = getattr(project, found.agent.name)().path
        path.write_bytes(data)
        os.utime(path, (time.time() - 60 * count,) * 2)
        size, count = size + len(data), count + 1
    return count


def write_long_session(project: Project, corpus: Path, megabytes: int) -> Path:
    """The sessions of Claude Code one after the other, as one."""
    path = project.claude().path
    with path.open("wb") as file:
        for found, data in _copies(corpus, project.root):
            if file.tell() >= megabytes * 10**6:
                break
            if found.agent.name == "claude":
                file.write(re.sub(rb'(?<="sessionId":")[^"]*', path.stem.encode(), data).rstrip() + b"\n")
    return path


def _copies(corpus: Path, root: Path) -> Iterator[tuple[SessionFile, bytes]]:
    """Each round has ids and times of its own, or its turns would pass for those that a fork repeats."""
    paths = sorted(corpus.rglob("*.jsonl"))
    sessions = [found for path in paths if (found := peek(transcript.require_agent(path), path, 0))]
    if not sessions:
        raise SystemExit(f"{corpus} holds no session.")
    for number in itertools.count():
        for found in sessions:
            yield found, _varied(found.path.read_bytes().replace(found.cwd.encode(), bytes(root)), number)


def _varied(data: bytes, number: int) -> bytes:
    data = _UUID.sub(lambda start: b"%08x" % (int(start[0], 16) ^ number), data)
    return _YEAR.sub(lambda year: b"%d" % (int(year[0]) - number % 50), data)
