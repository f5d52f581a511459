"""Taking a note file's changes into the ledger: a person's or an agent's edit, or a note from elsewhere."""

import time
from pathlib import Path

from handover.errors import HandoverError
from handover.host import files, git
from handover.install import templates
from handover.items import FROM_FILE, FROM_GIT, Origin
from handover.note import markdown
from handover.note.render import Note
from handover.project import Project
from handover.store.handle import Store
from handover.store.rows import Version
from handover.text import digest, epoch


def read(project: Project, path: Path) -> bytes | None:
    try:
        return files.read_bytes(files.inside(project.root, path), markdown.SIZE_LIMIT)
    except FileNotFoundError:
        return None


def mark(data: bytes) -> str:
    return digest(data.decode("latin-1"), length=16)


def absorb(store: Store, path: Path, branch: str | None = None) -> bytes | None:
    """Take a note file's changes into the ledger, and return the bytes that were read."""
    project = store.project
    data = read(project, path)
    if data is None or store.worktrees.file(path).seen == mark(data):
        return data
    raw = _decoded(data, path)
    staged = git.staged_copy(project.place, path.relative_to(project.root).as_posix())
    with store.transaction():
        _take(store, path, raw, staged, branch)
        store.worktrees.saw(path, mark(data))
    return data


def _decoded(data: bytes, path: Path) -> str:
    raw = files.decode(data, path)
    if raw.count("\n") > markdown.LINE_LIMIT:
        raise HandoverError(f"{path} has more than {markdown.LINE_LIMIT:,} lines. Shorten or move it.")
    if line := markdown.conflict_line(raw):
        raise HandoverError(
            f"{path}, line {line}: git's conflict markers. Resolve them; until then the file is left alone."
        )
    return raw


def _take(store: Store, path: Path, raw: str, staged: str | None, branch: str | None) -> None:
    text = store.project.cleaner(raw)
    base = store.versions.named(markdown.split_front(text)[0].get("revision", ""))
    if not text.strip() or (base and text == base.text):
        return
    from_git = staged is not None and staged.lstrip("\ufeff").split() == raw.split()
    if base and not from_git:
        _take_edit(store, path, text, base)
    else:
        _take_import(store, path, text, branch, FROM_FILE if staged is None else FROM_GIT)
    store.worktrees.outdate(store.project.place.root)


def _take_edit(store: Store, path: Path, text: str, base: Version) -> None:
    from handover.note.edits import Edit

    # A file that was saved after the agent's transcript last grew has had a person's hand in it.
    by_agent = path.stat().st_mtime <= store.worktrees.file(path).agent_edit + 2
    origin = Origin.MODEL if by_agent else Origin.HAND
    with store.items.editing(base.branch) as ledger:
        edit = Edit(
            ledger, templates.for_file(store.project, path), base.branch, origin, time.time(), base.revision
        )
        edit.apply(markdown.parse(text), markdown.parse(base.text), base.sources)
    store.versions.add(Note(text, "", {}), base.branch, f"edited {path.name}")


def _take_import(store: Store, path: Path, text: str, branch: str | None, where: str) -> None:
    from handover.note.imports import Import

    document = markdown.parse(text)
    front = document.front
    branch = branch or _branch_named(store, front.get("branch", ""))
    at = min(epoch(front.get("updated")) or path.stat().st_mtime, time.time())
    context, familiar = f"{where} {front.get('commit', '')}".strip(), store.versions.lines_shared(branch)
    with store.items.editing(branch) as ledger:
        reading = Import(
            ledger, templates.for_file(store.project, path), branch, Origin.IMPORTED, at, context
        )
        reading.agent, reading.is_known, reading.familiar = (
            front.get("agent", "")[:40],
            store.items.has_held,
            familiar,
        )
        reading.recovering = where == FROM_FILE and store.rebuilding
        reading.apply(document)
    # Stored under the revision that it names, so that a later edit is told apart from what came with it.
    sources = {
        block.identity: familiar.get(block.identity, [])
        for part in document.sections
        for block in part.blocks
    }
    store.versions.add(
        Note(text, front.get("revision", ""), sources | reading.sources), branch, f"found {path.name}"
    )


def _branch_named(store: Store, named: str) -> str:
    return named if named and store.knows_branch(named) else store.project.place.branch()
