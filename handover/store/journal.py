"""The journal's entries as values: the user's choices, the sessions that may be read, and what was forgotten.

Choices are written as they are made, and a rebuild replays them. `host.journal` reads and writes the file.
"""

import contextlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, to_builtins
from msgspec.structs import replace

from handover.host import files, folders, journal
from handover.host.json_decoder import decode_json
from handover.model import item_row
from handover.model.items import Item, Reason
from handover.privacy import Forgotten, said_again
from handover.project import Project

if TYPE_CHECKING:
    from handover.store.store import Store


# Only a person ends an item for one of these reasons.
BY_HAND = (Reason.DELETED, Reason.TICKED, Reason.RESOLVED)


class SessionEntry(Struct):
    """A session that may be read. A rebuild reads no others."""

    agent: str
    session: str
    transcript: str
    root: str
    # The branch at registration, and each later change as the offset from which it holds.
    branch: str
    moves: list[tuple[int, str]] = []
    # `run` started it, so it counts as attended even without a terminal.
    launched: bool = False
    # The folder in which it was started, if that lies above the repository.
    above: str = ""
    # The topic that it was started on or told to go on with.
    topic: str = ""
    # When it was registered.
    at: float = 0.0


class PendingErasure(Struct, frozen=True):
    """An erasure that is not finished. With nothing in it, only the database's log is left to be emptied."""

    marks: tuple[Forgotten, ...] = ()
    # The items that go whole.
    ids: tuple[str, ...] = ()


def is_chosen(item: Item) -> bool:
    return item.pinned or item.reason in BY_HAND


def item_entry(item: Item, is_gone: bool = False) -> "journal.Entry":
    """The whole text of a request is in the transcript, and is no choice."""
    return journal.entry(journal.ITEM, item=item_row.to_stored(item) | {"whole": ""}, gone=is_gone)


def topic_entry(id: str, last_turn: str, closed: str, at: float) -> "journal.Entry":
    """The key of its last turn finds the topic if a rebuild gives it another id."""
    return journal.entry(journal.TOPIC, topic=id, turn=last_turn, closed=closed, closed_at=at)


def keep_choices(state: str, entries: Sequence["journal.Entry"]) -> None:
    """Call this before the transaction commits. `state` is empty where nothing can be written."""
    if state and entries:
        journal.append(state, *entries)


def choice_times(project: Project) -> dict[tuple[str, str], float]:
    """When the user last decided on each item, by its id and its topic."""
    times = {}
    for entry in journal.entries(project.worktree.state, journal.ITEM):
        with contextlib.suppress(KeyError, TypeError):  # An entry that was edited by hand.
            times[entry["item"]["id"], entry["item"]["topic"]] = entry["at"]
    return times


def replay(store: "Store") -> None:
    """Doing this again changes nothing."""
    state = store.project.worktree.state
    with store.transaction():
        for entry in journal.entries(state, journal.ITEM):
            with contextlib.suppress(KeyError, TypeError, ValueError):  # An entry that was edited by hand.
                _replay_item(store, entry)
        for entry in journal.entries(state, journal.TOPIC):
            turn = store.turns.with_key(entry.get("turn", ""))
            id = turn.topic if turn else entry.get("topic", "")
            topic = store.topics.get(id)
            closed, closed_at = entry.get("closed", ""), entry.get("closed_at", 0)
            if topic and (not closed or topic.updated <= closed_at):
                store.topics.change(topic.id, closed=closed, closed_at=closed_at)
        store.worktrees.outdate_all()


def session_ids(project: Project) -> set[str]:
    return journal.sessions(project.worktree.state)


def session_entry(project: Project, session: str) -> SessionEntry | None:
    stored = journal.last(project.worktree.state, journal.SESSION, session=session) or {}
    try:
        return SessionEntry(**{name: value for name, value in stored.items() if name != "kind"})
    except TypeError:
        return None


def write_session_entry(project: Project, entry: SessionEntry) -> None:
    if project.writable:
        # A session's entries are found by their start.
        fields = {"session": entry.session, **to_builtins(entry)}
        journal.append(project.worktree.state, journal.entry(journal.SESSION, **fields))


def add_forgotten(project: Project, marks: Sequence[Forgotten]) -> None:
    entries = (journal.entry(journal.FORGOTTEN, mark=to_builtins(mark)) for mark in marks)
    journal.append(project.worktree.state, *entries)


def bring_back(project: Project, typed: Iterable[tuple[str, float]]) -> None:
    """Take note of the forgotten words that are in what the user typed, each text with its time."""
    before = marks = project.forgotten()
    if not marks:
        return
    for text, at in typed:
        marks = said_again(marks, text, at)
    if marks != before and project.writable:
        add_forgotten(project, [mark for mark in marks if mark not in before])


def pending_erasure(project: Project) -> PendingErasure | None:
    try:
        fields = decode_json(_erasure_file(project).read_bytes())
        return PendingErasure(tuple(map(Forgotten.restored, fields["marks"])), tuple(fields["ids"]))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError, KeyError, AttributeError):
        return PendingErasure(tuple(mark for mark in project.forgotten() if not mark.back))


def set_pending_erasure(project: Project, work: PendingErasure | None) -> None:
    if work is None:
        _erasure_file(project).unlink(missing_ok=True)
    else:
        files.write_atomic(_erasure_file(project), json.dumps(to_builtins(work)), 0o600)


def _replay_item(store: "Store", entry: "journal.Entry") -> None:
    item = item_row.from_stored(entry["item"])
    if item.topic:
        turn = store.turns.numbered(item.source.session, item.source.turn)
        id = turn.topic if turn else item.topic
        if topic := store.topics.get(id):
            item = replace(item, topic=topic.id, branch=topic.branch)
    known = store.items.stored_like(item)
    if entry.get("gone"):
        store.items.remove(item)
    elif known is None or item.pinned:
        store.items.put([item])
    elif known.source.at <= entry["at"]:  # What was said again after the choice stands.
        store.items.put([replace(known, state=item.state, reason=item.reason)])


def _erasure_file(project: Project) -> Path:
    return project.state / folders.ERASING
