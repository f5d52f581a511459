"""How an edit of the note is merged: find the revision that it was made from, and store the difference as items.

A file that comes from no known revision is imported. `note/merge_edit.py` compares the Markdown.
"""

import time
from functools import partial
from pathlib import Path

from msgspec import Struct

from handover.errors import HandoverError
from handover.host import files, git, git_command, shared_file
from handover.ingest import tracked_changes, tracked_notes
from handover.ingest.tracked_changes import NoteHistory
from handover.install import originals, templates
from handover.model.items import FROM_FILE, FROM_GIT, Kind, NoteItem, Origin, Provenance, Reason, make_item
from handover.model.ledger import Ledger
from handover.model.topic import Topic
from handover.note import markdown, merge_edit, render, tracked
from handover.note.markdown import Document
from handover.note.merge_import import NoteImport
from handover.note.render import Note
from handover.note.sheet import words_in
from handover.note.tracked import Claims
from handover.project import Project
from handover.store import edited, forget
from handover.store.revisions import FOR_GIT
from handover.store.rows import Revision
from handover.store.store import Store
from handover.text import epoch

# An editor that keeps its buffer names one revision in every save. Each save is stored under that, with this suffix.
_SAVED = "+"
_TOPICS_COMPARED = 10
# A note with no front matter is compared with so many revisions, and may differ from the nearest by so much.
_REVISIONS_COMPARED = 10
_FARTHEST = 0.7
_LEGACY_FLAG = "legacy-taken"


class _NoteFile(Struct, frozen=True):
    path: Path
    # The branch that it is for, if its name tells that.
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
    if data is None or store.note_files.get(path).seen == edited.fingerprint(data):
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
    text = files.decode(data, path)
    if text.count("\n") > markdown.LINE_LIMIT:
        raise HandoverError(f"{path} has more than {markdown.LINE_LIMIT:,} lines. Shorten or move it.")
    if line := markdown.conflict_line(text):
        remedy = "Resolve them"
        if project.settings.share.per_branch or project.settings.share.handover:
            remedy = "In a tracked note `handover save` resolves them, and keeps both sides"
        raise HandoverError(
            f"{path}, line {line}: git's conflict markers. {remedy}; until then the file is left alone."
        )
    text = project.cleaner(text)
    staged, commit, committed = None, "", 0.0
    if not path.is_relative_to(project.state):
        name = path.relative_to(project.root).as_posix()
        if staged := git.staged_copy(project.worktree, name):
            staged = project.cleaner(staged)
            commit, committed = git.last_change(project.root, name)
    with store.transaction():
        revision = _take(store, _NoteFile(path, branch, staged, commit, committed), text)
        store.note_files.saw(path, edited.fingerprint(data), revision)


def take_conflict(store: Store, path: Path) -> bool:
    """Take in both sides of a tracked note that has conflict markers, so that the next write resolves it."""
    project, branch = store.project, store.project.worktree.branch()
    data = read(project, path) or b""
    text = project.cleaner(files.decode(data, path))
    if not markdown.conflict_line(text):
        return False
    name = path.relative_to(project.root).as_posix()
    ancestor = project.cleaner(git_command.run(project.root, "cat-file", "blob", f":1:{name}"))
    shown, file = store.shown_topic(branch), _NoteFile(path, branch, text, "", time.time())
    with store.transaction():
        seen = _last_seen(store, file, branch, ancestor)
        for side in tracked.sides_of_conflict(text):
            title = markdown.plain_title(markdown.parse(side).title)
            its_own = _titled(store, branch, title)
            is_beside = shown is not None and not (its_own and its_own.id == shown.id)
            topic = _import_lines(store, file, side, branch, shown if is_beside else None)
            versions = [(time.time(), _claims(store, path, side)), (0.0, _claims(store, path, ancestor))]
            tracked_changes.follow(store, NoteHistory(versions, seen, ""), branch, topic, not is_beside)
        store.note_files.saw(path, edited.fingerprint(data), store.note_files.get(path).revision)
    return True


def take_legacy_note(store: Store) -> None:
    """The single note of cc-handoff's first versions stays in the repository, so it is taken in only once.

    Its lines go to the branch on which they are first seen, and not again to each new worktree's.
    """
    project, path = store.project, tracked_notes.legacy_note(store.project)
    if not path.parent.is_dir() or (data := read(project, path)) is None:
        return
    taken = (store.flags.get(_LEGACY_FLAG) or "").split()
    fingerprint = edited.fingerprint(b" ".join(data.split()))
    if fingerprint in taken:
        return
    was_taken_in_another_clone = not taken and any(
        originals.is_our_note(note.read_bytes()) for note in tracked_notes.branch_files(project).values()
    )
    if not was_taken_in_another_clone:
        absorb(store, path, project.worktree.branch())
    store.flags.put(_LEGACY_FLAG, "\n".join([*taken, fingerprint]))


