"""Whether turns reach the note, as far as can be seen at a glance. `doctor` looks deeper."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from handover import agents
from handover.errors import HandoverError
from handover.install import hooks, launcher
from handover.model.job import IMPORT, JobState
from handover.store import inbox
from handover.store.store import Store
from handover.text import ago

_OFF = "it is switched off here"


class Health(NamedTuple):
    # What stands in the way, or nothing.
    fault: str
    # When a hook last reported the end of a turn, or 0.
    last_turn: float

    def in_words(self) -> str:
        if self.fault == _OFF:
            return "off"
        if self.fault:
            return f"does not work: {self.fault}"
        if self.last_turn:
            return f"works; the last turn was reported {ago(self.last_turn)}"
        return "on; no turn has been reported yet"


def of(store: Store) -> Health:
    project = store.project
    flags = [f"{name}-{event}" for name in project.agents for event in ("Stop", "StopFailure", "Interrupt")]
    last_turn = max((store.flags.time_of(flag) for flag in flags), default=0.0)
    return Health(next(_faults(store), ""), last_turn)


def _faults(store: Store) -> Iterator[str]:
    project = store.project
    if not project.agents:
        yield _OFF
    if inbox.switched_on("DISABLE"):
        yield "HANDOVER_DISABLE is set"
    if not os.path.isfile(launcher.path()):
        yield "the file that the hooks load is gone"
    for agent in map(agents.get, project.agents):
        try:
            if not any(hooks.ours(agent, path) for path in hooks.hook_files(agent, [project.root])):
                yield f"{agent.title} has no hook of handover's"
        except HandoverError as error:
            yield str(error).removesuffix(".")
    last = next((job for job in store.jobs.newest(20) if job.event != IMPORT), None)
    if last and not last.read and last.state in (JobState.FAILED, JobState.RETRYING):
        yield f"the last turn could not be read ({last.error})"
