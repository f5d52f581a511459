"""Having the model told of new work now, in the background, because the note is about to be needed."""

import sys

from handover.pipeline import sync
from handover.project import Project
from handover.store.handle import Store
from handover.tasks import worker


def hurry(store: Store, only: str | None = None) -> None:
    """For one session, or for all."""
    if not (store.project.writable and store.project.settings.summarizer.enabled):
        return
    with store.transaction():
        for session in filter(None, map(store.sessions.get, store.turns.unclaimed_sessions())):
            if only in (None, session.id):
                store.jobs.add(session, "flush")
        if only is None:
            store.jobs.hurry()
        else:
            store.jobs.hurry_session(only)
    worker.wake_if_due(store)


if __name__ == "__main__":  # For a hook that cannot wait: `python -m handover.tasks.hurrying ROOT`.
    with Store.open(Project.at(sys.argv[1])) as opened:
        sync.catch_up(opened, "turn")
        hurry(opened)
