"""The hooks that wait for the ledger: a session's start, and the moment before a compaction."""

import json

from handover import agents
from handover.hooks import once
from handover.hooks.payload import Payload
from handover.host.places import Place
from handover.project import Project
from handover.service import briefs
from handover.store import inbox


def serve(place: Place, payload: Payload, job: inbox.Fields) -> str:
    project, agent, name = Project(place), agents.get(str(job["agent"])), str(job["session"])
    if job["event"] == "PreCompact":
        once.release(place, f"brief {name} compact")
        return briefs.before_compaction(
            project, agent, name, lambda seen: once.claim(place, f"snapshot {name}", seen)
        )
    source = payload.source
    if not agent.hears_at_start:
        return ""
    start = briefs.at_start(project, agent, name, source)
    if source == "compact" and job["transcript"] and project.writable:
        inbox.submit(place, {**job, "event": "PostCompact"})  # The summary is audited once it is written.
        inbox.wake(place)
    if not start.text or not once.claim(place, f"brief {name} {source}", start.text):
        return ""
    shown = {"systemMessage": f"handover: {start.line}"} if start.line and project.settings.notices else {}
    return json.dumps(agent.hooks.give_context("SessionStart", start.text) | shown)
