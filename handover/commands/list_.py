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


def list_(project: Project, everywhere: bool, limit: int) -> list[ListedSession]:
    clean = project.cleaner
    scope = None if everywhere else project
    return [
        ListedSession(
            agent=found.agent.name,
            session=found.id,
            started=found.started,
            messages=sessions.count_messages(found),
            cwd=found.cwd,
            transcript=found.path,
            first_request=clean(found.first_request, 200),
        )
        for found in islice(sessions.find(scope), limit)
    ]
