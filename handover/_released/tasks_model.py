"""`handover.tasks.model`."""

import threading

from handover._released._current import store_of
from handover.project import Project
from handover.tasks import calling


def run(project: Project) -> None:
    calling.call(store_of(project), "", "", threading.Event())


def recover(project: Project, why: str) -> None:
    calling.recover(store_of(project), why)
