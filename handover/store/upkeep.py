"""Keeping a project's state bounded. Requests, rules and other items stay, so that they can be searched."""

import contextlib
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from peewee import fn

from handover.host import files
from handover.store import database
from handover.store.handle import Store
from handover.store.rows import PAST, JobState
from handover.store.tables import (
    AccountRow,
    AuditRow,
    BodyRow,
    BriefRow,
    FlagRow,
    HoldRow,
    JobRow,
    NoteFileRow,
    NoticeRow,
    RevisionRow,
    RunRow,
    SessionRow,
    TopicRow,
    TurnRow,
)

KEPT_JOBS, KEPT_RUNS, KEPT_VERSIONS, KEPT_AUDITS, KEPT_FILES = 500, 500, 300, 20, 100
_KEPT_PROMPTS, _FIRST_FOUND, _KEPT_BRIEFS = 30, 20, 300
_DAY = 86400
_OLD = 90 * _DAY
_EVERY = 600
_FLAG_AGES = {
    "once ": _DAY,
    "heard ": 7 * _DAY,
    "run ": _OLD,
    "launch ": 7 * _DAY,
    "told ": _OLD,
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
        for query in (*_old_jobs(), *_old_runs(now), *_old_versions(), *_old_records(now)):
            store.db.execute(query)
        _end_sessions(store, now - _OLD)
    _drop_files(store.project.state, now)
    database.remove_leftovers(store.project)
    store.flags.put("upkeep")


def _beyond(table: Any, newest: int, *conditions: Any) -> Any:
    """The rows older than the `newest` last ones."""
    query = table.select(table.id).order_by(table.id.desc()).offset(newest).limit(1)
    return table.id <= (query.where(*conditions) if conditions else query)


def _old_jobs() -> list[Any]:
    queries = []
    for state in (JobState.DONE, JobState.FAILED):
        old = (JobRow.state == state) & _beyond(JobRow, KEPT_JOBS, JobRow.state == state)
        owned = TurnRow.job.in_(JobRow.select(JobRow.id).where(old))
        queries += [TurnRow.update(digest="", job=None).where(owned), JobRow.delete().where(old)]
    return queries


def _old_runs(now: float) -> list[Any]:
    return [
        HoldRow.delete().where(HoldRow.until < now - _DAY),
        RunRow.delete().where(_beyond(RunRow, KEPT_RUNS), RunRow.started < now - 2 * _DAY),
        RunRow.update(prompt="", answer="", dropped="").where(
            _beyond(RunRow, _KEPT_PROMPTS), RunRow.prompt != ""
        ),
    ]


def _old_versions() -> list[Any]:
    """What people wrote, and the versions that undo a `resolve`, are not pushed out by routine ones.

    Nor is the version that a note file still has, or one of the files that were there before us.
    """
    routine, found = (
        RevisionRow.cause.in_(["turn", "model", "session start"]),
        RevisionRow.cause.startswith("found"),
    )
    first_found = RevisionRow.select(RevisionRow.id).where(found).order_by(RevisionRow.id).limit(_FIRST_FOUND)
    needed = RevisionRow.id.in_(_bases_of_files()) | RevisionRow.id.in_(first_found)
    groups = (routine, found, ~routine & ~found)
    return [
        RevisionRow.delete().where(group, _beyond(RevisionRow, KEPT_VERSIONS, group), ~needed)
        for group in groups
    ]


def _bases_of_files() -> Any:
    """Many versions can have one revision, and an edit is compared with the newest of them alone."""
    named = RevisionRow.revision.in_(NoteFileRow.select(fn.lower(NoteFileRow.revision)))
    return RevisionRow.select(fn.max(RevisionRow.id)).where(named).group_by(RevisionRow.revision)


def _drop_note_files(store: Store, before: float) -> None:
    """Those of removed worktrees and branches. A file that was lately there may return with a checkout."""
    recent = RevisionRow.select(RevisionRow.revision).where(RevisionRow.at >= before)
    idle = NoteFileRow.select(NoteFileRow.path).where(fn.lower(NoteFileRow.revision).not_in(recent))
    for (path,) in store.db.execute(idle).fetchall():
        if not files.written(path):
            store.db.execute(NoteFileRow.delete().where(NoteFileRow.path == path))


def _old_records(now: float) -> list[Any]:
    return [
        *(
            FlagRow.delete().where(FlagRow.name.startswith(name), FlagRow.at < now - age)
            for name, age in _FLAG_AGES.items()
        ),
        BodyRow.delete().where(
            BodyRow.key.in_(TopicRow.select(TopicRow.id).where(TopicRow.received < now - 14 * _DAY))
        ),
        NoticeRow.delete().where(_beyond(NoticeRow, KEPT_FILES)),
        AuditRow.delete().where(_beyond(AuditRow, KEPT_AUDITS)),
        BriefRow.delete().where(_beyond(BriefRow, _KEPT_BRIEFS)),
    ]


def _end_sessions(store: Store, before: float) -> None:
    """An old session keeps only how far it was read."""
    old = SessionRow.select(SessionRow.id).where(SessionRow.active < before, SessionRow.active != PAST)
    store.db.execute(
        TurnRow.update(digest="", job=None).where(TurnRow.digest != "", TurnRow.session.in_(old))
    )
    store.db.execute(AccountRow.delete().where(AccountRow.session.in_(old)))


def _drop_files(state: Path, now: float) -> None:
    for path in (*sorted(state.glob("records/*"), key=files.written)[:-KEPT_FILES], *_old_files(state, now)):
        path.unlink(missing_ok=True)
    for folder in state.glob("snapshots/*"):
        if files.written(folder) < now - _DAY:
            with contextlib.suppress(OSError):  # It is not empty.
                folder.rmdir()


def _old_files(state: Path, now: float) -> Iterator[Path]:
    for pattern, age in _FILE_AGES.items():
        yield from (path for path in state.glob(pattern) if 0 < files.written(path) < now - age)
