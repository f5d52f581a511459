"""The job table, which is the truth about the queue."""

import time
from collections.abc import Collection
from typing import Any

from peewee import JOIN, fn

from handover.store.inbox import Fields
from handover.store.queries import LARGEST_ID, Queries
from handover.store.rows import IMPORT, UNFINISHED, WAITING, Backlog, Job, JobState, Session
from handover.store.tables import JobRow, TurnRow


def _backlog(*row: Any) -> Backlog:
    *job, subject, size = row
    return Backlog(Job(*job), subject or "", size or 0)


class Jobs(Queries):
    def _where(self, *conditions: Any) -> list[Job]:
        return self._all(Job, JobRow.whole_rows().where(*conditions).order_by(JobRow.id))

    def get(self, id: int) -> Job | None:
        return self._first(Job, JobRow.whole_rows().where(JobRow.id == id)) if 0 < id < LARGEST_ID else None

    def newest(self, limit: int) -> list[Job]:
        return self._all(Job, JobRow.whole_rows().order_by(JobRow.id.desc()).limit(limit))

    def in_state(self, *states: JobState) -> list[Job]:
        return self._where(JobRow.state.in_(states))

    def counts(self) -> dict[str, int]:
        found = dict(self.db.execute(JobRow.select(JobRow.state, fn.count(JobRow.id)).group_by(JobRow.state)))
        return {state.value: found.get(state, 0) for state in JobState}

    def unread(self) -> list[Job]:
        return self._where(JobRow.state.in_(WAITING), ~JobRow.read, JobRow.event != IMPORT)

    def imports(self, limit: int | None = None) -> list[Job]:
        query = JobRow.whole_rows().where(JobRow.state.in_(WAITING), JobRow.event == IMPORT)
        return self._all(Job, query.order_by(JobRow.id).limit(limit))

    def drop_failed(self, session: str, event: str) -> None:
        failed = (JobRow.session == session) & (JobRow.event == event) & (JobRow.state == JobState.FAILED)
        self.db.execute(JobRow.delete().where(failed))

    def beyond(self, session: str, offset: int) -> list[Job]:
        """A session's jobs that point past an offset in its transcript."""
        return self._where(JobRow.session == session, JobRow.size > offset)

    def interrupted(self, session: str) -> float:
        """When the user last interrupted a session."""
        jobs = self._where(JobRow.session == session, JobRow.event == "Interrupt")
        return jobs[-1].created if jobs else 0.0

    def of_run(self, run: int) -> list[Job]:
        return self._where(JobRow.run == run, JobRow.state == JobState.RUNNING)

    def last_troubled(self) -> Job | None:
        troubled = JobRow.state.in_([JobState.FAILED, JobState.RETRYING]) & (JobRow.error != "")
        return self._first(Job, JobRow.whole_rows().where(troubled).order_by(JobRow.id.desc()))

    def backlog(self) -> list[Backlog]:
        """The jobs that wait for the model, oldest first."""
        size = fn.sum(fn.length(TurnRow.digest.cast("blob")))
        query = (
            JobRow.select(JobRow, TurnRow.topic, size)
            .join(TurnRow, JOIN.LEFT_OUTER, on=TurnRow.job == JobRow.id)
            .where(JobRow.state.in_(WAITING), JobRow.read)
        )
        return self._all(_backlog, query.group_by(JobRow.id, TurnRow.topic).order_by(JobRow.id))

    def insert(self, fields: Fields) -> None:
        """Store a hook's job. Its key makes a repeat harmless."""
        self.db.execute(JobRow.insert(**fields).on_conflict_ignore())

    def add(self, session: Session, event: str) -> None:
        """A job that no hook delivered, for what a command or a session start has read."""
        pointers = {
            name: getattr(session, name) for name in ("agent", "transcript", "root", "branch", "commit")
        }
        identity = {"key": f"{session.id}:{event}:{time.time_ns()}", "session": session.id, "event": event}
        self.insert({**identity, **pointers, "size": 0, "window": 0, "created": time.time()})

    def change(self, id: int, **fields: Any) -> None:
        self.db.execute(JobRow.update(**fields).where(JobRow.id == id))

    def hurry(self) -> None:
        """Make all waiting work due now. Usage limits still hold."""
        self.db.execute(JobRow.update(urgent=True, not_before=0).where(JobRow.state.in_(UNFINISHED)))

    def hurry_session(self, session: str) -> None:
        self.db.execute(
            JobRow.update(urgent=True).where(JobRow.session == session, JobRow.state.in_(WAITING))
        )

    def start(self, ids: Collection[int], run: int) -> None:
        """The attempt is counted before the call, so that a call that keeps killing the consumer ends as failed."""
        running = JobRow.update(state=JobState.RUNNING, attempts=JobRow.attempts + 1, run=run)
        self.db.execute(running.where(JobRow.id.in_(list(ids))))

    def finish_empty(self) -> None:
        """Finish the jobs that were read and have no turn left to tell the model of."""
        owners = TurnRow.select(TurnRow.job).where(TurnRow.job.is_null(False))
        empty = JobRow.state.in_(WAITING) & JobRow.read & JobRow.id.not_in(owners)
        self.db.execute(JobRow.update(state=JobState.DONE).where(empty))
