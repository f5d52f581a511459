"""The consumer in the background: one for each project, started on demand, gone when idle."""

import time

from handover.errors import HandoverError
from handover.host import system
from handover.project import Project
from handover.store import database, inbox
from handover.store.handle import Store
from handover.tasks import agenda, log, worker
from handover.tasks.follower import Follower, open_turns
from handover.tasks.loop import Consumer

# While a turn is followed, the loop rests for at most this long unless the database stirs.
_FOLLOWING_REST = 1


def run(project: Project, lock: int | None = None, patience: float = 0) -> bool:
    """Be the consumer, with the lock that was handed over or else a new one. Returns whether it ran.

    It stays for `patience` seconds after its last task, which saves a quick next turn all the imports.
    """
    lock = system.try_lock(project.place.file(inbox.LOCK)) if lock is None else lock
    if lock is None:
        return False
    try:
        with worker.serving(project, lock):
            sound = _serve(project, patience)
        if sound and not worker.flush_is_waiting(project):
            _look_again(project)
    except (HandoverError, OSError, *database.ERRORS) as error:
        log.record(project.state, "consumer_stopped", error=str(error))
    return True


def _serve(project: Project, patience: float) -> bool:
    """Work until nothing is due soon. Returns False after faults that another consumer would meet too."""
    with Store.open(project) as store:
        try:
            return _consume(store, patience)
        except database.ERRORS as error:
            if not store.can_rebuild(error):
                raise
            store.begin_anew()
            return True


def _consume(store: Store, patience: float) -> bool:
    consumer = Consumer(store, patience)
    follower = Follower(store.project)
    follower.start()
    try:
        consumer.run(lambda: consumer.work_while(lambda: _stays(consumer, follower)))
    finally:
        follower.ended.set()
        follower.wanted.set()
    if consumer.replaced:  # A new database needs a new consumer.
        return store.project.state.is_dir()
    if consumer.healthy:
        worker.wind_up(store)
    return consumer.healthy


def _stays(consumer: Consumer, follower: Follower) -> bool:
    project = consumer.store.project
    steps_aside = consumer.stuck or worker.flush_is_waiting(project)
    consumer.makes_calls = not steps_aside
    if steps_aside:  # After the call that it is in. Reads could keep coming for ever.
        return bool(consumer.calling.in_hand)
    if open_turns(consumer.store.flags):
        follower.wanted.set()
        consumer.stays_until = max(consumer.stays_until, time.time() + _FOLLOWING_REST)
    return (
        consumer.busy
        or agenda.is_soon(consumer.wanted, project.settings)
        or time.time() < consumer.stays_until
    )


def _look_again(project: Project) -> None:
    """A hook that fired during the last moments found the lock taken, and started nobody."""
    with Store.open(Project(project.place)) as store:
        if agenda.needs_consumer(store) or open_turns(store.flags):
            inbox.start_consumer(project.place)
