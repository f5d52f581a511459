"""Showing and saving the note."""

import time
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.errors import HandoverError
from handover.install import templates
from handover.items import ITEM_TYPES, AnItem, Kind, Origin, Source, make_item
from handover.note import render
from handover.note.sheet import Sheet
from handover.pipeline import closing, sheets, sync
from handover.privacy import Cleaner
from handover.project import Project
from handover.service import access, named
from handover.store.handle import Store
from handover.text import one_line

_TEXT_LIMIT = 2000


class Shown(Struct, frozen=True):
    sheet: Sheet
    # Empty if there is no note yet.
    text: str
    problems: list[str]


class Saved(Struct, frozen=True):
    notes: list[Path]
    written: list[Path]
    problems: list[str]
    # Why the note is not in the work tree, if it is wanted there.
    kept_out: str
    brief: str


def show(
    project: Project,
    branch: str | None = None,
    level: int = 0,
    budget: int = 0,
    brief: bool = False,
    topic: str | None = None,
) -> Shown:
    with access.read_up(project, "show") as store:
        closing.look_for_merges(store)
        chosen = None if branch else named.by_id_or_session(store, topic)
        sheet = sheets.sheet(store, branch, chosen).sized(level, budget)
        template, problem = templates.load(project)
        text = _brief(store, sheet) if brief else render.render(sheet, template, keep_written=not budget).text
        if not sync.is_written(store, text, problem):
            sync.write_outdated(store, "show", [project.place.root])
        return Shown(sheet, "" if sheet.is_empty else text, access.problems(store))


def _brief(store: Store, sheet: Sheet) -> str:
    from handover.pipeline import preparing

    return preparing.in_full(store, sheet.topic, branch=sheet.branch)


def save(
    project: Project,
    marks: Mapping[Kind, str],
    level: int = 0,
    with_brief: bool = False,
    topic: str | None = None,
) -> Saved:
    """Write the notes now, tracked ones too. `marks` gives the title (as the goal), the issue and the PR."""
    from handover.pipeline import note_location, publish
    from handover.tasks import hurrying

    with access.caught_up(project, "save", to_change=bool(marks or level)) as store:
        must_be_sure = with_brief or Kind.GOAL in marks
        store.named = named.or_chosen(store, topic) if must_be_sure else named.by_id_or_session(store, topic)
        written = write(store, marks, level)
        hurrying.hurry(store)
        kept_out = str(note_location.obstacle(store) or "")
        paths = dict.fromkeys([store.project.note_path, *publish.shared_files(store.project)])
        brief = _brief(store, sheets.sheet(store)) if with_brief else ""
        return Saved(list(filter(Path.exists, paths)), written, access.problems(store), kept_out, brief)


def write(store: Store, marks: Mapping[Kind, str] = {}, level: int = 0) -> list[Path]:
    from handover.pipeline import publish

    project = store.project
    branch = project.place.branch()
    topic = store.named or store.shown_topic(branch)
    branch = topic.branch if topic else branch
    with store.items.editing(branch, topic.id if topic else "") as ledger:
        for kind, text in marks.items():
            ledger.replace_all(replace(by_hand(project, ITEM_TYPES[kind], text), branch=branch))
    if level:
        store.worktrees.change(project.place.root, level=level)
    return publish.publish(store, "save", share=True)


def by_hand(project: Project, item_type: type[AnItem], text: str) -> AnItem:
    """An item for the current branch, from text that the user gave on the command line."""
    words = one_line(Cleaner(project.settings.redact)(text))
    if not words or len(words) > _TEXT_LIMIT:
        raise HandoverError(f"Give a text of 1 to {_TEXT_LIMIT} characters.")
    return make_item(item_type, words, project.place.branch(), Origin.HAND, Source(at=time.time()))
