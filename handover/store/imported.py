"""The sessions that were imported, kept in the journal so that a rebuilt database gets them again."""

from handover.host import journal
from handover.model.job import IMPORT
from handover.project import Project
from handover.store.rows import PAST, Session
from handover.store.store import Store

_POINTERS = ("agent", "transcript", "root", "branch")


def remember(project: Project, sessions: list[Session]) -> None:
    listed = _listed(project)
    added = []
    for session in sessions:
        pointers = {name: getattr(session, name) for name in _POINTERS}
        if listed.get(session.id) != list(pointers.values()):
            added.append(journal.entry(journal.IMPORT, session=session.id, **pointers))
    journal.append(project.worktree.state, *added)


def lost(store: Store) -> list[Session]:
    """Those that the database lacks. There are none while the live sessions are being rebuilt, since those come first."""
    if store.rebuilding or journal.last(store.project.worktree.state, journal.IMPORT) is None:
        return []
    known = set(store.sessions.ids())
    listed = _listed(store.project).items()
    return [
        Session(id, agent, path, root, branch, active=PAST)
        for id, (agent, path, root, branch) in listed
        if id not in known
    ]


def queue(store: Store, session: Session) -> None:
    store.sessions.enroll(session)
    store.sessions.change(session.id, transcript=session.transcript)
    store.jobs.drop_failed(session.id, IMPORT)
    store.jobs.add(session, IMPORT)


def _listed(project: Project) -> dict[str, list[str]]:
    entries = journal.entries(project.worktree.state, journal.IMPORT)
    return {entry.get("session", ""): [entry.get(name, "") for name in _POINTERS] for entry in entries}
