"""The consumer in the background: one for each project, started on demand, gone when idle."""

from handover.errors import HandoverError
from handover.host import system
from handover.project import Project
from handover.store import database, inbox, upkeep
from handover.store.handle import Store
from handover.tasks import agenda, log, worker
from handover.tasks.loop import Consumer

# Work that is due later than this, beyond a quiet spell, is left to the next hook or command.
LINGER = 65


def run(project: Project, lock: int | None = None) -> bool:
    """Be the consumer, with the lock that was handed over or else a new one. Returns whether it ran."""
    lock = system.try_lock(project.place.file(inbox.LOCK)) if lock is None else lock
    if lock is None:
        return False
    try:
        with worker.serving(project, lock):
            idle = _serve(project)
        if idle and not worker.flush_is_waiting(project):
            _look_again(project)
    except (HandoverError, OSError, *database.ERRORS) as error:
        log.record(project.state, "consumer_stopped", error=str(error))
    return True


def _serve(project: Project) -> bool:
    """Work until nothing is due. Returns False after faults that did not pass."""
    with Store.open(project) as store:
        consumer = Consumer(store)
        try:
            consumer.run(lambda: consumer.work_while(lambda: _stays(consumer)))
        except database.ERRORS as error:
            if not store.can_rebuild(error):
                raise
            consumer.queue.broken = True
        if consumer.queue.broken:
            store.begin_anew("the consumer found it damaged")
        if consumer.replaced:  # A new database needs a new consumer.
            return project.state.is_dir()
        if consumer.healthy:
            upkeep.tidy_if_due(store)
            worker.leave_wake_time(store.afresh())
        return consumer.healthy


def _stays(consumer: Consumer) -> bool:
    project = consumer.store.project
    consumer.makes_calls = not worker.flush_is_waiting(project)
    if not consumer.makes_calls:  # It steps aside, after the call that it is in.
        return consumer.busy
    return consumer.busy or consumer.expects(LINGER, project.settings.number("summarizer.quiet_seconds"))


def _look_again(project: Project) -> None:
    """A hook that fired during the last moments found the lock taken, and started nobody."""
    with Store.open(Project(project.place)) as store:
        if agenda.is_due(store, within=1):
            inbox.start_consumer(project.place)
