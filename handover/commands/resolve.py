"""`resolve`: the end of a branch's note."""

from pathlib import Path

from msgspec import Struct

from handover.commands import access, board
from handover.errors import HandoverError
from handover.ingest import note_edits, note_file, sheets, topic_closing, tracked_notes
from handover.install import templates
from handover.model.items import Closed, Kind, Reason
from handover.model.topic import Topic
from handover.note import render
from handover.project import Project
from handover.store.store import Store


class Resolved(Struct, frozen=True):
    branch: str
    # The revision that brings the work back; None after a dry run.
    undo: int | None
    # The tracked note that was deleted.
    deleted: Path | None = None
    why: str = ""


def keep_revision(store: Store, branch: str, cause: str, topic: Topic | None = None) -> int:
    sheet = sheets.sheet(store, branch, topic)
    note = render.render(sheet, templates.load(store.project)[0])
    return store.revisions.add(note, branch, cause, sheet.items, sheet.topic_id)


def resolve(project: Project, branch: str | None) -> Resolved:
    with access.caught_up(project, "resolve", to_change=True) as store:
        return close(store, branch or project.worktree.branch(), "resolve")


def close(store: Store, branch: str, cause: str) -> Resolved:
    """Close a branch's work and delete its tracked note."""
    file = tracked_notes.branch_files(store.project).get(branch)
    with note_file.lock(store.project):
        if file:
            note_edits.absorb(store, file, branch)  # Its rules outlive it, and its work can be restored.
        elif branch not in board.noted_branches(store):
            raise HandoverError(
                f"The branch {branch} has no open note. `handover board` lists those that do."
            )
        revision = keep_revision(store, branch, f"before {cause}")
        with store.items.editing(branch) as ledger:
            for item in ledger.all():
                if item.kind not in (Kind.RULE, Kind.FACT):
                    ledger.close(item, Reason.RESOLVED)
            topic_closing.close_topic(store, store.topics.unresolved(branch), Closed.RESOLVED)
        topic_closing.share_facts(store, branch)
        if file:
            file.unlink(missing_ok=True)
    note_file.publish(store, cause)
    return Resolved(branch, revision, file)
