"""Which version a saved note was edited from."""

from pathlib import Path

from msgspec import Struct

from handover.note import changes, markdown, render
from handover.store.handle import Store
from handover.store.rows import Version

# An editor that keeps its buffer names one revision in every save. Each save is stored under that with this mark.
SAVED = "+"
_COMPARED = 10
_FARTHEST = 0.7


class Base(Struct, frozen=True):
    # The version that we wrote, and what the editor last had: that, or its own earlier save.
    written: Version
    last: Version
    # Work went on since that save, so the file may be a stale copy.
    stale: bool


def revision_of(text: str) -> str:
    named = markdown.split_front(text)[0].get("revision", "")
    return render.shared_revision(text) if named == render.SHARED else named


def with_last_save(store: Store, written: Version, text: str) -> Base:
    saved = store.versions.named(written.revision + SAVED)
    if saved is None or saved.id < written.id:
        return Base(written, written, stale=False)
    topic = store.shown_topic(written.branch)
    # Our own old text, once work has gone on, is an old copy more likely than an undo.
    since = written.at if text.split() == written.text.split() else saved.at
    return Base(written, saved, stale=topic is not None and topic.updated > since)


def nearest(store: Store, path: Path, text: str) -> Version | None:
    """For a note whose front matter was taken off: the version of ours that it is most like, if it is like any."""
    last = store.versions.named(store.worktrees.file(path).revision)
    if last is None:
        return None
    document = markdown.parse(text)
    versions = store.versions.written_on(last.branch, _COMPARED)
    scored = [
        (changes.distance(document, markdown.parse(version.text)), -version.id, version)
        for version in versions
    ]
    distance, _, version = min(scored, default=(1, 0, last))
    return version if distance <= _FARTHEST else None
