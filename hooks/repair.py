"""A payload that lacks its session's id or transcript can still be served, by the other of the two."""

import os
from pathlib import Path

from handover import agents
from handover.hooks.delivery import Delivery
from handover.project import Project, sessions


def ask_finder(hook: Delivery) -> bool:
    """For a client whose hooks name no transcript, or the wrong one. Tells whether one was found."""
    finder = agents.get(hook.agent).finder
    found = finder and finder.transcript_of(hook.session)
    if found:
        hook.payload.fields["transcript_path"] = str(found)
    return bool(found)


def complete(hook: Delivery) -> None:
    agent, path = agents.get(hook.agent), hook.payload.text("transcript_path")
    if hook.session and not ask_finder(hook):
        known = agent.source.transcripts(Path(hook.worktree.root))
        named = (found for found in known if found.name.split(".")[0].endswith(hook.session))
        if found := agent.successor(hook.session, Path(path)) or next(named, None):
            hook.payload.fields["transcript_path"] = str(found)
    elif not hook.session and os.path.isfile(path):
        own = (found.id for found in sessions.find(Project(hook.worktree)) if found.path.samefile(path))
        hook.payload.fields["session_id"] = next(own, "")
