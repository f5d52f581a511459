"""What `handover.store.upkeep` lost."""

from handover._released._current import store_of
from handover.project import Project
from handover.store import upkeep


def prune(project: Project, always: bool = False) -> None:
    tidy = upkeep.tidy if always else upkeep.tidy_if_due
    tidy(store_of(project))
