"""The note's versions, and going back to one."""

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
from handover.note.imports import Import
from handover.project import Project
from handover.store.rows import Version
from handover.store.store import Store

_MOST_TOPICS = 10_000
# An item that ended for one of these reasons is no longer true, so no restore brings it back.
_OUTDATED = (Reason.PASSED, Reason.DONE, Reason.REPLACED, Reason.REWOUND)


class ListedRevision(Struct, frozen=True):
    version: Version
    diff: str


class Restored(Struct, frozen=True):
    # As they stood before, with the reason for which each had left.
    items: list[Item]
    branch: str


def versions(project: Project, number: int | None, limit: int, with_diff: bool) -> list[ListedRevision]:
    """One version, or the newest ones."""
    with access.caught_up(project, "history") as store:
        found = store.versions.newest(limit) if number is None else [store.versions.numbered(number)]
        return [ListedRevision(version, _diff(store, version) if with_diff else "") for version in found]


def _diff(store: Store, version: Version) -> str:
    before = store.versions.latest_on(version.branch, before=version.id)
    name, text = (f"version {before.id}", before.text) if before else ("nothing", "")
    names = (name, f"version {version.id} ({version.cause})")
    return "\n".join(
        difflib.unified_diff(text.splitlines(), version.text.splitlines(), *names, lineterm="", n=1)
    )


def restore(project: Project, number: int) -> Restored:
    with access.caught_up(project, "history", to_change=True) as store:
        return reopen(store, number)


def reopen(store: Store, number: int) -> Restored:
    """Reopen what was open in a version. Newer items stay."""
    version = store.versions.numbered(number)
    topic = _topic_of(store, version)
    with store.items.editing(version.branch, topic) as ledger:
        _reopen_topics(store, version, topic)
        ended = {item.key: item for item in store.items.ended_in(version.branch, topic)}
        for item in ended.values():
            if item.id in version.open_items and item.reason not in _OUTDATED:
                _reopen_item(ledger, item)
        if version.cause.startswith(("found", "edited")):
            _read_again(store.project, ledger, version)
        else:
            _unblock(ledger, version)
        opened = [item for item in ledger.changes.values() if item and item.state is State.OPEN]
        store.worktrees.outdate_all()
    note_file.publish(store, f"restore {number}")
    return Restored([ended.get(item.key, item) for item in opened], version.branch)


def _reopen_item(ledger: Ledger, item: Item) -> None:
    done = ledger.get(DoneItem, item.branch, item_id(Kind.DONE, item.text))
    if done and item.kind is Kind.TODO:
        ledger.close(done, Reason.REPLACED)
    ledger.put(replace(item, state=State.OPEN, reason=None))


def _read_again(project: Project, ledger: Ledger, version: Version) -> None:
    """Someone else's text names no items."""
    reading = Import(
        ledger, templates.load(project)[0], version.branch, Origin.IMPORTED, time.time(), FROM_FILE
    )
    reading.is_known = lambda item: ledger.get(type(item), item.branch, item.id) is not None
    reading.apply(markdown.parse(version.text))


def _unblock(ledger: Ledger, version: Version) -> None:
    for block in ledger.of(BlockItem, version.branch):
        if block.id not in version.open_items:
            ledger.close(block, Reason.DELETED)


def _topic_of(store: Store, version: Version) -> str:
    """A version from before there were topics is taken to show its branch's latest."""
    topic = store.topics.get(version.topic) or next(iter(store.listed_topics(version.branch, 1)), None)
    return topic.id if topic and topic.branch == version.branch else ""


def _reopen_topics(store: Store, version: Version, shown: str) -> None:
    """The one that the version shows, and those that were closed along with it."""
    for topic in store.topics.on(version.branch, _MOST_TOPICS, unattended=True):
        if topic.id == shown or (topic.closed and topic.closed_at >= version.at):
            store.topics.set_closed(topic.id, "")