def _take(store: Store, file: _NoteFile, text: str) -> str:
    """Returns the revision that a further edit of the file is to be compared with."""
    if not text.strip():
        return store.note_files.get(file.path).revision
    named = store.revisions.named(_revision_of(text))
    if file.staged is not None and _is_same(file.staged, text):
        if named is None or not _is_same(named.text, text):
            _take_import(store, file, text)
        elif named.revision != store.note_files.get(file.path).revision:  # A change may have been taken back.
            is_ours = named.cause.endswith(FOR_GIT)
            seen = _claims(store, file.path, text) if is_ours else _last_seen(store, file, named.branch, text)
            _follow_changes(store, file, text, named.branch, named.topic, seen)
        return _revision_of(text)
    written = named or _unnamed_base(store, file, text)
    if written is None:
        _take_import(store, file, text)
        return _revision_of(text)
    text = forget.without_erased_lines(text, written)
    _take_edit(store, file.path, text, written)
    return written.revision


def _is_same(first: str, second: str) -> bool:
    return first.lstrip("\ufeff").split() == second.split()


def _unnamed_base(store: Store, file: _NoteFile, text: str) -> Revision | None:
    revision = markdown.split_front(text)[0].get("revision")
    if revision == render.SHARED:
        return _base_of_shared(store, file, text)
    if revision:
        return None
    return _nearest_base(store, file.path, text)


def _base_of_shared(store: Store, file: _NoteFile, text: str) -> Revision | None:
    """A tracked note names no revision. It was edited from the one last seen here, or from one that a pull brought."""
    if file.staged and not store.revisions.named(_revision_of(file.staged)):
        _take_import(store, file, file.staged)
        return store.revisions.named(_revision_of(file.staged))
    base = store.revisions.named(store.note_files.get(file.path).revision)
    if base and base.branch == markdown.split_front(text)[0].get("branch"):
        return base
    return None


def _take_edit(store: Store, path: Path, text: str, written: Revision) -> None:
    """`written` is the revision that we wrote. The editor last had that, or its own earlier save of it."""
    last, is_stale = written, False
    saved = store.revisions.named(written.revision + _SAVED)
    if saved is not None and saved.id >= written.id:
        last = saved
        # Our own old text, once work has gone on, is an old copy more likely than an undo.
        since = written.at if text.split() == written.text.split() else saved.at
        shown = store.shown_topic(written.branch)
        is_stale = shown is not None and shown.updated > since
    if text == last.text:
        return

    branch, id = written.branch, ""
    if topic := store.topics.get(written.topic) or store.shown_topic(written.branch):
        branch, id = topic.branch, topic.id
    # A file that was saved after the agent's transcript last grew has had a person's hand in it.
    is_agents = _saved_at(path) <= store.note_files.get(path).agent_edit + 2
    origin = Origin.MODEL if is_agents else Origin.HAND
    with store.items.editing(branch, id) as ledger:
        layout = templates.for_file(store.project, path)
        edit = merge_edit.NoteEdit(ledger, layout, branch, origin, time.time(), written.revision)
        edit.deleted = [item for item in store.items.ended_in(branch, id) if item.reason == Reason.DELETED]
        edit.once_shown = store.revisions.lines_shown(branch) if edit.deleted else {}
        edit.removable = markdown.parse(written.text) if is_stale else None
        edit.apply(markdown.parse(text), markdown.parse(last.text), last.sources)
    note = Note(text, written.revision + _SAVED, edit.sources)
    # Not when it is read: a turn that came in between makes the next save one of a stale copy.
    at = min(max(_saved_at(path), written.at), time.time())
    store.revisions.add(note, written.branch, f"edited {path.name}", topic=id, at=at)
    store.worktrees.outdate(store.project.worktree.root)


