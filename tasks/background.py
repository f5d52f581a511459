"""The worker in the background: one for each project, started on demand, gone when idle."""

import time

from handover.errors import HandoverError
from handover.host import system, worker_process
from handover.project import Project
from handover.store import database
from handover.store.store import Store
from handover.tasks import log, schedule, worker
from handover.tasks.loop import Worker
from handover.tasks.open_turns import OpenTurns, open_turns

# While a turn is followed, the loop rests for at most this long unless the database stirs.
_FOLLOWING_REST = 1


def run(project: Project, lock: int | None = None, patience: float = 0) -> bool:
    """Be the worker, with the lock that was handed over or else a new one. Returns whether it ran.

    It stays for `patience` seconds after its last task, which saves a quick next turn all the imports.
    """
    if lock is None:
        lock = system.try_lock(project.worktree.file(worker_process.LOCK))
    if lock is None:
        return False
    try:
        with worker.serving(project, lock):
            sound = _serve(project, patience)
        if sound and not worker.flush_is_waiting(project):
            # A hook that fired during the last moments found the lock taken, and started nobody.
            with Store.open(Project(project.worktree)) as store:
                if schedule.needs_worker(store) or open_turns(store.flags):
                    worker_process.start_worker(project.worktree)
    except (HandoverError, OSError, *database.ERRORS) as error:
        log.record(project.state, "worker_stopped", error=str(error))
    return True


def _serve(project: Project, patience: float) -> bool:
    """Work until nothing is due soon. Returns False after faults that another worker would meet too."""
    with Store.open(project) as store:
        try:
            return _work(store, patience)
        except database.ERRORS as error:
            if not store.can_rebuild(error):
                raise
            store.begin_anew()
            return True


def _work(store: Store, patience: float) -> bool:
    loop = Worker(store, patience)
    follower = OpenTurns(store.project)
    follower.start()
    try:
        loop.run(lambda: loop.work_while(lambda: _stays(loop, follower)))
    finally:
        follower.ended.set()
        follower.wanted.set()
    if loop.replaced:  # A new database needs a new worker.
        return store.project.state.is_dir()
    if loop.healthy:
        worker.wind_up(store)
    return loop.healthy


def _stays(loop: Worker, follower: OpenTurns) -> bool:
    project = loop.store.project
    steps_aside = loop.stuck or worker.flush_is_waiting(project)
    loop.makes_calls = not steps_aside
    if steps_aside:  # After the call that it is in. Reads could keep coming for ever.
        return bool(loop.calling.taken)
    if open_turns(loop.store.flags):
        follower.wanted.set()
        loop.stays_until = max(loop.stays_until, time.time() + _FOLLOWING_REST)
    return loop.busy or schedule.is_soon(loop.wanted, project.settings) or time.time() < loop.stays_until
