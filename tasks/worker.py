"""Who the one worker is: its lock, its pid, and how it is woken or asked to step aside."""

import contextlib
import os
import sys
from collections.abc import Iterator

from handover.host import system, worker_process
from handover.ingest import catch_up
from handover.project import Project
from handover.store import inbox, upkeep
from handover.store.flags import WAKE_AT
from handover.store.store import Store
from handover.tasks import schedule

# Held by a `flush` for as long as it wants the worker's lock or has it.
FLUSH_LOCK = "flush.lock"


def pid(project: Project) -> int | None:
    return worker_process.holder(project.worktree.file(worker_process.LOCK))


def stop(project: Project) -> None:
    worker_process.stop_holder(project.worktree.file(worker_process.LOCK))


def wake_if_due(store: Store) -> None:
    if store.project.writable and schedule.is_due(store):
        inbox.wake(store.project.worktree)


def flush_is_waiting(project: Project) -> bool:
    return system.is_locked(project.worktree.file(FLUSH_LOCK))


@contextlib.contextmanager
def serving(project: Project, lock: int) -> Iterator[None]:
    """Be the worker, with a lock that is released at the end."""
    os.set_inheritable(lock, False)
    worker_process.sign_lock(lock, os.getpid())
    # If this process is killed, the next hook of any kind takes over.
    with inbox.Inbox(project.worktree) as opened:
        opened.flags.put(WAKE_AT, "0")
    try:
        yield
    finally:
        worker_process.sign_lock(lock, None)
        os.close(lock)


def wind_up(store: Store) -> None:
    """A worker's last steps: keep the state bounded, and say when the next hook should start a worker."""
    upkeep.tidy_if_due(store)
    store.index.catch_up()
    due = schedule.next_work(store.reloaded())
    if due is None:
        store.flags.drop(WAKE_AT)
    else:
        store.flags.put(WAKE_AT, str(int(due) + 1))


def summarize_now(store: Store, only: str | None = None) -> None:
    """For one session, or for all."""
    if not (store.project.writable and store.project.settings.summarizer.enabled):
        return
    with store.transaction():
        for session in filter(None, map(store.sessions.get, store.turns.unclaimed_sessions())):
            if only in (None, session.id):
                store.jobs.add(session, "flush")
        if only is None:
            store.jobs.make_all_urgent()
        else:
            store.jobs.make_session_urgent(only)
    wake_if_due(store)


if __name__ == "__main__":  # For a hook that cannot wait: `python -m handover.tasks.worker ROOT`.
    with Store.open(Project.at(sys.argv[1])) as opened:
        catch_up.catch_up(opened, "turn")
        summarize_now(opened)
