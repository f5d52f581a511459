"""Each branch's note as a whole: blocking, resolving and pruning."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.errors import HandoverError
from handover.install import templates
from handover.items import BlockItem, Closed, Kind, Reason
from handover.note import render
from handover.note.header import Mention
from handover.pipeline import absorb, closing, publish, sheets
from handover.project import Project
from handover.service import access, board, named, notes
from handover.store import tracked
from handover.store.handle import Store
from handover.topic import Topic


class Resolved(Struct, frozen=True):
    branch: str
    # The version that brings the work back; None after a dry run.
    undo: int | None
    # The tracked note that was deleted.
    deleted: Path | None = None
    why: str = ""


class Done(Struct, frozen=True):
    mention: Mention
    undo: int


def block(project: Project, reason: str | None) -> bool:
    """Mark the current branch as blocked, or clear that with None. Returns whether it was blocked before."""
    with access.caught_up(project, "block", to_change=True) as store:
        branch = project.place.branch()
        _keep_version(store, branch, "before block")
        with store.items.editing(branch) as ledger:
            before = ledger.of(BlockItem, branch)
            for old in before:
                ledger.close(old, Reason.RESOLVED)
            if reason is not None:
                ledger.put(notes.by_hand(project, BlockItem, reason))
        publish.publish(store, "block")
        return bool(before)


def _keep_version(store: Store, branch: str, cause: str, topic: Topic | None = None) -> int:
    sheet = sheets.sheet(store, branch, topic)
    note = render.render(sheet, templates.load(store.project)[0])
    return store.versions.add(note, branch, cause, sheet.items, sheet.topic_id)


def done(project: Project, id: str | None) -> Done:
    """Mark a topic as done: the one named, or the one that the note shows."""
    with access.caught_up(project, "done", to_change=True) as store:
        topic = named.or_chosen(store, id)
        if topic is None:
            raise HandoverError(
                "No topic is in hand on this branch. `handover board` lists the topics and their ids."
            )
        if topic.closed:
            raise HandoverError(f"The topic {topic.id} is done already.")
        undo = _keep_version(store, topic.branch, "before done", topic)
        closing.close(store, [topic], Closed.DONE)
        publish.publish(store, "done")
        return Done(sheets.mentions(store, [store.topics.named(topic.id)])[0], undo)


def resolve(project: Project, branch: str | None) -> Resolved:
    with access.caught_up(project, "resolve", to_change=True) as store:
        return close(store, branch or project.place.branch(), "resolve")


def prune(project: Project, dry_run: bool) -> list[Resolved]:
    with access.caught_up(project, "prune", to_change=not dry_run) as store:
        gone = [row for row in board.rows(store) if row.prunable]
        if dry_run:
            return [Resolved(row.branch, None, why=row.prunable) for row in gone]
        return [replace(close(store, row.branch, "prune"), why=row.prunable) for row in gone]


def close(store: Store, branch: str, cause: str) -> Resolved:
    """Close a branch's work and delete its tracked note."""
    file = tracked.branch_files(store.project).get(branch)
    with publish.lock(store.project):
        if file:
            absorb.absorb(store, file, branch)  # Its rules outlive it, and its work can be restored.
        elif branch not in board.noted_branches(store):
            raise HandoverError(
                f"The branch {branch} has no open note. `handover board` lists those that do."
            )
        version = _keep_version(store, branch, f"before {cause}")
        with store.items.editing(branch) as ledger:
            for item in ledger.all():
                if item.kind not in (Kind.RULE, Kind.FACT):
                    ledger.close(item, Reason.RESOLVED)
            closing.close(store, store.topics.unresolved(branch), Closed.RESOLVED)
        closing.share_facts(store, branch)
        if file:
            file.unlink(missing_ok=True)
    publish.publish(store, cause)
    return Resolved(branch, version, file)
