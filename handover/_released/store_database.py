"""What `handover.store.database` lost when the store became a value."""

from handover._released import _current
from handover.project import Project
from handover.store import database


def connect(project: Project, repair: bool = True) -> None:
    _current.connect(project, repair)


def set_aside(project: Project, why: str) -> None:
    _current.disconnect()
    database.move_aside(project, why)
    _current.connect(project, repair=False)
