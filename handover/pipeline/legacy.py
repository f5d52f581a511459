"""The single note of cc-handoff's first versions. It stays in the repository, so it is taken in only once."""

from handover.install import originals
from handover.pipeline import absorb
from handover.project import Project
from handover.store import tracked
from handover.store.handle import Store
from handover.store.profile import content_mark

_TAKEN = "legacy-taken"


def take(store: Store) -> None:
    """Its lines go to the branch on which they are first seen, and not again to each new worktree's."""
    project, path = store.project, tracked.legacy_note(store.project)
    data = absorb.read(project, path) if path.parent.is_dir() else None
    if data is None:
        return
    taken = (store.flags.get(_TAKEN) or "").split()
    mark = content_mark(b" ".join(data.split()))
    if mark in taken:
        return
    if taken or not _was_taken_in_another_clone(project):
        absorb.absorb(store, path, project.place.branch())
    store.flags.put(_TAKEN, "\n".join([*taken, mark]))


def _was_taken_in_another_clone(project: Project) -> bool:
    return any(originals.is_our_note(path.read_bytes()) for path in tracked.branch_files(project).values())
