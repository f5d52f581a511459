"""`on --resume-at-reset`: a process that waits beside an open session at its usage limit, and has it go on.

The worker does not stay for hours, and no hook comes at a reset. Run as `python -m` with ROOT SESSION RESET.
"""

import contextlib
import math
import os
import sys
import time
from pathlib import Path

from handover import agents, settings
from handover.agents import homes
from handover.errors import HandoverError
from handover.host import log, presence, system
from handover.ingest import catch_up
from handover.model.events import Ending
from handover.model.topic import CUT, Topic
from handover.project import Project
from handover.store import database
from handover.store.rows import Session
from handover.store.store import Store

# A server's clock and ours need not agree, and a message that comes too early is used up by a failed turn.
_AFTER_RESET = 3
_LOOK_SECONDS = 2
# Longer than the longest window of a quota.
_LONGEST_WAIT = 8 * 86400


def start_waiting(store: Store, session: Session) -> None:
    """Once for each limit of a session."""
    is_wanted = store.project.settings.resume_at_reset and session.agent in agents.NAMES
    if not (is_wanted and agents.get(session.agent).goes_on):
        return
    topic = _waiting_topic(store, session)
    if topic is None or not 0 < topic.resets < time.time() + _LONGEST_WAIT or not _is_open(session):
        return
    if store.flags.claim(f"resume {session.id}", str(topic.resets), math.inf):
        system.spawn_detached([*system.PYTHON, "-m", __name__, session.root, session.id, str(topic.resets)])


def wait_and_resume(root: str, name: str, resets: float) -> None:
    project = Project.at(root)
    with Store.open(project) as store:
        session = store.sessions.get(name)
    if session is None:
        return
    while time.time() < resets + _AFTER_RESET:  # One long sleep would not count the time with the lid shut.
        if not (_is_open(session) and project.state.is_dir()):
            return
        time.sleep(_LOOK_SECONDS)

    project, agent = Project.at(root), agents.get(session.agent)
    program = settings.program_of(agent.name, project.settings)
    if not (project.settings.resume_at_reset and agent.name in project.agents and program and agent.goes_on):
        return
    with Store.open(project) as store:
        behind = catch_up.catch_up(store, "turn")
        topic = _waiting_topic(store, session)
        # A closed session would take the message too, and act on it whenever it is resumed.
        if behind.errors or topic is None or topic.resets != resets or not _is_open(session):
            return
        if not store.flags.claim(f"resumed {name}", str(resets), math.inf) or store.flags.has_failed:
            return
    if home := homes.of_transcript(agent.name, session.transcript):
        homes.apply(homes.environment(agent.name, home))
    if system.succeeds([program, *agent.goes_on(name)]):
        log.trace(project.worktree.state, "resumed", f"{agent.title} session {name} was told to go on")
    else:
        log.trace(project.worktree.state, "error", f"{agent.title} session {name} could not be told to go on")


def _waiting_topic(store: Store, session: Session) -> Topic | None:
    """The session's topic, if a limit has cut it there and nobody has taken it since."""
    topic = store.topics.of_session(session.id)
    if topic is None or (topic.session, topic.ending, topic.state) != (session.id, Ending.LIMIT, CUT):
        return None
    if topic.taker or topic.is_sent_away:
        return None
    return topic


def _is_open(session: Session) -> bool:
    return (
        presence.ask(agents.get(session.agent).probe(session.id, Path(session.transcript))) == presence.ALIVE
    )


if __name__ == "__main__":
    system.close_inherited(keep=2)
    os.chdir(Path(sys.argv[1]).anchor)  # A working directory would keep its worktree from being removed.
    with contextlib.suppress(HandoverError, OSError, *database.ERRORS):
        wait_and_resume(sys.argv[1], sys.argv[2], float(sys.argv[3]))
