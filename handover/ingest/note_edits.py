"""Taking a note file's changes into the ledger: a person's or an agent's edit, or a note from elsewhere."""

import time
from functools import partial
from pathlib import Path

from msgspec import Struct

from handover.errors import HandoverError
from handover.host import files, git, shared_file
from handover.ingest import tracked_notes
from handover.install import originals, templates
from handover.model.items import FROM_FILE, FROM_GIT, Kind, Origin, Reason
from handover.model.topic import Topic
from handover.note import edits, markdown, render
from handover.note.markdown import Document
from handover.note.render import Note
from handover.project import Project
from handover.store.profile import content_mark
from handover.store.rows import Version
from handover.store.store import Store
from handover.text import epoch

_TOPICS_COMPARED = 10

# An editor that keeps its buffer names one revision in every save. Each save is stored under that with this mark.
SAVED = "+"
_COMPARED = 10
_FARTHEST = 0.7

_TAKEN = "legacy-taken"


class _File(Struct, frozen=True):
    path: Path
    # The branch that it is for, if its place tells that.
    branch: str | None
    # git's copy, if it is tracked, with the hash and time of the commit that last changed it.
    staged: str | None
    commit: str
    committed: float


def read(project: Project, path: Path) -> bytes | None:
    if not path.is_relative_to(project.state):
        files.inside(project.root, path)
    try:
        return files.read_bytes(path, markdown.SIZE_LIMIT)
    except FileNotFoundError:
        return None


def absorb(store: Store, path: Path, branch: str | None = None) -> bytes | None:
    """Take a note file's changes into the ledger, and return the bytes that were read."""
    data = read(store.project, path)
    if data is None or store.worktrees.file(path).seen == content_mark(data):
        return data
    try:
        data = shared_file.read_saved(path, markdown.SIZE_LIMIT)
    except FileNotFoundError:  # Some editors rename the file, and then write a new one.
        return None
    take_bytes(store, path, branch, data)
    return data


def take_displaced(store: Store, path: Path, branch: str | None, data: bytes) -> None:
    """Take in what was saved just as the file was replaced or removed."""
    try:
        take_bytes(store, path, branch, data)
    except HandoverError:  # A file that we cannot read is left as it was saved.
        files.write_atomic(path, data)
        raise


def take_bytes(store: Store, path: Path, branch: str | None, data: bytes) -> None:
    project = store.project
    text, name, staged = project.cleaner(_decoded(data, path)), "", None
    if not path.is_relative_to(project.state):
        name = path.relative_to(project.root).as_posix()
        staged = git.staged_copy(project.worktree, name)
    last_change = git.last_change(project.root, name) if staged else ("", 0.0)
    with store.transaction():
        revision = _take(store, _File(path, branch, staged and project.cleaner(staged), *last_change), text)
        store.worktrees.saw(path, content_mark(data), revision)


def _decoded(data: bytes, path: Path) -> str:
    raw = files.decode(data, path)
    if raw.count("\n") > markdown.LINE_LIMIT:
        raise HandoverError(f"{path} has more than {markdown.LINE_LIMIT:,} lines. Shorten or move it.")
    if line := markdown.conflict_line(raw):
        raise HandoverError(
            f"{path}, line {line}: git's conflict markers. Resolve them; until then the file is left alone."
        )
    return raw


def _take(store: Store, file: _File, text: str) -> str:
    """Returns the revision that a further edit of the file is to be compared with."""
    if not text.strip():
        return store.worktrees.file(file.path).revision
    named = store.versions.named(revision_of(text))
    if file.staged is not None and _is_same(file.staged, text):
        if named is None or not _is_same(named.text, text):
            _take_import(store, file, text)
        return revision_of(text)
    written = named or _unnamed_base(store, file, text)
    if written is None:
        _take_import(store, file, text)
        return revision_of(text)
    from handover.store import forget  # Only an edit needs it.

    text = forget.without_erased_lines(text, written)
    _take_edit(store, file.path, text, with_last_save(store, written, text))
    return written.revision


def _is_same(first: str, second: str) -> bool:
    return first.lstrip("\ufeff").split() == second.split()


def _unnamed_base(store: Store, file: _File, text: str) -> Version | None:
    revision = markdown.split_front(text)[0].get("revision")
    if revision == render.SHARED:
        return _base_of_shared(store, file, text)
    return None if revision else nearest_base(store, file.path, text)


def _base_of_shared(store: Store, file: _File, text: str) -> Version | None:
    """A tracked note names no revision. It was edited from the one last seen here, or from one that a pull brought."""
    if file.staged and not store.versions.named(revision_of(file.staged)):
        _take_import(store, file, file.staged)
        return store.versions.named(revision_of(file.staged))
    base = store.versions.named(store.worktrees.file(file.path).revision)
    return base if base and base.branch == markdown.split_front(text)[0].get("branch") else None


# MERGED: Which version a saved note was edited from.


class Base(Struct, frozen=True):
    # The version that we wrote, and what the editor last had: that, or its own earlier save.
    written: Version
    last: Version
    # Work went on since that save, so the file may be a stale copy.
    stale: bool


