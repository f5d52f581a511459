"""What is not read of a session: the times when recording was off, and its work in an earlier repository at this path."""

import contextlib
import math
import os
from pathlib import Path

from handover.agents import transcript
from handover.agents.transcript import Cursor
from handover.errors import HandoverError
from handover.host import git, journal, pauses
from handover.model import events
from handover.project import Project
from handover.project.sessions import SessionFile

Times = list[tuple[float, float]]


def while_off(project: Project, agent: str, session: str) -> Times:
    """From a project's first switch on, its own journal says when it was off."""
    switches = journal.entries(project.worktree.state, journal.SWITCH)
    first = min((switch["at"] for switch in switches), default=math.inf)
    everywhere = [(start, min(end, first)) for start, end in pauses.while_off_everywhere(agent)]
    own = [(start, end) for name, start, end in project.pauses() if name == agent]
    return [*own, *everywhere, *pauses.while_disabled(session)]


def may_be_taken(project: Project, found: SessionFile) -> bool:
    """For a session that no hook has registered."""
    was_off = any(
        start <= found.started < end for start, end in while_off(project, found.agent.name, found.id)
    )
    return not (was_off or pauses.while_disabled(found.id) or in_another_repository(project, found))


def in_another_repository(project: Project, found: SessionFile) -> Times:
    made = git.made_at(project.worktree)
    if found.started >= made or not Path(os.path.realpath(found.cwd)).is_relative_to(project.root):
        return []
    if any(entry["at"] < made for entry in journal.entries(project.worktree.state, journal.SESSION)):
        return []  # This is a new clone that has found its project again.
    if _worked_in_another(project, found, made):
        return [(0, made)]
    return []


def _worked_in_another(project: Project, found: SessionFile, made: float) -> bool:
    """Of a transcript that was copied here later, as to a new machine, its age proves nothing."""
    was_here = found.path.stat().st_ctime < made
    if not (found.branch or found.commit):  # `git init` may have come later, in the same folder.
        return was_here and not any(path.lstat().st_mtime < made for path in project.root.glob("[!.]*"))
    if git.has_commit(project.root, found.commit):
        return False
    return was_here or _went_on_after(found, made)


def _went_on_after(found: SessionFile, time: float) -> bool:
    with contextlib.suppress(OSError, HandoverError):
        said = transcript.read(found.path, found.agent, Cursor())
        return any(isinstance(event, events.Request) and event.at >= time for event in said)
    return False
