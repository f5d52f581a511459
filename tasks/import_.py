"""The task `import`, for work that is in no hurry: past sessions that the command has left, and vectors for search."""

import math
import os
import threading
import time
from pathlib import Path

from handover import meaning
from handover.errors import HandoverError
from handover.host import system
from handover.model.job import Job, JobState
from handover.store import database, imported
from handover.store.store import Store

SESSIONS, VECTORS = "sessions", "vectors"
# Held by an `import` for as long as it runs.
LOCK = "import.lock"
_SLICE_SECONDS = 1.0

# A flag with the reason why the model did not load. While it is up, no worker is started for vectors.
FAULT = "meaning fault"
# One for all projects, so that a long history in many takes one core.
_VECTORS_LOCK = "vectors.lock"
_VECTOR_SLICE_SECONDS, _LOCK_PAUSE = 0.8, 0.2
_MOST_TEXTS = 200


def run(store: Store, what: str = SESSIONS, *, interrupt: threading.Event) -> None:
    """Do one slice."""
    if what == VECTORS:
        _make_vectors(store, interrupt)
        return
    deadline = time.monotonic() + _SLICE_SECONDS
    with store.transaction():
        for session in imported.lost(store):
            imported.queue(store, session)
    while time.monotonic() < deadline and (jobs := store.jobs.imports(1)):
        read(store, jobs[0], deadline)


def charge(store: Store, error: str, what: str = SESSIONS) -> bool:
    """Fail the job that a task was at, and tell whether there was one."""
    return what == SESSIONS and any(fail(store, job, error) for job in store.jobs.imports(1))


def is_left_over(store: Store) -> bool:
    project = store.project
    is_wanted = project.agents and (store.jobs.imports(1) or imported.lost(store))
    return bool(is_wanted) and not system.is_locked(project.worktree.file(LOCK))


def read(store: Store, job: Job, deadline: float = math.inf) -> str:
    """Read a job's session, and return why that failed if it did."""
    from handover.ingest import import_

    try:
        if import_.read(store, job.session, deadline):
            finish(store, job)
    except database.ERRORS:
        raise
    except Exception as error:  # One bad session must not cost the others.
        if isinstance(error, HandoverError | OSError):
            return fail(store, job, str(error))
        return fail(store, job, f"{type(error).__name__}: {error}")
    return ""


def finish(store: Store, job: Job) -> None:
    store.jobs.change(job.id, read=True, state=JobState.DONE, error="")


def fail(store: Store, job: Job, error: str) -> str:
    message = store.project.cleaner(error, 500)
    store.jobs.change(job.id, state=JobState.FAILED, attempts=job.attempts + 1, error=message)
    return message


def wants_vectors(store: Store) -> bool:
    project = store.project
    if not (project.settings.search.meaning and project.agents) or store.rebuilding:
        return False
    return store.flags.get(FAULT) is None and store.vectors.may_be_behind() and not meaning.what_is_missing()


def _make_vectors(store: Store, interrupt: threading.Event) -> None:
    if not wants_vectors(store):
        return
    store.index.catch_up()
    texts = store.vectors.next_texts(_MOST_TEXTS)
    if not texts:
        return
    lock = system.try_lock(str(Path(meaning.model_folder(), _VECTORS_LOCK)))
    if lock is None:
        interrupt.wait(_LOCK_PAUSE)
        return
    try:
        encoder = meaning.load_encoder()
        made, deadline = [], time.monotonic() + _VECTOR_SLICE_SECONDS
        for row, text in texts.items():
            made.append((row, text, encoder.vector(text)))
            if interrupt.is_set() or time.monotonic() > deadline:
                break
    except HandoverError as error:
        store.flags.put(FAULT, str(error))
        return
    finally:
        os.close(lock)
    if store.reloaded().project.settings.search.meaning:
        store.vectors.add(made)
