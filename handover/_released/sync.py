"""`handover.sync`."""

import math

from handover._released._current import store_of
from handover.pipeline import sync
from handover.project import Project


def catch_up(project: Project, cause: str, seconds: float = math.inf, here: bool = True) -> dict[str, str]:
    return sync.catch_up(store_of(project), cause, seconds, here).errors


def follow_all_renames(project: Project) -> None:
    sync.follow_all_renames(store_of(project))
