"""`save`: write the note now, with what the user adds."""

import time
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.commands import access, show
from handover.errors import HandoverError
from handover.ingest import sheets
from handover.model.items import ITEM_TYPES, AnItem, Kind, Origin, Provenance, make_item
from handover.privacy import Cleaner
from handover.project import Project
from handover.store.store import Store
from handover.text import one_line

_TEXT_LIMIT = 2000


class Saved(Struct, frozen=True):
    notes: list[Path]
    written: list[Path]
    problems: list[str]
    # Why the note is not in the work tree, if it is wanted there.
    kept_out: str
    brief: str


def save(
    project: Project,
    marks: Mapping[Kind, str],
    level: int = 0,
    with_brief: bool = False,
    topic: str | None = None,
) -> Saved:
    """Write the notes now, tracked ones too. `marks` gives the title (as the goal), the issue and the PR."""
    from handover.ingest import note_file, note_location
    from handover.tasks import worker

    with access.caught_up(project, "save", to_change=bool(marks or level)) as store:
        must_be_sure = with_brief or Kind.GOAL in marks
        store.named = (
            access.named_or_chosen(store, topic) if must_be_sure else access.named_topic(store, topic)
        )
        written = write(store, marks, level)
        worker.summarize_now(store)
        kept_out = str(note_location.obstacle(store) or "")
        paths = dict.fromkeys([store.project.note_path, *note_file.shared_files(store.project)])
        brief = show.brief_for(store, sheets.sheet(store)) if with_brief else ""
        return Saved(list(filter(Path.exists, paths)), written, access.problems(store), kept_out, brief)


def write(store: Store, marks: Mapping[Kind, str] = {}, level: int = 0) -> list[Path]:
    from handover.ingest import note_file

    project = store.project
    branch = project.worktree.branch()
    topic = store.named or store.shown_topic(branch)
    branch = topic.branch if topic else branch
    with store.items.editing(branch, topic.id if topic else "") as ledger:
        for kind, text in marks.items():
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