def _take_edit(store: Store, path: Path, text: str, base: Base) -> None:
    from handover.note.edits import NoteEdit

    written = base.written
    if text == base.last.text:
        return
    topic = store.topics.get(written.topic) or store.shown_topic(written.branch)
    branch, id = (topic.branch, topic.id) if topic else (written.branch, "")
    with store.items.editing(branch, id) as ledger:
        edit = NoteEdit(
            ledger,
            templates.for_file(store.project, path),
            branch,
            _editor(store, path),
            time.time(),
            written.revision,
        )
        edit.deleted = [item for item in store.items.ended_in(branch, id) if item.reason == Reason.DELETED]
        edit.once_shown = store.versions.lines_shown(branch) if edit.deleted else {}
        edit.removable = markdown.parse(written.text) if base.stale else None
        edit.apply(markdown.parse(text), markdown.parse(base.last.text), base.last.sources)
    saved = Note(text, written.revision + SAVED, edit.sources)
    store.versions.add(saved, written.branch, f"edited {path.name}", topic=id)
    store.worktrees.outdate(store.project.worktree.root)


def _editor(store: Store, path: Path) -> Origin:
    """A file that was saved after the agent's transcript last grew has had a person's hand in it."""
    return Origin.MODEL if _saved_at(path) <= store.worktrees.file(path).agent_edit + 2 else Origin.HAND


def _saved_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # It was saved as it left its place.
        return time.time()


def _take_import(store: Store, file: _File, text: str) -> None:
    from handover.note.imports import Import

    document = markdown.parse(text)
    front, where = document.front, FROM_FILE if file.staged is None else FROM_GIT
    branch = file.branch or _branch_named(store, front.get("branch", ""))
    at = min(epoch(front.get("updated")) or file.committed or _saved_at(file.path), time.time())
    topic = _topic_of(store, document, Topic("", branch, at, at, commit=file.commit))
    familiar = edits.BlockItems(store.versions.lines_shared(branch))
    with store.items.editing(branch, topic) as ledger:
        reading = Import(
            ledger, templates.for_file(store.project, file.path), branch, Origin.IMPORTED, at, where
        )
        reading.agent, reading.familiar = front.get("agent", "")[:40], familiar
        reading.is_known, reading.recovering = (
            partial(store.items.has_held, topic=topic),
            where == FROM_FILE and store.rebuilding,
        )
        reading.apply(document)
    # Stored under its revision, so that a later edit is told apart from what came with it.
    sources = {spot.block.markdown: familiar.ids(spot.block) for spot in edits.spots(document.sections)}
    store.worktrees.outdate(store.project.worktree.root)
    store.versions.add(
        Note(text, revision_of(text), sources | reading.sources),
        branch,
        f"found {file.path.name}",
        topic=topic,
    )


def _branch_named(store: Store, named: str) -> str:
    return named if named and store.knows_branch(named) else store.project.worktree.branch()


def _topic_of(store: Store, document: Document, new: Topic) -> str:
    """A note of ours shows one topic, which may be known here. Anyone else's lines belong to the branch as a whole."""
    if "revision" not in document.front:
        return ""
    title = markdown.plain_title(document.title)
    known = store.topics.get(document.front.get("topic", "")) or _titled(store, new.branch, title)
    if known and known.branch == new.branch:
        if not known.session:  # Only the file tells of it.
            store.topics.change(known.id, updated=max(known.updated, new.updated), commit=new.commit)
        return known.id
    return (
        ""
        if title in (new.branch, store.project.root.name)
        else store.topics.start(new, f"{new.branch} {title}").id
    )


def _titled(store: Store, branch: str, title: str) -> Topic | None:
    for topic in store.listed_topics(branch, _TOPICS_COMPARED):
        items = store.items.open_in(branch, topic.id)
        titles = {
            item.text
            for item in (*items, *tracked_notes.public(items, store.project))
            if item.kind is Kind.GOAL
        }
        if title in titles:
            return topic
    return None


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


def nearest_base(store: Store, path: Path, text: str) -> Version | None:
    """For a note whose front matter was taken off: the version of ours that it is most like, if it is like any."""
    last = store.versions.named(store.worktrees.file(path).revision)
    if last is None:
        return None
    document = markdown.parse(text)
    versions = store.versions.written_on(last.branch, _COMPARED)
    scored = [
        (edits.distance(document, markdown.parse(version.text)), -version.id, version) for version in versions
    ]
    distance, _, version = min(scored, default=(1, 0, last))
    return version if distance <= _FARTHEST else None


# MERGED: The single note of cc-handoff's first versions. It stays in the repository, so it is taken in only once.


def take_legacy_note(store: Store) -> None:
    """Its lines go to the branch on which they are first seen, and not again to each new worktree's."""
    project, path = store.project, tracked_notes.legacy_note(store.project)
    data = read(project, path) if path.parent.is_dir() else None
    if data is None:
        return
    taken = (store.flags.get(_TAKEN) or "").split()
    mark = content_mark(b" ".join(data.split()))
    if mark in taken:
        return
    if taken or not _was_taken_in_another_clone(project):
        absorb(store, path, project.worktree.branch())
    store.flags.put(_TAKEN, "\n".join([*taken, mark]))


def _was_taken_in_another_clone(project: Project) -> bool:
    return any(
        originals.is_our_note(path.read_bytes()) for path in tracked_notes.branch_files(project).values()
    )
