"""`list`: the sessions in the agents' folders."""

from itertools import islice
from pathlib import Path

from msgspec import Struct

from handover.project import Project, sessions


class ListedSession(Struct, frozen=True):
    agent: str
    session: str
    started: float
    messages: int
    cwd: str
    transcript: Path
    first_request: str


def listed(project: Project, everywhere: bool, limit: int) -> list[ListedSession]:
    clean = project.cleaner
    return [
        ListedSession(
            s.agent.name,
            s.id,
            s.started,
            sessions.count_messages(s),
            s.cwd,
            s.path,
            clean(s.first_request, 200),
        )
        for s in islice(sessions.find(None if everywhere else project), limit)
    ]
