"""What a hook leaves in a project's state, and how the worker is woken.

The per-turn hook imports this: standard library only, and lazily all that a prompt can do without.
"""

import os
import time

from handover.host import journal, quick_json
from handover.host.folders import DATABASE, SPOOL, Worktree
from handover.host.quick_sqlite import Error, OperationalError, connect
from handover.store.flags import WAKE_AT, Flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection


SCHEMA_VERSION = 4
QUEUE = "handover"
_LONGEST_NAME = 80
# A Huey message as `tasks.queue.JsonSerializer` writes it; a test holds the two together.
_READ_TASK = b'{"id": "%d", "name": "handover.tasks.queue.read", "args": [%d], "kwargs": {}}'

JobFields = dict[str, str | int | float]

RUN_VARIABLE = "HANDOVER_RUN"
# Each client that `run` has started has such a flag, in which its hooks list its sessions.
_RUN = "run "


def switched_on(name: str) -> bool:
    """Read a switch from the environment, under our prefix or pbhandover's."""
    value = os.environ.get("HANDOVER_" + name) or os.environ.get("PBHANDOVER_" + name) or "0"
    return value.lower() not in ("0", "false", "no", "off")


def file_name(session: str) -> str:
    """A session id is the client's word, so it must not be able to name a path."""
    return "".join(char if char.isalnum() or char in "-_" else "_" for char in session[:_LONGEST_NAME])


def job_for(
    worktree: Worktree, agent: str, session: str, event: str, transcript: str, window: int = 0
) -> JobFields:
    size = changed = 0
    if os.path.isfile(transcript):
        status = os.stat(transcript)
        size, changed = status.st_size, status.st_mtime_ns
    return {
        # Deliveries that find the transcript as it was merge into one job.
        "key": f"{session}:{event}:{size}:{changed}",
        "agent": agent,
        "session": session,
        "event": event,
        "transcript": transcript and os.path.abspath(transcript),
        "size": size,
        "root": worktree.root,
        "branch": worktree.branch(),
        "commit": worktree.loose_commit(),
        "window": window,
        "created": time.time(),
    }


class Inbox:
    """A connection to a project's database that is made when it is first needed, and that may fail.

    Closing it copies the database's log into the file, with two more syncs. A hook that is about to end
    leaves that to the worker.
    """

    def __init__(self, worktree: Worktree, patience: float = 0.5) -> None:
        self.worktree, self._patience = worktree, patience
        self._database: Connection | None = None
        self._flags: Flags | None = None
        self._fault = ""

    def __enter__(self) -> "Inbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
        self._database = self._flags = None

    def database(self) -> "Connection":
        if self._database is None:
            path = self.worktree.file(DATABASE)
            if not os.path.isfile(path):
                raise OperationalError("there is no database")
            self._database = connect(path, timeout=self._patience, isolation_level=None)
            self._database.execute("pragma synchronous = normal")
            self._database.execute("pragma secure_delete = 1")
        if self._database.execute("pragma user_version").fetchone()[0] != SCHEMA_VERSION:
            raise OperationalError("the database is from another release")
        return self._database

    @property
    def flags(self) -> Flags:
        if self._flags is None:
            try:
                self._flags = Flags(self.database())
            except Error:
                self._flags = Flags(None)
        return self._flags

    def submit(self, job: JobFields) -> None:
        """Store a job and its Huey task durably. If the database will not take them, spool the job."""
        if not self._fault:
            try:
                _insert(self.database(), job)
                return
            except Error as error:
                self._give_up(error)
        self._spool(f"{time.time_ns()}-{os.getpid()}.json", job)
        from handover.host import log

        log.trace(self.worktree.state, "spooled", f"{job['event']}: {self._fault}")

    def note_account(self, agent: str, session: str, model: str, process: dict[str, str]) -> None:
        """Keep what tells this session's account: the worker may have been started by another's hook."""
        from handover.host.accounts import MODEL, PLAIN, as_text, of_this_process
        from handover.store import accounts

        seen = of_this_process(agent, session, process)
        if model and model.isprintable():
            seen[MODEL] = PLAIN + model
        spooled = f"{file_name(session)}.account"
        # What still waits in the spool would replace these later values.
        if not (self._fault or os.path.exists(self.worktree.file(SPOOL, spooled))):
            try:
                accounts.update(self.database(), session, seen)
                return
            except Error as error:
                self._give_up(error)
        try:
            self._spool(spooled, {"session": session, "account": as_text(seen)})
        except OSError:  # A full or read-only disk must not cost the session its brief.
            return

    def _give_up(self, error: Error) -> None:
        """Each further step would wait for the lock again."""
        self.close()
        self._flags, self._fault = Flags(None), str(error)

    def _spool(self, name: str, fields: JobFields) -> None:
        from handover.host import system

        path = os.path.join(subfolder(self.worktree, SPOOL), name)
        system.write_durably(path, quick_json.dump(fields).encode())

    def wake_if_due(self) -> None:
        """Wake the worker if it was killed, or left work for a time that has now come."""
        due = self.flags.get(WAKE_AT) or ""
        if due.isdigit() and int(due) <= time.time():
            wake(self.worktree)


