"""`history`: the note's revisions, and going back to one."""

import difflib
import time

from msgspec import Struct
from msgspec.structs import replace

from handover.commands import access
from handover.ingest import note_file
from handover.install import templates
from handover.model.items import FROM_FILE, BlockItem, DoneItem, Item, Kind, Origin, Reason, State, item_id
from handover.model.ledger import Ledger
from handover.note import markdown
from handover.note.merge_import import NoteImport
from handover.project import Project
from handover.store.rows import Revision
from handover.store.store import Store

_MOST_TOPICS = 10_000
# An item that ended for one of these reasons is no longer true, so no restore brings it back.
_OUTDATED = (Reason.PASSED, Reason.DONE, Reason.REPLACED, Reason.REWOUND)


class ListedRevision(Struct, frozen=True):
    revision: Revision
    diff: str


class Restored(Struct, frozen=True):
    # As they stood before, with the reason for which each had left.
    items: list[Item]
    branch: str


def history(project: Project, number: int | None, limit: int, with_diff: bool) -> list[ListedRevision]:
    """One revision, or the newest ones."""
    with access.caught_up(project, "history") as store:
        found = store.revisions.newest(limit) if number is None else [store.revisions.numbered(number)]
        if with_diff:
            return [ListedRevision(revision, _diff(store, revision)) for revision in found]
        return [ListedRevision(revision, "") for revision in found]


def restore(project: Project, number: int) -> Restored:
    """Reopen what was open in a revision. Newer items stay."""
    with access.caught_up(project, "history", to_change=True) as store:
        revision = store.revisions.numbered(number)
        branch = revision.branch
        # A revision from before there were topics is taken to show its branch's latest.
        shown = store.topics.get(revision.topic) or next(iter(store.listed_topics(branch, 1)), None)
        id = shown.id if shown and shown.branch == branch else ""
        with store.items.editing(branch, id) as ledger:
            for topic in store.topics.on(branch, _MOST_TOPICS, unattended=True):
                was_closed_since = topic.closed and topic.closed_at >= revision.at
                if topic.id == id or was_closed_since:
                    store.topics.set_closed(topic.id, "")
            ended = {item.key: item for item in store.items.ended_in(branch, id)}
            for item in ended.values():
                if item.id in revision.open_items and item.reason not in _OUTDATED:
                    _reopen_item(ledger, item)
            if revision.cause.startswith(("found", "edited")):
                _read_again(store.project, ledger, revision)
            else:
                for block in ledger.of(BlockItem, branch):
                    if block.id not in revision.open_items:
                        ledger.close(block, Reason.DELETED)
            opened = [item for item in ledger.changes.values() if item and item.state is State.OPEN]
            store.worktrees.outdate_all()
        note_file.publish(store, f"restore {number}")
        return Restored([ended.get(item.key, item) for item in opened], branch)


def _diff(store: Store, revision: Revision) -> str:
    old_name, old_text = "nothing", ""
    if before := store.revisions.latest_on(revision.branch, before=revision.id):
        old_name, old_text = f"version {before.id}", before.text
    name = f"version {revision.id} ({revision.cause})"
    old, new = old_text.splitlines(), revision.text.splitlines()
    return "\n".join(difflib.unified_diff(old, new, old_name, name, lineterm="", n=1))


def _reopen_item(ledger: Ledger, item: Item) -> None:
    done = ledger.get(DoneItem, item.branch, item_id(Kind.DONE, item.text))
    if done and item.kind is Kind.TODO:
        ledger.close(done, Reason.REPLACED)
    ledger.put(replace(item, state=State.OPEN, reason=None))


def _read_again(project: Project, ledger: Ledger, revision: Revision) -> None:
    """Someone else's text names no items."""
    reading = NoteImport(
        ledger, templates.load(project)[0], revision.branch, Origin.IMPORTED, time.time(), FROM_FILE
    )
    reading.is_known = lambda item: ledger.get(type(item), item.branch, item.id) is not None
    reading.apply(markdown.parse(revision.text))