def _saved_at(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except FileNotFoundError:  # It was saved just as it was moved away.
        return time.time()


def _take_import(store: Store, file: _NoteFile, text: str) -> None:
    branch = file.branch
    if not branch:
        branch = markdown.split_front(text)[0].get("branch", "")
        if not branch or not store.knows_branch(branch):
            branch = store.project.worktree.branch()
    seen = _last_seen(store, file, branch, text)
    topic = _import_lines(store, file, text, branch)
    _follow_changes(store, file, text, branch, topic, seen)


def _last_seen(store: Store, file: _NoteFile, branch: str, otherwise: str) -> Claims:
    last = store.revisions.tracked(branch, 1)
    return _claims(store, file.path, last[0].text if last else otherwise)


def _claims(store: Store, path: Path, text: str) -> Claims:
    """Only a tracked note of ours makes any."""
    if markdown.split_front(text)[0].get("revision") != render.SHARED:
        return Claims(is_whole=False)
    reader = NoteImport(Ledger(), templates.for_file(store.project, path), "", Origin.IMPORTED, 0, FROM_GIT)
    return reader.claims(markdown.parse(text))


def _follow_changes(store: Store, file: _NoteFile, text: str, branch: str, topic: str, seen: Claims) -> None:
    project = store.project
    if markdown.split_front(text)[0].get("revision") != render.SHARED or file.path.is_relative_to(
        project.state
    ):
        return
    committed = tracked_notes.committed_versions(project, file.path.relative_to(project.root).as_posix())
    texts = [(at, project.cleaner(version)) for at, version in committed]
    if not (texts and _is_same(texts[0][1], text)):
        texts.insert(0, (_saved_at(file.path), text))
    versions = [(at, _claims(store, file.path, version)) for at, version in texts]
    known = store.topics.get(topic)
    tracked_changes.follow(store, NoteHistory(versions, seen, file.commit), branch, known.id if known else "")
    store.worktrees.outdate(project.worktree.root)


def _import_lines(store: Store, file: _NoteFile, text: str, branch: str, shelter: Topic | None = None) -> str:
    """Returns the topic that got them: the note's own, unless one is given to `shelter` them."""
    document = markdown.parse(text)
    front = document.front
    where = FROM_FILE if file.staged is None else FROM_GIT
    at = min(epoch(front.get("updated")) or file.committed or _saved_at(file.path), time.time())
    topic = (
        shelter.id if shelter else _topic_of(store, document, Topic("", branch, at, at, commit=file.commit))
    )
    familiar = merge_edit.BlockItems(store.revisions.lines_shared(branch))
    with store.items.editing(branch, topic) as ledger:
        layout = templates.for_file(store.project, file.path)
        reader = NoteImport(ledger, layout, branch, Origin.IMPORTED, at, where)
        reader.agent = front.get("agent", "")[:40]
        reader.familiar = familiar
        reader.is_known = partial(store.items.has_held, topic=topic)
        reader.recovering = where == FROM_FILE and store.rebuilding
        reader.latest_until = 0 if shelter else at + 1
        reader.apply(document)
        if shelter and (title := markdown.plain_title(document.title)) not in ("", branch):
            words = words_in(layout.language).say("also_saved", title=title)
            ledger.add(
                make_item(NoteItem, words, branch, Origin.IMPORTED, Provenance(at=at), came_from=where)
            )
    # Stored under its revision, so that a later edit is told apart from what came with it.
    sources = {
        spot.block.markdown: familiar.ids(spot.block) for spot in merge_edit.occurrences(document.sections)
    }
    store.worktrees.outdate(store.project.worktree.root)
    note = Note(text, _revision_of(text), sources | reader.sources)
    store.revisions.add(note, branch, f"found {file.path.name}", topic=topic)
    return topic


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
    # With no title it is about a topic only if it says how that one's turn ended.
    blocks = (block for section in document.sections for block in section.blocks)
    if title in (new.branch, store.project.root.name) and not any(
        tracked.ending_in(block.text) for block in blocks
    ):
        return ""
    return store.topics.start(new, f"{new.branch} {title}").id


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
    # A title that was made up from the work changes with it, and a topic with no title goes by its branch.
    for revision in store.revisions.tracked(branch, _REVISIONS_COMPARED):
        if revision.topic and markdown.plain_title(markdown.outline(revision.text).title) == title:
            return store.topics.get(revision.topic)
    return None


def _revision_of(text: str) -> str:
    named = markdown.split_front(text)[0].get("revision", "")
    if named == render.SHARED:
        return render.shared_revision(text)
    return named


def _nearest_base(store: Store, path: Path, text: str) -> Revision | None:
    """For a note whose front matter was taken off: the revision of ours that it is most like, if it is like any."""
    last = store.revisions.named(store.note_files.get(path).revision)
    if last is None:
        return None
    document = markdown.parse(text)
    scored = [
        (merge_edit.distance(document, markdown.parse(revision.text)), -revision.id, revision)
        for revision in store.revisions.written_on(last.branch, _REVISIONS_COMPARED)
    ]
    distance, _, nearest = min(scored, default=(1, 0, last))
    return nearest if distance <= _FARTHEST else None
