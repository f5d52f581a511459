"""The job table, which is the truth about the queue."""

import time
from collections.abc import Collection
from typing import Any

from peewee import JOIN, fn

from handover.model.job import IMPORT, UNFINISHED, WAITING, Job, JobState
from handover.store import queries
from handover.store.inbox import JobFields
from handover.store.queries import LARGEST_ID, Queries
from handover.store.rows import Backlog, Session
from handover.store.tables import JobTable, TurnTable


class Jobs(Queries):
    def _where(self, *conditions: Any) -> list[Job]:
        return self._all(_from_row, JobTable.whole_rows().where(*conditions).order_by(JobTable.id))

    def get(self, id: int) -> Job | None:
        if not 0 < id < LARGEST_ID:
            return None
        return self._first(_from_row, JobTable.whole_rows().where(JobTable.id == id))

    def newest(self, limit: int) -> list[Job]:
        return self._all(_from_row, JobTable.whole_rows().order_by(JobTable.id.desc()).limit(limit))

    def in_state(self, *states: JobState) -> list[Job]:
        return self._where(JobTable.state.in_(states))

    def counts(self) -> dict[str, int]:
        query = JobTable.select(JobTable.state, fn.count(JobTable.id)).group_by(JobTable.state)
        found = dict(self.db.execute(query))
        return {state.value: found.get(state, 0) for state in JobState}

    def unread(self) -> list[Job]:
        return self._where(JobTable.state.in_(WAITING), ~JobTable.read, JobTable.event != IMPORT)

    def imports(self, limit: int | None = None) -> list[Job]:
        query = JobTable.whole_rows().where(JobTable.state.in_(WAITING), JobTable.event == IMPORT)
        return self._all(_from_row, query.order_by(JobTable.id).limit(limit))

    def drop_failed(self, session: str, event: str) -> None:
        self.db.execute_sql(
            "delete from job where session = ? and event = ? and state = ?", (session, event, JobState.FAILED)
        )

    def beyond(self, session: str, offset: int) -> list[Job]:
        """A session's jobs that point past an offset in its transcript."""
        return self._where(JobTable.session == session, JobTable.size > offset)

    def interrupted(self, session: str) -> float:
        """When the user last interrupted a session."""
        jobs = self._where(JobTable.session == session, JobTable.event == "Interrupt")
        return jobs[-1].created if jobs else 0.0

    def of_run(self, run: int) -> list[Job]:
        return self._where(JobTable.run == run, JobTable.state == JobState.RUNNING)

    def last_troubled(self) -> Job | None:
        troubled = JobTable.state.in_([JobState.FAILED, JobState.RETRYING]) & (JobTable.error != "")
        return self._first(_from_row, JobTable.whole_rows().where(troubled).order_by(JobTable.id.desc()))

    def backlog(self) -> list[Backlog]:
        """The jobs that wait for the model, oldest first."""
        unsent = fn.sum(fn.length(TurnTable.digest.cast("blob"))).alias("unsent")
        query = (
            JobTable.select(JobTable, TurnTable.topic, unsent)
            .join(TurnTable, JOIN.LEFT_OUTER, on=TurnTable.job == JobTable.id)
            .where(JobTable.state.in_(WAITING), JobTable.read)
        )
        return self._all(_backlog, query.group_by(JobTable.id, TurnTable.topic).order_by(JobTable.id))

    def insert(self, fields: JobFields) -> None:
        """Store a hook's job. Its key makes a repeat harmless."""
        self.db.execute(JobTable.insert(**fields).on_conflict_ignore())

    def add(self, session: Session, event: str) -> None:
        """A job that no hook delivered, for what a command or a session start has read."""
        queries.insert(
            self.db,
            JobTable,
            {
                "key": f"{session.id}:{event}:{time.time_ns()}",
                "agent": session.agent,
                "session": session.id,
                "event": event,
                "transcript": session.transcript,
                "size": 0,
                "root": session.root,
                "branch": session.branch,
                "commit": session.commit,
                "window": 0,
                "created": time.time(),
            },
            "insert or ignore",
        )

    def change(self, id: int, **fields: Any) -> None:
        queries.update(self.db, JobTable, id, fields)

    def make_all_urgent(self) -> None:
        """Make all waiting work due now. Usage limits still hold."""
        self.db.execute(JobTable.update(urgent=True, not_before=0).where(JobTable.state.in_(UNFINISHED)))

    def make_session_urgent(self, session: str) -> None:
        self.db.execute(
            JobTable.update(urgent=True).where(JobTable.session == session, JobTable.state.in_(WAITING))
        )

    def start(self, ids: Collection[int], run: int) -> None:
        """The attempt is counted before the call, so that a call that keeps killing the worker ends as failed."""
        running = JobTable.update(state=JobState.RUNNING, attempts=JobTable.attempts + 1, run=run)
        self.db.execute(running.where(JobTable.id.in_(list(ids))))

    def finish_empty(self) -> None:
        """Finish the jobs that were read and have no turn left to tell the model of."""
        owners = TurnTable.select(TurnTable.job).where(TurnTable.job.is_null(False))
        empty = JobTable.state.in_(WAITING) & JobTable.read & JobTable.id.not_in(owners)
        self.db.execute(JobTable.update(state=JobState.DONE).where(empty))


def _from_row(state: str, **columns: Any) -> Job:
    return Job(state=JobState(state), **columns)


def _backlog(topic: str | None, unsent: int | None, **job: Any) -> Backlog:
    return Backlog(_from_row(**job), topic or "", unsent or 0)
