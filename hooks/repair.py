"""A payload that lacks its session's id or transcript can still be served, by the other of the two."""

import os
from pathlib import Path

from handover import agents
from handover.hooks.payload import Payload
from handover.host.folders import Worktree
from handover.project import Project, sessions


def locate(agent: str, payload: Payload) -> None:
    """For a client whose hooks name no transcript, or the wrong one."""
    _find(agent, payload)


def _find(agent: str, payload: Payload) -> bool:
    """Name the transcript that the agent's finder knows, if it has one."""
    finder = agents.get(agent).finder
    found = finder.transcript_of(payload.text("session_id")) if finder else None
    if found:
        payload.fields["transcript_path"] = str(found)
    return bool(found)


def complete(worktree: Worktree, agent: str, payload: Payload) -> None:
    session, path = payload.text("session_id"), payload.text("transcript_path")
    if session and not _find(agent, payload):
        known = agents.get(agent).source.transcripts(Path(worktree.root))
        named = (found for found in known if found.name.split(".")[0].endswith(session))
        if found := agents.get(agent).successor(session, Path(path)) or next(named, None):
            payload.fields["transcript_path"] = str(found)
    elif not session and os.path.isfile(path):
        own = (found.id for found in sessions.find(Project(worktree)) if found.path.samefile(path))
        payload.fields["session_id"] = next(own, "")
