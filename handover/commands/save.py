"""`save`: write the note now, with what the user adds."""

import contextlib
import time
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.commands import access
from handover.errors import HandoverError
from handover.ingest import bodies, note_edits, note_file, note_location, sheets, tracked_notes
from handover.model.items import ITEM_TYPES, AnItem, Kind, Origin, Provenance, make_item
from handover.privacy import Cleaner
from handover.project import Project
from handover.store.store import Store
from handover.tasks import worker
from handover.text import one_line

_TEXT_LIMIT = 2000


class Saved(Struct, frozen=True):
    notes: list[Path]
    written: list[Path]
    problems: list[str]
    # Why the note is not in the work tree, if it is wanted there.
    kept_out: str
    brief: str
    # The tracked notes whose conflict it resolved.
    resolved: list[Path]
    # The topic that a tracked note shows, if that has no title but its request's words.
    untitled: str


def save(
    project: Project,
    labels: Mapping[Kind, str],
    level: int = 0,
    with_brief: bool = False,
    topic: str | None = None,
) -> Saved:
    """Write the notes now, tracked ones too. `labels` gives the title (as the goal), the issue and the PR."""
    with access.caught_up(project, "save", to_change=bool(labels or level)) as store:
        if with_brief or Kind.GOAL in labels:
            store.named = access.named_or_chosen(store, topic)
        else:
            store.named = access.named_topic(store, topic)
        resolved = _resolve_conflicts(store)
        written = write(store, labels, level)
        worker.summarize_now(store)
        kept_out = str(note_location.obstacle(store) or "")
        paths = dict.fromkeys([store.project.note_path, *note_file.shared_files(store.project)])
        brief = ""
        if with_brief:
            sheet = sheets.sheet(store)
            brief = bodies.in_full(store, sheet.topic, branch=sheet.branch)
        notes = list(filter(Path.exists, paths))
        return Saved(notes, written, access.problems(store), kept_out, brief, resolved, _untitled(store))


def write(store: Store, labels: Mapping[Kind, str] = {}, level: int = 0) -> list[Path]:
    project = store.project
    branch, id = project.worktree.branch(), ""
    if topic := store.named or store.shown_topic(branch):
        branch, id = topic.branch, topic.id
    with store.items.editing(branch, id) as ledger:
        for kind, text in labels.items():
            ledger.replace_all(replace(by_hand(project, ITEM_TYPES[kind], text), branch=branch))
    if level:
        store.worktrees.change(project.worktree.root, level=level)
    return note_file.publish(store, "save", share=True)


def by_hand(project: Project, item_type: type[AnItem], text: str) -> AnItem:
    """An item for the current branch, from text that the user gave on the command line."""
    words = one_line(Cleaner(project.settings.redact)(text))
    if not words or len(words) > _TEXT_LIMIT:
        raise HandoverError(f"Give a text of 1 to {_TEXT_LIMIT} characters.")
    return make_item(item_type, words, project.worktree.branch(), Origin.HAND, Provenance(at=time.time()))


def _resolve_conflicts(store: Store) -> list[Path]:
    resolved = []
    with note_file.lock(store.project):
        for path in note_file.shared_files(store.project) if store.project.writable else ():
            with contextlib.suppress(HandoverError, OSError):  # The write that follows names the fault.
                if note_edits.take_conflict(store, path):
                    resolved.append(path)
    return resolved


def _untitled(store: Store) -> str:
    if not note_file.shared_files(store.project):
        return ""
    topic = store.shown_topic(store.project.worktree.branch())
    return topic.id if topic and tracked_notes.lacks_title(store, topic.id) else ""
