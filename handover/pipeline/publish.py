"""Between the ledger and the files: take in what people changed, then write the note."""

import contextlib
import json
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from handover.errors import HandoverError
from handover.host import files, git
from handover.items import Kind, Origin
from handover.note import markdown, render, shared, template
from handover.note.lines import Style
from handover.note.render import Note, Sheet
from handover.project import BRANCH_NOTES, Project
from handover.store import ledger as stored
from handover.store import revisions
from handover.store.database import REBUILDING
from handover.store.models import NoteFile, Revision, Worktree, db
from handover.text import digest, epoch

FROM_GIT, FROM_FILE = "git", "file"
ASIDE = ".handover.tmp"


@contextlib.contextmanager
def lock(project: Project) -> Iterator[None]:
    with files.locked(project.state / "publish.lock") if project.writable else contextlib.nullcontext():
        yield


def sheet(project: Project, branch: str | None = None) -> Sheet:
    """A branch's note as it stands in the ledger, checked against the worktree if that is on it."""
    current = project.place.branch()
    branch = branch or current
    items = stored.open_items(branch)
    names = [
        item.text
        for item in items
        if item.kind is Kind.FILE and item.text[0] not in "/~" and "../" not in item.text
    ]
    dirty = git.dirty_files(project.place) if names and branch == current else None
    if dirty is not None:  # An ignored file is neither committed nor uncommitted.
        unknown = set(names) - dirty - git.tracked(project.place, *names)
        items = [
            replace(i, status=i.status or "untracked") if i.kind is Kind.FILE and i.text in unknown else i
            for i in items
        ]
    worktree = Worktree.get_or_none(Worktree.root == project.place.root)
    level = (worktree and worktree.level) or int(project.settings.number("note.level"))
    trunk = git.is_trunk(project.place, branch)
    name = project.root.name if trunk else branch
    budget = int(project.settings.number("note.budget"))
    return Sheet(items, branch, name, stored.last_commit(branch), Style(dirty=dirty), level, budget)


def _read(project: Project, path: Path) -> bytes | None:
    try:
        return files.read_bytes(files.inside(project.root, path), markdown.SIZE_LIMIT)
    except FileNotFoundError:
        return None


def _mark(data: bytes) -> str:
    return digest(data.decode("latin-1"), length=16)


def _remember(path: Path, data: bytes) -> None:
    NoteFile.insert(path=str(path), seen=_mark(data)).on_conflict_replace().execute()


def absorb(project: Project, path: Path, branch: str | None = None) -> bytes | None:
    """Take a note file's changes into the ledger, and return the bytes that were read."""
    data = _read(project, path)
    known = NoteFile.get_or_none(NoteFile.path == str(path))
    if data is None or (known and known.seen == _mark(data)):
        return data
    raw = files.decode(data, path)
    if raw.count("\n") > markdown.LINE_LIMIT:
        raise HandoverError(f"{path} has more than {markdown.LINE_LIMIT:,} lines. Shorten or move it.")
    if line := markdown.conflict_line(raw):
        raise HandoverError(
            f"{path}, line {line}: git's conflict markers. Resolve them; until then the file is left alone."
        )
    text = project.cleaner(raw)
    document = markdown.parse(text)
    base = revisions.named(document.front.get("revision", ""))
    staged = git.staged_copy(project.place, path.relative_to(project.root).as_posix())
    from_git = staged is not None and staged.lstrip("\ufeff").split() == raw.split()
    with db.atomic():
        if base and text != base.text and not from_git:
            # A file that was saved after the agent's transcript last grew has had a person's hand in it.
            by_agent = known and path.stat().st_mtime <= known.agent_edit + 2
            _take_edit(project, path, text, base, Origin.MODEL if by_agent else Origin.HAND)
        elif text.strip() and not (base and text == base.text):
            _take_import(project, path, text, branch, FROM_FILE if staged is None else FROM_GIT)
        _remember(path, data)
    return data


def _take_edit(project: Project, path: Path, text: str, base: Revision, origin: Origin) -> None:
    from handover.note.edits import Edit

    with stored.editing(base.branch) as ledger:
        edit = Edit(ledger, _template(project, path), base.branch, origin, time.time(), base.revision)
        edit.apply(markdown.parse(text), markdown.parse(base.text), json.loads(base.sources))
    revisions.keep_found(text, base.branch, f"edited {path.name}")
    stored.mark_stale(project.place.root)


