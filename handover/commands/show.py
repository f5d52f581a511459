"""`show`: the note, or a topic's requests in full."""

import os
import tempfile
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.agents import pictures
from handover.commands import access
from handover.ingest import bodies, catch_up, sheets, topic_closing
from handover.install import templates
from handover.model.events import Referent
from handover.model.items import Reason, ReferenceItem, RequestItem, newest_first, oldest_first, only
from handover.note import render
from handover.note.sheet import Sheet
from handover.project import Project
from handover.store.store import Store

# A long topic closes its older requests. They were not taken back.
_NOT_TAKEN_BACK = (None, Reason.OLD, Reason.RESOLVED)


class ShownNote(Struct, frozen=True):
    sheet: Sheet
    # Empty if there is no note yet.
    text: str
    problems: list[str]


def show(
    project: Project,
    branch: str | None = None,
    level: int = 0,
    budget: int = 0,
    brief: bool = False,
    topic: str | None = None,
) -> ShownNote:
    with access.read_up(project, "show") as store:
        topic_closing.look_for_merges(store)
        chosen = None if branch else access.named_topic(store, topic)
        sheet = sheets.sheet(store, branch, chosen).sized(level, budget)
        template, problem = templates.load(project)
        if brief:
            text = bodies.in_full(store, sheet.topic, branch=sheet.branch)
        else:
            text = render.render(sheet, template, keep_written=not budget).text
        if not catch_up.is_written(store, text, problem):
            catch_up.write_outdated(store, "show", [project.worktree.root])
        if sheet.is_empty:
            text = ""
        return ShownNote(sheet, text, access.problems(store))


class FullRequest(Struct, frozen=True):
    request: RequestItem
    # A picture's `path` is a file that exists, or nothing.
    references: list[ReferenceItem]


def in_full(project: Project, branch: str | None, id: str | None) -> list[FullRequest]:
    """A topic's requests with what they point at, the newest first."""
    with access.read_up(project, "show") as store:
        topic = None if branch else access.named_topic(store, id)
        topic = topic or store.shown_topic(branch or project.worktree.branch())
        if topic is None:
            return []
        stored = (*store.items.own_open(topic.id), *store.items.ended_in(topic.branch, topic.id))
        items = [item for item in stored if item.reason in _NOT_TAKEN_BACK]
        root = Path(topic.root or project.root)
        references = [
            _with_picture_file(store, root, item) for item in oldest_first(only(ReferenceItem, items))
        ]
        return [
            FullRequest(
                request, [reference for reference in references if reference.request_id == request.id]
            )
            for request in newest_first(only(RequestItem, items))
        ]


def _with_picture_file(store: Store, root: Path, reference: ReferenceItem) -> ReferenceItem:
    """A picture whose file is gone is written out again from the transcript."""
    if reference.referent is not Referent.PICTURE:
        return reference
    path = os.path.normpath(root / os.path.expanduser(reference.path))
    if reference.path and os.path.isfile(path):
        return replace(reference, path=path)
    session = store.sessions.get(reference.source.session)
    if session is None or not os.path.isfile(session.transcript):
        return replace(reference, path="")
    picture = pictures.find(Path(session.transcript), reference.text, reference.index, reference.source.at)
    if picture is None:
        return replace(reference, path="")
    with tempfile.NamedTemporaryFile(prefix="handover-", suffix=f".{picture.suffix}", delete=False) as file:
        file.write(picture.data)
    return replace(reference, path=file.name)
