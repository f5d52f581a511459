"""Reading past sessions on all cores.

Child processes read whole sessions into a database in memory, and the importing process copies the rows, in the
order of the sessions. Whatever cannot be copied is left unread, for `import_.read` to read as it does any session.
"""

import contextlib
import os
from collections.abc import Iterator

from msgspec import Struct

from handover.host import child_process, folders
from handover.host.child_process import ChildFailedError
from handover.ingest import import_
from handover.privacy import Cleaner
from handover.project import Project
from handover.store import scratch
from handover.store.rows import PAST, Session
from handover.store.store import Store

# In bytes: less than the first is read before a child has started. The rows of more than the second would take much
# memory, and keep hooks from the database while they are copied.
_WORTH_A_CHILD, _LARGEST = 4_000_000, 64_000_000
# The importing process cannot store the rows of more.
_MOST_CHILDREN = 4

Past = tuple[folders.Worktree, Session]


class ReadSession(Struct, frozen=True):
    # The session before it was read, and what its text was cleaned with.
    unread: Session
    cleaner: Cleaner
    rows: scratch.SessionRows


@contextlib.contextmanager
def reading(sessions: list[Past]) -> Iterator[Iterator[ReadSession | None]]:
    """Gives a value for each session, in their order: None for one that no child has read."""
    sizes = [_size_if_fit(session) for _, session in sessions]
    count = min(child_process.cores(), _MOST_CHILDREN, len(sessions), sum(sizes) // _WORTH_A_CHILD)
    if count < 2:
        yield iter([None] * len(sessions))
        return
    shares: list[list[Past]] = [[] for _ in range(count)]
    loads = [0] * count
    child_of = {}
    for index, size in enumerate(sizes):
        if size:
            child_of[index] = child = loads.index(min(loads))
            shares[child].append(sessions[index])
            loads[child] += size
    with contextlib.ExitStack() as running:
        children = {}
        with contextlib.suppress(ChildFailedError):
            for child, share in enumerate(shares):
                children[child] = running.enter_context(child_process.running(_read_each, share))
        yield (_next_from(children.get(child_of.get(index, -1))) for index in range(len(sessions)))


def store_if_current(store: Store, read: ReadSession) -> bool:
    """Call this inside a transaction. Meanwhile the session may have come alive, or some of its words been forgotten."""
    is_current = store.sessions.get(read.unread.id) == read.unread
    if not is_current or store.project.cleaner != read.cleaner or scratch.collides(store.db, read.rows):
        return False
    scratch.copy_to(store.db, read.rows)
    return True


def _size_if_fit(session: Session) -> int:
    """0 for one that is not for a child. The rest of a session that was begun needs what is stored of it."""
    if session.active != PAST or session.cursor.offset or session.topic:
        return 0
    try:
        size = os.path.getsize(session.transcript)
    except OSError:
        return 0
    return size if size <= _LARGEST else 0


def _next_from(child: Iterator[ReadSession | None] | None) -> ReadSession | None:
    if child is None:
        return None
    try:
        return next(child, None)
    except ChildFailedError:
        return None


def _read_each(sessions: list[Past]) -> Iterator[ReadSession | None]:
    """This runs in a child."""
    db = scratch.create()
    projects = {worktree.root: Project(worktree) for worktree, _ in sessions}
    for worktree, session in sessions:
        store = Store(projects[worktree.root], db)
        cleaner = store.project.cleaner
        store.sessions.enroll(session)
        try:
            import_.read(store, session.id)
        except Exception:  # The importing process meets it again, and reports it.
            scratch.take_rows(db)
            yield None
        else:
            yield ReadSession(session, cleaner, scratch.take_rows(db))
