"""Keeping a project's state bounded. Requests, rules and other items stay, so that they can be searched."""

import time
from typing import Any

from handover.items import Kind, State
from handover.project import Project
from handover.store import inbox, registry
from handover.store.models import Audit, ItemRow, Job, JobState, Revision, Run, Session, Turn, db

KEPT_JOBS, KEPT_RUNS, KEPT_VERSIONS, KEPT_AUDITS, KEPT_FILES = 500, 500, 300, 20, 100
_KEPT_PROMPTS = 30
_DAYS = 90
_EVERY = 600


def _beyond(table: Any, newest: int, *conditions: Any) -> Any:
    """The rows older than the `newest` last ones."""
    query = table.select(table.id).order_by(table.id.desc()).offset(newest).limit(1)
    return table.id <= ((query.where(*conditions) if conditions else query).scalar() or 0)


def prune(project: Project, always: bool = False) -> None:
    now = time.time()
    if not always and 0 <= now - inbox.stamped(project.place, "upkeep") < _EVERY:
        return
    old = now - _DAYS * 86400
    with db.atomic():
        for state in (JobState.DONE, JobState.FAILED):
            gone = Job.select(Job.id).where(Job.state == state, _beyond(Job, KEPT_JOBS, Job.state == state))
            Turn.update(digest="", job=None).where(Turn.job.in_(gone)).execute()
            Job.delete().where(Job.id.in_(gone)).execute()
        Run.delete().where(_beyond(Run, KEPT_RUNS), Run.started < now - 2 * 86400).execute()
        Run.update(prompt="", answer="").where(_beyond(Run, _KEPT_PROMPTS), Run.prompt != "").execute()
        routine = Revision.cause.in_(["turn", "model", "session start"])
        Revision.delete().where(routine, _beyond(Revision, KEPT_VERSIONS, routine)).execute()
        # What people wrote, and the versions that undo a `resolve`, are not pushed out by routine ones.
        Revision.delete().where(
            ~routine, _beyond(Revision, KEPT_VERSIONS, ~routine), ~Revision.cause.startswith("found")
        ).execute()
        Audit.delete().where(_beyond(Audit, KEPT_AUDITS)).execute()
        passing = ItemRow.kind.in_([Kind.COMMAND, Kind.REPLY])
        ItemRow.delete().where(ItemRow.state != State.OPEN, passing, ItemRow.at < old).execute()
        for session in list(Session.select(Session.id).where(Session.active < old)):
            registry.remove(project, session.id)
            Turn.update(digest="", job=None).where(Turn.session == session.id).execute()
        Session.delete().where(Session.active < old).execute()
    for folder in ("records", inbox.NOTICES):
        for path in sorted((project.state / folder).glob("*"), key=lambda path: path.stat().st_mtime)[
            :-KEPT_FILES
        ]:
            path.unlink()
    for pattern, before in (("*/*.tmp", now - 86400), ("fired/once-*", now - 86400), ("snapshots/*/*", old)):
        for path in project.state.glob(pattern):
            if path.stat().st_mtime < before:
                path.unlink()
    inbox.stamp(project.place, "upkeep")
