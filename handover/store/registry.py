"""The sessions that may be read. They are kept in the journal, so that a rebuild reads no others."""

from msgspec import Struct, to_builtins

from handover.host import journal
from handover.project import Project
from handover.store.unread import signature as signature


class Entry(Struct):
    agent: str
    session: str
    transcript: str
    root: str
    # The branch at registration, and each later change as the offset from which it holds.
    branch: str
    moves: list[tuple[int, str]] = []
    # `run` started it, so it counts as attended even without a terminal.
    launched: bool = False
    # The folder in which it was started, if that lies above the repository.
    above: str = ""
    # The topic that it was started on or told to go on with.
    topic: str = ""
    # When it was registered.
    at: float = 0.0


def names(project: Project) -> set[str]:
    return journal.sessions(project.place.state)


def read(project: Project, session: str) -> Entry | None:
    stored = journal.last(project.place.state, journal.SESSION, session=session) or {}
    try:
        return Entry(**{name: value for name, value in stored.items() if name != "kind"})
    except TypeError:
        return None


def write(project: Project, entry: Entry) -> None:
    if project.writable:
        # A session's entries are found by their start.
        fields = {"session": entry.session, **to_builtins(entry)}
        journal.append(project.place.state, journal.entry(journal.SESSION, **fields))


def size_in(signature: str) -> int:
    return int(signature.partition(":")[0] or 0)


def time_in(signature: str) -> float:
    """When the transcript was last written."""
    return int(signature.split(":")[1]) / 1e9 if signature else 0.0
