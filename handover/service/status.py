"""The state of a project, as data."""

import json
import time
from typing import Any

from handover import agents
from handover.compaction import fill
from handover.items import Kind, Origin, State
from handover.project import Project
from handover.service import handing
from handover.store import inbox, jobs
from handover.store import ledger as stored
from handover.store.models import Audit, ItemRow, Job, JobState, Revision, Session
from handover.summarize import summarizer
from handover.tasks import control, schedule
from handover.text import iso

_NEW_SECONDS = 86400


def outline(project: Project) -> dict[str, Any]:
    """All that can be said without the database."""
    settings = project.settings

    def about(name: str) -> dict[str, Any]:
        by = summarizer.name_for(name, settings)
        return {
            "enabled": name in project.agents,
            "program": summarizer.program_of(name, settings),
            "summarizer": by if settings.flag("summarizer.enabled") else None,
            "model": summarizer.models_of(by, settings)[0] or None,
        }

    return {
        "enabled": bool(project.agents),
        "root": str(project.root),
        "branch": project.place.branch(),
        "note": str(project.root / project.note_name),
        "database": str(project.database),
        "agents": {name: about(name) for name in agents.NAMES},
        "queue": dict.fromkeys((state.value for state in JobState), 0),
        "worker": control.consumer_pid(project),
        "next_call": None,
        "updated": None,
        "last_error": None,
        "today": {
            "calls": 0,
            "cap": settings.number("summarizer.daily_calls"),
            "tokens_in": 0,
            "tokens_out": 0,
            "cost": 0,
        },
        "new_rules": [],
        "context": None,
        "compaction": None,
        "problems": list(settings.problems),
    }


def gather(project: Project) -> dict[str, Any]:
    """The whole state. The database must be connected."""
    now, branch = time.time(), project.place.branch()
    state = outline(project)
    state["queue"] = jobs.counts()
    state["queue"]["pending"] += (
        len(list((project.state / inbox.SPOOL).glob("*.json"))) if project.writable else 0
    )
    state["problems"] += handing.problems(project)
    if due := schedule.next_call(project, now):
        state["next_call"] = {"at": iso(max(due.at, now)), "reason": due.reason, "summarizer": due.summarizer}
    if (
        version := Revision.select(Revision.at)
        .where(Revision.branch == branch)
        .order_by(Revision.id.desc())
        .first()
    ):
        state["updated"] = iso(version.at)
    troubled = Job.select().where(Job.state.in_([JobState.FAILED, JobState.RETRYING]), Job.error != "")
    if job := troubled.order_by(Job.id.desc()).first():
        state["last_error"] = {"job": job.id, "state": job.state, "error": job.error}
    runs = schedule.runs_today(now)
    state["today"] |= {
        "calls": len(runs),
        **{key: sum(getattr(run, key) for run in runs) for key in ("tokens_in", "tokens_out", "cost")},
    }
    session = (
        Session.select()
        .where(Session.branch == branch, Session.turn > 0)
        .order_by(Session.active.desc())
        .first()
    )
    recent = (ItemRow.at > now - _NEW_SECONDS) | (ItemRow.session == (session.id if session else None))
    found = stored.select(
        ItemRow.state == State.OPEN,
        ItemRow.kind == Kind.RULE,
        ItemRow.origin == Origin.USER,
        recent,
        limit=10,
    )
    state["new_rules"] = [{"id": rule.id, "text": rule.text} for rule in found]
    if session and (context := fill.of(session)).tokens:
        state["context"] = {
            "tokens": context.tokens,
            "compacts_at": context.compacts_at,
            "share": round(context.share, 3),
        }
    if row := Audit.select().where(Audit.judged).order_by(Audit.id.desc()).first():
        from handover.compaction import audit

        state["compaction"] = {
            "session": row.session,
            **audit.Boundary.from_json(json.loads(row.boundary)).report(),
        }
    return state
