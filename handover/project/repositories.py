"""Which repositories a session works in, if it was started in a folder above them."""

import functools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from handover.agents import transcript
from handover.agents.capabilities import Agent
from handover.agents.transcript import Cursor
from handover.extract import shell
from handover.host import folders
from handover.model import events


class _TurnFolders(Struct):
    key: str
    # The repositories in which it changed files and in which it ran commands, the latest last.
    changed: list[str] = []
    visited: list[str] = []
    has_ended: bool = False

    @property
    def roots(self) -> list[str]:
        """A look into another repository does not make it that one's turn."""
        return self.changed or self.visited


def _turns(found: Iterable[events.Event], top: str) -> list[_TurnFolders]:
    """The first has no key, and holds what came before any request."""
    root_of, turns = functools.cache(functools.partial(_root_below, top)), [_TurnFolders("")]
    for event in found:
        if isinstance(event, events.Request) and event.key:
            turns.append(_TurnFolders(event.key))
        turn = turns[-1]
        turn.changed += filter(None, map(root_of, _changed_in(event)))
        turn.visited += filter(None, map(root_of, _ran_in(event)))
        turn.has_ended |= isinstance(event, events.Ended) or (isinstance(event, events.Reply) and event.final)
    return turns


def _changed_in(event: events.Event) -> Iterator[str]:
    if isinstance(event, events.FileChange):
        yield os.path.dirname(event.path)
    elif isinstance(event, events.Command) and not event.exit:
        for path, _ in shell.parse(event.line).changes:
            yield os.path.dirname(os.path.join(event.cwd, os.path.expanduser(path)))


def _ran_in(event: events.Event) -> Iterator[str]:
    if isinstance(event, events.Command | events.Started):
        yield event.cwd
        for step in shell.parse(event.line).steps:
            named = ""
            if step.words[1:2] == ("-C",) and step.words[2:]:
                named = step.words[2]
            yield os.path.join(event.cwd, os.path.expanduser(step.folder), os.path.expanduser(named))


def _root_below(top: str, folder: str) -> str:
    if "\0" in folder:
        return ""
    worktree = folders.locate(os.path.join(top, folder))
    if worktree.git and worktree.root.startswith(os.path.join(os.path.realpath(top), "")):
        return worktree.root
    return ""


def since(path: Path, agent: Agent, top: str, offset: int) -> tuple[list[str], int]:
    """The repositories that were worked in past an offset, the latest last, and the offset of the end."""
    cursor = Cursor()
    list(transcript.read(path, agent, cursor, 1))  # The first record says where the session is.
    if offset <= path.stat().st_size:
        cursor.offset = max(cursor.offset, offset)
    roots = [root for turn in _turns(transcript.read(path, agent, cursor), top) for root in turn.roots]
    return list(dict.fromkeys(reversed(roots)))[::-1], cursor.offset


def unplaced(found: Iterable[events.Event], top: str) -> str:
    """The key of the last turn, if it is still under way and has not shown yet where it works."""
    last = _turns(found, top)[-1]
    if last.has_ended or last.roots:
        return ""
    return last.key


def turns_elsewhere(
    found: Iterable[events.Event], top: str, root: str, was_here: bool | None
) -> frozenset[str]:
    """The keys of the turns that belong to other repositories than `root`.

    A turn that works in none goes with the one before it. At a session's start, where `was_here` is None,
    it goes with the first that does.
    """
    turns = _turns(found, top)[1:]
    is_here = was_here
    if is_here is None:
        is_here = next((root in turn.roots for turn in turns if turn.roots), True)
    elsewhere = set()
    for turn in turns:
        if turn.roots:
            is_here = root in turn.roots
        if not is_here:
            elsewhere.add(turn.key)
    return frozenset(elsewhere)
