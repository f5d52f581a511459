"""Who the one worker is: its lock, its pid, and how it is woken or asked to step aside."""

import contextlib
import os
from collections.abc import Iterator

from handover.host import lock_holder, system
from handover.project import Project
from handover.store import inbox, upkeep
from handover.store.flags import WAKE_AT
from handover.store.handle import Store
from handover.tasks import agenda

# Held by a `flush` for as long as it wants the worker's lock or has it.
FLUSH_LOCK = "flush.lock"


def pid(project: Project) -> int | None:
    return lock_holder.pid(project.place.file(inbox.LOCK))


def stop(project: Project) -> None:
    lock_holder.stop(project.place.file(inbox.LOCK))


def wake_if_due(store: Store) -> None:
    if store.project.writable and agenda.is_due(store):
        inbox.wake(store.project.place)


def flush_is_waiting(project: Project) -> bool:
    return system.is_locked(project.place.file(FLUSH_LOCK))


@contextlib.contextmanager
def serving(project: Project, lock: int) -> Iterator[None]:
    """Be the worker, with a lock that is released at the end."""
    os.set_inheritable(lock, False)
    inbox.sign_lock(lock, os.getpid())
    with inbox.Inbox(
        project.place
    ) as box:  # If this process is killed, the next hook of any kind takes over.
        box.flags.put(WAKE_AT, "0")
    try:
        yield
    finally:
        inbox.sign_lock(lock, None)
        os.close(lock)


def wind_up(store: Store) -> None:
    """A worker's last steps: keep the state bounded, and say when the next hook should start a consumer."""
    upkeep.tidy_if_due(store)
    store.index.catch_up()
    due = agenda.next_work(store.afresh())
    if due is None:
        store.flags.drop(WAKE_AT)
    else:
        store.flags.put(WAKE_AT, str(int(due) + 1))
