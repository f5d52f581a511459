"""Taking a note file's changes into the ledger: a person's or an agent's edit, or a note from elsewhere."""

import time
from functools import partial
from pathlib import Path

from msgspec import Struct

from handover.errors import HandoverError
from handover.host import exchange, files, git
from handover.install import templates
from handover.items import FROM_FILE, FROM_GIT, Kind, Origin, Reason
from handover.note import changes, markdown, render
from handover.note.markdown import Document
from handover.note.render import Note
from handover.pipeline import bases
from handover.project import Project
from handover.store import tracked
from handover.store.handle import Store
from handover.store.profile import content_mark
from handover.store.rows import Version
from handover.text import epoch
from handover.topic import Topic

_TOPICS_COMPARED = 10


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
        data = exchange.read_saved(path, markdown.SIZE_LIMIT)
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
        staged = git.staged_copy(project.place, name)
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
    named = store.versions.named(bases.revision_of(text))
    if file.staged is not None and _is_same(file.staged, text):
        if named is None or not _is_same(named.text, text):
            _take_import(store, file, text)
        return bases.revision_of(text)
    written = named or _unnamed_base(store, file, text)
    if written is None:
        _take_import(store, file, text)
        return bases.revision_of(text)
    from handover.store import erasing  # Only an edit needs it.

    text = erasing.without_erased_lines(text, written)
    _take_edit(store, file.path, text, bases.with_last_save(store, written, text))
    return written.revision


def _is_same(first: str, second: str) -> bool:
    return first.lstrip("\ufeff").split() == second.split()


def _unnamed_base(store: Store, file: _File, text: str) -> Version | None:
    revision = markdown.split_front(text)[0].get("revision")
    if revision == render.SHARED:
        return _base_of_shared(store, file, text)
    return None if revision else bases.nearest(store, file.path, text)


def _base_of_shared(store: Store, file: _File, text: str) -> Version | None:
    """A tracked note names no revision. It was edited from the one last seen here, or from one that a pull brought."""
    if file.staged and not store.versions.named(bases.revision_of(file.staged)):
        _take_import(store, file, file.staged)
        return store.versions.named(bases.revision_of(file.staged))
    base = store.versions.named(store.worktrees.file(file.path).revision)
    return base if base and base.branch == markdown.split_front(text)[0].get("branch") else None


def _take_edit(store: Store, path: Path, text: str, base: bases.Base) -> None:
    from handover.note.edits import Edit

    written = base.written
    if text == base.last.text:
        return
    topic = store.topics.get(written.topic) or store.shown_topic(written.branch)
    branch, id = (topic.branch, topic.id) if topic else (written.branch, "")
    with store.items.editing(branch, id) as ledger:
        edit = Edit(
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
    saved = Note(text, written.revision + bases.SAVED, edit.sources)
    store.versions.add(saved, written.branch, f"edited {path.name}", topic=id)
    store.worktrees.outdate(store.project.place.root)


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
    familiar = changes.Shown(store.versions.lines_shared(branch))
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
    sources = {spot.block.markdown: familiar.ids(spot.block) for spot in changes.spots(document.sections)}
    store.worktrees.outdate(store.project.place.root)
    store.versions.add(
        Note(text, bases.revision_of(text), sources | reading.sources),
        branch,
        f"found {file.path.name}",
        topic=topic,
    )


def _branch_named(store: Store, named: str) -> str:
    return named if named and store.knows_branch(named) else store.project.place.branch()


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
            item.text for item in (*items, *tracked.public(items, store.project)) if item.kind is Kind.GOAL
        }
        if title in titles:
            return topic
    return None