def submit(worktree: Worktree, job: JobFields) -> None:
    with Inbox(worktree) as inbox:
        inbox.submit(job)


def register(worktree: Worktree, job: JobFields) -> None:
    """Put the session on the list of those that may be read. That list outlives the database."""
    if journal.last(worktree.state, journal.SESSION, session=str(job["session"])) is None:
        fields = {key: job[key] for key in ("session", "agent", "transcript", "root", "branch")}
        # A start has no turn to lose, and each later hook of the session comes here again.
        sync = job.get("event") != "SessionStart"
        try:
            journal.append(worktree.state, journal.entry(journal.SESSION, **fields), sync=sync)
        except OSError:  # A full or read-only disk must not cost the session its brief.
            return


def subfolder(worktree: Worktree, name: str) -> str:
    """Make a folder in the state. Never its parents: a deleted project must not come back."""
    path = worktree.file(name)
    try:  # noqa: SIM105  (contextlib is too slow to import here)
        os.mkdir(path, 0o700)
    except FileExistsError:
        pass
    return path


def wake(worktree: Worktree) -> None:
    """Start the worker, unless one runs or HANDOVER_NO_WORKER forbids it."""
    if not switched_on("NO_WORKER"):
        from handover.host import worker_process

        worker_process.start_worker(worktree)


def begin_run(worktree: Worktree, run: str) -> None:
    with Inbox(worktree, patience=10) as inbox:
        inbox.flags.put(_RUN + run)


def end_run(worktree: Worktree, run: str) -> None:
    with Inbox(worktree) as inbox:
        inbox.flags.drop(_RUN + run)


def report_to_run(inbox: Inbox, agent: str, session: str) -> None:
    """Called by a session's first hook. Only the first session is the client's own for certain."""
    run = os.environ.get(RUN_VARIABLE, "")
    if not run.startswith(f"{agent}-"):
        return
    named = inbox.flags.get(_RUN + run)
    if named is None:
        return
    if not named:
        journal.amend_session(inbox.worktree.state, session, launched=True)
    inbox.flags.put(_RUN + run, f"{named}{session}\n")


def sessions_of_run(worktree: Worktree, run: str) -> list[str]:
    with Inbox(worktree) as inbox:
        return (inbox.flags.get(_RUN + run) or "").splitlines()


def _insert(database: "Connection", job: JobFields) -> None:
    columns = '", "'.join(job)
    placeholders = ", ".join("?" * len(job))
    database.execute("pragma synchronous = full")
    database.execute("begin immediate")
    sql = f'insert or ignore into job ("{columns}") values ({placeholders})'
    inserted = database.execute(sql, [*job.values()])
    if inserted.rowcount:
        id = inserted.lastrowid or 0
        database.execute("insert into task (queue, data) values (?, ?)", (QUEUE, _READ_TASK % (id, id)))
    database.execute("commit")
    database.execute("pragma synchronous = normal")
