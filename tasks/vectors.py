"""The task that makes the vectors for search by meaning, a slice at a time."""

import os
import threading
import time
from pathlib import Path

from handover.errors import HandoverError
from handover.host import system
from handover.meaning import encoder, model
from handover.store.handle import Store

# A flag with the reason why the model did not load. While it is up, no consumer is started for vectors.
FAULT = "meaning fault"
# One for all projects, so that a long history in many takes one core.
_LOCK = "vectors.lock"
_SLICE_SECONDS, _LOCK_PAUSE = 0.8, 0.2
_MOST_TEXTS = 200


def are_wanted(store: Store) -> bool:
    project = store.project
    if not (project.settings.search.meaning and project.agents) or store.rebuilding:
        return False
    return store.flags.get(FAULT) is None and store.vectors.may_be_behind() and not model.lack()


def make_slice(store: Store, interrupt: threading.Event) -> None:
    if not are_wanted(store):
        return
    store.index.catch_up()
    texts = store.vectors.next_texts(_MOST_TEXTS)
    if not texts:
        return
    lock = system.try_lock(str(Path(model.folder(), _LOCK)))
    if lock is None:
        interrupt.wait(_LOCK_PAUSE)
        return
    try:
        made = _encode(texts, interrupt)
    except HandoverError as error:
        store.flags.put(FAULT, str(error))
        return
    finally:
        os.close(lock)
    if store.afresh().project.settings.search.meaning:
        store.vectors.add(made)


def _encode(texts: dict[int, str], interrupt: threading.Event) -> list[tuple[int, str, bytes]]:
    loaded = encoder.load()
    made, deadline = [], time.monotonic() + _SLICE_SECONDS
    for row, text in texts.items():
        made.append((row, text, loaded.vector(text)))
        if interrupt.is_set() or time.monotonic() > deadline:
            break
    return made