def _take_import(project: Project, path: Path, text: str, branch: str | None, where: str) -> None:
    from handover.note.imports import Import

    document = markdown.parse(text)
    front = document.front
    named = front.get("branch", "")
    branch = branch or (named if named and stored.knows_branch(named) else project.place.branch())
    at = min(epoch(front.get("updated")) or path.stat().st_mtime, time.time())
    context, familiar = f"{where} {front.get('commit', '')}".strip(), revisions.lines_shared(branch)
    with stored.editing(branch) as ledger:
        reading = Import(ledger, _template(project, path), branch, Origin.IMPORTED, at, context)
        reading.agent, reading.is_known, reading.familiar = (
            front.get("agent", "")[:40],
            stored.is_known,
            familiar,
        )
        reading.recovering = where == FROM_FILE and (project.state / REBUILDING).exists()
        reading.apply(document)
    # Stored under the revision that it names, so that a later edit is told apart from what came with it.
    sources = {
        block.identity: familiar.get(block.identity, [])
        for part in document.sections
        for block in part.blocks
    }
    revisions.keep_found(
        text, branch, f"found {path.name}", front.get("revision", ""), sources | reading.sources
    )
    stored.mark_stale(project.place.root)


def _template(project: Project, path: Path) -> template.Template:
    if path == project.root / project.note_name:
        return template.load(project)[0]
    return template.parse(files.read_text(template.packaged("branch.md")))


def shared_files(project: Project) -> list[Path]:
    """The notes that `save` writes for git to carry."""
    settings = project.settings
    whole = [project.root / project.note_name] if settings.flag("share.handover") else []
    return whole + (
        [shared.branch_file(project, project.place.branch())] if settings.flag("share.per_branch") else []
    )


def is_tracked(project: Project) -> bool:
    return bool(git.tracked(project.place, project.note_name))


def publish(project: Project, cause: str, share: bool = False) -> list[Path]:
    """Bring one worktree's notes and the ledger into step, and return the files that were written.

    Notes that git tracks are only read, unless `share` is set. A file that cannot be handled is
    left as it is, and its fault is stored for `status` and `doctor`.
    """
    written: list[Path] = []
    problems = [problem] if (problem := template.load(project)[1]) else []
    live = project.root / project.note_name
    with lock(project):
        Worktree.insert(root=project.place.root).on_conflict_ignore().execute()
        sources = {live: None, **_branch_sources(project)}
        for path, branch in sources.items():
            try:
                absorb(project, path, branch)
            except (HandoverError, OSError) as error:
                problems.append(_described(error, path))
        changes = Worktree.get_by_id(project.place.root).stale
        to_share = shared_files(project)
        private = project.writable and live not in to_share and not is_tracked(project)
        for path in [*([live] if private else []), *(to_share if share else [])]:
            try:
                if _write(project, path, cause, path in to_share):
                    written.append(path)
            except (HandoverError, OSError) as error:
                problems.append(_described(error, path))
        # Only now, so that a kill leaves the mark; and changes made meanwhile keep theirs.
        settled = Worktree.update(stale=Worktree.stale - changes, error="\n".join(dict.fromkeys(problems)))
        settled.where(Worktree.root == project.place.root).execute()
    return written


def _described(error: Exception, path: Path) -> str:
    return f"{path}: {error.strerror}." if isinstance(error, OSError) else str(error)


def _branch_sources(project: Project) -> dict[Path, str | None]:
    if not (project.root / BRANCH_NOTES).is_dir():
        return {}
    branch = project.place.branch()
    sources: dict[Path, str | None] = {shared.branch_file(project, branch): branch}
    # The single file of cc-handoff's first versions goes to the branch on which it is first seen.
    return {**sources, project.root / BRANCH_NOTES / shared.LEGACY: branch}


def compose(project: Project, path: Path, for_git: bool) -> tuple[Note, Sheet]:
    current = sheet(project)
    if for_git:
        dialogue = project.settings.flag("share.prompts")
        # The name of a clone's folder is its own business, and a commit must not change the text.
        current = replace(current, name=current.branch, style=Style(shared=True, dialogue=dialogue))
        current = replace(current, items=shared.public(current.items, project), level=current.level or 3)
    return render.render(current, _template(project, path)), current


def says_the_same(data: bytes | None, note: Note, path: Path) -> bool:
    """Compare all but the time and commit, which alone are no reason to dirty a tree."""
    if data is None:
        return False
    (old_front, old), (new_front, new) = (
        markdown.split_front(t) for t in (files.decode(data, path), note.text)
    )
    same_front = all(
        old_front.get(key) == new_front.get(key) for key in ("branch", "status", "issue", "pr", "revision")
    )
    return same_front and old.split() == new.split()


def _write(project: Project, path: Path, cause: str, for_git: bool) -> bool:
    for _ in range(3):
        data = absorb(
            project, path, None if path.name == Path(project.note_name).name else project.place.branch()
        )
        note, current = compose(project, path, for_git)
        if data is None and not current.items:
            return False
        revisions.record(
            note, current.branch, current.items, f"{cause} {revisions.FOR_GIT}" if for_git else cause
        )
        if says_the_same(data, note, path) if for_git else data == note.text.encode():
            return False
        if _read(project, path) == data:  # Otherwise someone saved just now: look again.
            if project.root.is_dir():  # A project that was just deleted must not come back.
                path.parent.mkdir(parents=True, exist_ok=True)
            files.write_atomic(path, note.text, aside=path.with_name(ASIDE))
            _remember(path, note.text.encode())
            return True
    raise HandoverError(f"{path} keeps changing, so it was not replaced.")
