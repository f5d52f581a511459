"""`handover.status`."""

from dataclasses import asdict
from typing import Any

from handover._released._current import store_of
from handover.project import Project
from handover.service import status


def outline(project: Project) -> dict[str, Any]:
    return asdict(status.without_store(project))


def gather(project: Project) -> dict[str, Any]:
    return asdict(status.of_store(store_of(project)))
