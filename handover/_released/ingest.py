"""`handover.ingest`."""

import math

from handover._released._current import store_of
from handover._released.store_models import Session
from handover.pipeline import ingest
from handover.pipeline.gather import Stretch as Stretch
from handover.project import Project


def read(project: Project, name: str, deadline: float = math.inf) -> None:
    store = store_of(project)
    Session.get_by_id(name)  # An unknown session raises `Session.DoesNotExist`.
    ingest.read(store, name, deadline)
