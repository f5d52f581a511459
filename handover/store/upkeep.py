"""Keeping a project's state bounded. Requests, rules and other items stay, so that they can be searched."""

import contextlib
import time
from pathlib import Path
from typing import Any

from peewee import fn

from handover.host import files, folders, observed
from handover.model.job import JobState
from handover.store import database
from handover.store.rows import PAST
from handover.store.store import Store
from handover.store.tables import (
    AccountTable,
    AuditTable,
    BodyTable,
    BriefTable,
    CallTable,
    FlagTable,
    HoldTable,
    JobTable,
    NoteFileTable,
    NoticeTable,
    RevisionTable,
    SessionTable,
    TopicTable,
    TurnTable,
)

KEPT_JOBS, KEPT_CALLS, KEPT_REVISIONS, KEPT_AUDITS, KEPT_FILES = 500, 500, 300, 20, 100
_KEPT_PROMPTS, _FIRST_FOUND, _KEPT_BRIEFS = 30, 20, 300
_DAY = 86400
_OLD = 90 * _DAY
_EVERY = 600
_FLAG_AGES = {
    "once ": _DAY,
    "up to date ": 7 * _DAY,
    "run ": _OLD,
    "launch ": 7 * _DAY,
    "told ": _OLD,
    "briefed again ": _OLD,
    "resume": _OLD,
    "rest ": 7 * _DAY,
    "open ": 2 * _DAY,
    "profile ": _OLD,
}
_FILE_AGES = {
    "*.tmp": _DAY,
    "*/*.tmp": _DAY,
    "snapshots/*/*": _OLD,
}


def tidy_if_due(store: Store) -> None:
    if not 0 <= time.time() - store.flags.time_of("upkeep") < _EVERY:
        tidy(store)


def tidy(store: Store) -> None:
    now = time.time()
    with store.transaction():
        _drop_note_files(store, now - _OLD)
        for query in (*_old_jobs(), *_old_calls(now), *_old_revisions(), *_old_records(now)):
            store.db.execute(query)
        _end_sessions(store, now - _OLD)
    _drop_files(store.project.state, now)
    database.remove_leftovers(store.project)
    store.flags.put("upkeep")


def _beyond(table: Any, newest: int, *conditions: Any) -> Any:
    """The rows older than the `newest` last ones."""
    query = table.select(table.id).order_by(table.id.desc()).offset(newest).limit(1)
    if conditions:
        query = query.where(*conditions)
    return table.id <= query


def _old_jobs() -> list[Any]:
    queries = []
    for state in (JobState.DONE, JobState.FAILED):
        old = (JobTable.state == state) & _beyond(JobTable, KEPT_JOBS, JobTable.state == state)
        owned = TurnTable.job.in_(JobTable.select(JobTable.id).where(old))
        queries += [TurnTable.update(digest="", job=None).where(owned), JobTable.delete().where(old)]
    return queries


def _old_calls(now: float) -> list[Any]:
    return [
        HoldTable.delete().where(HoldTable.until < now - _DAY),
        CallTable.delete().where(_beyond(CallTable, KEPT_CALLS), CallTable.started < now - 2 * _DAY),
        CallTable.update(prompt="", answer="", dropped="").where(
            _beyond(CallTable, _KEPT_PROMPTS), CallTable.prompt != ""
        ),
    ]


def _old_revisions() -> list[Any]:
    """What people wrote, and the revisions that undo a `resolve`, are not pushed out by routine ones.

    Nor is the revision that a note file still has, or one of the files that were there before us.
    """
    routine = RevisionTable.cause.in_(["turn", "model", "session start"])
    found = RevisionTable.cause.startswith("found")
    first_found = (
        RevisionTable.select(RevisionTable.id).where(found).order_by(RevisionTable.id).limit(_FIRST_FOUND)
    )
    # Many rows can have one name, and an edit is compared with the newest of them alone.
    named = RevisionTable.revision.in_(NoteFileTable.select(fn.lower(NoteFileTable.revision)))
    in_files = RevisionTable.select(fn.max(RevisionTable.id)).where(named).group_by(RevisionTable.revision)
    needed = RevisionTable.id.in_(in_files) | RevisionTable.id.in_(first_found)
    return [
        RevisionTable.delete().where(group, _beyond(RevisionTable, KEPT_REVISIONS, group), ~needed)
        for group in (routine, found, ~routine & ~found)
    ]


def _drop_note_files(store: Store, before: float) -> None:
    """Those of removed worktrees and branches. A file that was lately there may return with a checkout."""
    recent = RevisionTable.select(RevisionTable.revision).where(RevisionTable.at >= before)
    idle = NoteFileTable.select(NoteFileTable.path).where(fn.lower(NoteFileTable.revision).not_in(recent))
    for (path,) in store.db.execute(idle).fetchall():
        if not files.written(path):
            store.db.execute(NoteFileTable.delete().where(NoteFileTable.path == path))


def _old_records(now: float) -> list[Any]:
    return [
        *(
            FlagTable.delete().where(FlagTable.name.startswith(name), FlagTable.at < now - age)
            for name, age in _FLAG_AGES.items()
        ),
        BodyTable.delete().where(
            BodyTable.key.in_(TopicTable.select(TopicTable.id).where(TopicTable.received < now - 14 * _DAY))
        ),
        NoticeTable.delete().where(_beyond(NoticeTable, KEPT_FILES)),
        AuditTable.delete().where(_beyond(AuditTable, KEPT_AUDITS)),
        BriefTable.delete().where(_beyond(BriefTable, _KEPT_BRIEFS)),
    ]


def _end_sessions(store: Store, before: float) -> None:
    """An old session keeps only how far it was read."""
    old = SessionTable.select(SessionTable.id).where(
        SessionTable.active < before, SessionTable.active != PAST
    )
    store.db.execute(
        TurnTable.update(digest="", job=None).where(TurnTable.digest != "", TurnTable.session.in_(old))
    )
    store.db.execute(AccountTable.delete().where(AccountTable.session.in_(old)))


def _drop_files(state: Path, now: float) -> None:
    old = sorted(state.glob("records/*"), key=files.written)[:-KEPT_FILES]
    for pattern, age in _FILE_AGES.items():
        old += [path for path in state.glob(pattern) if 0 < files.written(path) < now - age]
    seen_by_hooks = Path(folders.state_folder(), observed.FOLDER).glob("*.jsonl")
    old += [path for path in seen_by_hooks if 0 < files.written(path) < now - _OLD]
    for path in old:
        path.unlink(missing_ok=True)
    for folder in state.glob("snapshots/*"):
        if files.written(folder) < now - _DAY:
            with contextlib.suppress(OSError):  # It is not empty.
                folder.rmdir()
