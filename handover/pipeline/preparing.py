"""Leaving the brief ready, so that a session's start need only check that nothing has moved."""

import contextlib
import time

from handover import agents
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.events import Ending
from handover.host import ages
from handover.note.sheet import Sheet
from handover.pipeline import briefing, sheets, sync
from handover.store import grounds
from handover.store.handle import Store
from handover.store.prepared import Prepared

# A client that `switch` started may report its session only with the first prompt.
HANDED_SECONDS = 600
# A turn that has written nothing for this long is no longer waited for.
_STALLED_SECONDS = 900


def prepare(store: Store) -> None:
    """For one worktree. After a fault, a session's start takes the long way and says why."""
    served = [agent for agent in map(agents.get, store.project.agents) if agent.script_signs]
    if served and store.project.writable and not store.rebuilding:
        with contextlib.suppress(HandoverError, OSError):
            _leave_ready(store, served)


def _leave_ready(store: Store, served: list[Agent]) -> None:
    """Nothing is read before the rows are reserved and the grounds taken, so no change is missed."""
    project = store.project
    token = store.ready.reserve(project.place.root, [agent.name for agent in served])
    names, note = sheets.worktree_files(store), project.note_name
    if (were := grounds.of(project.place, note, names)) is None:
        return
    store = store.afresh()
    if not sync.take_in_changes(store) or store.project.note_name != note:
        return
    sheet, is_quiet = sheets.sheet(store), not others_at_work(store, "")
    if any(
        topic.has_unanswered_turn for topic in filter(None, (sheet.topic, *(m.topic for m in sheet.others)))
    ):
        return  # Who is at work can change with no trace in the ledger.
    common = Prepared(note, "\0".join(names), were, "", "", "", sheet.topic_id, sheet.updated, is_quiet)
    takers = (agent for agent in served if not _awaits(store, agent))
    store.ready.fill(token, {agent.name: _for(agent, store, sheet, common) for agent in takers})


def _awaits(store: Store, agent: Agent) -> bool:
    """Whether `switch` has just started this agent on a topic of its choice."""
    return store.topics.is_awaiting(agent.name, time.time() - HANDED_SECONDS)


def _for(agent: Agent, store: Store, sheet: Sheet, common: Prepared) -> Prepared:
    text, line = briefing.ageless(store.project, sheet, agent), briefing.in_one_line(sheet, ages.BLANK)
    answer = briefing.at_start(store.project, agent, text, line) if text else ""
    return common._replace(script_signs=agent.script_signs, answer=answer, text=text)


def others_at_work(store: Store, name: str) -> bool:
    """A turn that is under way may end with no hook, as Codex's does at its limit."""
    branch, since = store.project.place.branch(), time.time() - _STALLED_SECONDS
    return any(
        other.progress.ending == Ending.WORKING and other.branch == branch and other.progress.at > since
        for other in store.sessions.recent(since, 20)
        if other.id != name
    )
