"""Checks of what a project stores: the database, the queue, the sessions, the note, the log and the vectors."""

import os
import time
from collections.abc import Iterator
from itertools import islice

from handover.commands import access, logs, meaning
from handover.commands.doctor.finding import ACKNOWLEDGED, FIX, RECENT, Finding, Repair
from handover.errors import HandoverError, NewerDatabaseError
from handover.host import folders, git_command, log, worker_process
from handover.ingest import note_file, note_location
from handover.install import ignore
from handover.meaning import DOWNLOAD, model_folder, unsound_files
from handover.model.job import JobState
from handover.project import Project, sessions
from handover.store import database, inbox, journal, unread
from handover.store.rows import Session
from handover.store.store import Store
from handover.tasks import schedule, when_to_call_model, worker
from handover.text import epoch, plural

# A turn in progress has no hook yet, so a transcript counts only once it has been still this long.
_STILL = 120

_REMEDY = "`handover logs` has more; `handover doctor --fix` marks it as seen."


def examine(project: Project) -> list[Finding]:
    try:
        if project.writable and project.database.exists():
            if damage := database.integrity(project.database):
                return [_corrupt(project, damage)]
        store = Store.open(project, repair=False)
    except NewerDatabaseError as error:
        return [Finding("database", "error", str(error), "Until then, turns wait in files beside it.")]
    except database.ERRORS as error:
        return [_corrupt(project, str(error))]
    with store:
        return [
            *_sound(project),
            *_git(project),
            *_queue(store),
            *_unreported(project),
            *_sessions(store),
            *_note(store),
        ]


def examine_log(project: Project) -> Iterator[Finding]:
    def acknowledge() -> None:
        with inbox.Inbox(project.worktree) as opened:
            opened.flags.put(ACKNOWLEDGED)

    recent = _recent(project)
    if "error" in recent:
        yield Finding("hook log", "error", f"A hook failed: {recent['error']}", _REMEDY, acknowledge)
    if "rebuilt" in recent:
        yield Finding("database", "error", recent["rebuilt"], _REMEDY, acknowledge)
    elif "spooled" in recent:
        detail = f"A hook could not use the database, and left its job in a file: {recent['spooled']}"
        yield Finding("hook log", "warning", detail, _REMEDY, acknowledge)


def examine_vectors(project: Project) -> Iterator[Finding]:
    if not project.settings.search.meaning:
        yield Finding(
            "meaning", "ok", "Search is by words only. `handover on --meaning` adds search by meaning."
        )
        return
    try:
        with Store.open(project, repair=False) as store:
            state = meaning.status(store)
    except (HandoverError, OSError, *database.ERRORS):
        return  # The check of the database reports that.
    if state.fault:
        yield Finding("meaning", "warning", state.fault, "Or run `handover on --no-meaning`.")
    elif unsound_files(model_folder()):
        yield Finding("meaning", "warning", f"The model in {model_folder()} is damaged.", DOWNLOAD)
    elif state.waiting:
        yield Finding(
            "meaning", "ok", f"Search by meaning is on, with {plural(state.waiting, 'line')} still to read."
        )
    else:
        yield Finding("meaning", "ok", "Search by meaning is on.")


def _corrupt(project: Project, damage: str) -> Finding:
    def rebuild() -> Repair:
        database.move_aside(project)
        with access.caught_up(project, "rebuild") as store:
            store.flags.put(ACKNOWLEDGED)
            return Repair(store.flags.get(database.REBUILT) or "")

    detail = f"The database {project.database} is corrupt: {damage}."
    fix = rebuild if project.writable else None
    return Finding("database", "error", detail, FIX, fix)


def _sound(project: Project) -> Iterator[Finding]:
    yield Finding("database", "ok", f"{project.database} is sound.")
    if folders.owner_of(project.worktree.state).get("home") == folders.EVERY_HOME:
        detail = "An earlier release left the state in the git folder, where every copy of the repository has it too."
        yield Finding("database", "warning", detail, "Run `handover on` to move it to your home folder.")
    if not project.writable:
        yield Finding(
            "database",
            "warning",
            f"{project.state} is read-only here.",
            "Outside a sandbox, check its permissions.",
        )


def _git(project: Project) -> Iterator[Finding]:
    if project.worktree.git and (reason := git_command.refusal(project.root)):
        remedy = "Until it does, the note lacks what git knows, and one that may be tracked is not rewritten."
        yield Finding("git", "error", f"git does not answer here: {project.cleaner(reason, 400)}", remedy)


def _queue(store: Store) -> Iterator[Finding]:
    project, failed = store.project, store.jobs.in_state(JobState.FAILED)
    if failed:
        detail = f"{plural(len(failed), 'job')} failed. The last: {failed[-1].error}"
        yield Finding("queue", "error", detail, "Then run `handover retry --all`.")
    call = when_to_call_model.next_call(store, time.time())
    if schedule.is_due(store) and not worker.pid(project):
        detail = "Work is due and no worker runs."
        yield Finding(
            "queue",
            "warning",
            detail,
            "Run `handover flush`.",
            lambda: worker_process.start_worker(project.worktree),
        )
    elif call and call.reason is not when_to_call_model.Delay.QUIET:
        detail = f"The call of the model waits ({call.reason}); facts are still noted."
        yield Finding("queue", "warning", detail, "`handover status` says until when.")
    elif not failed:
        yield Finding("queue", "ok", "No job has failed.")


def _unreported(project: Project) -> Iterator[Finding]:
    since = max(project.last_switch["at"], time.time() - RECENT)
    recent = [found for found in islice(sessions.find(project), 20) if found.changed > since]
    registered = journal.session_ids(project)
    unknown = [s for s in recent if s.agent.name in project.agents and s.id not in registered]
    if unknown:
        latest = unknown[0]
        detail = f"No hook reported {plural(len(unknown), 'session')}, the latest {latest.id} of {latest.agent.title}."
        remedy = f"Restart the agent, which may not have the hooks yet. `handover on --session {latest.id}` reads it."
        yield Finding("sessions", "error", detail, remedy)


def _sessions(store: Store) -> Iterator[Finding]:
    project = store.project
    for session in store.sessions.recent(time.time() - 7 * RECENT, 20):
        if session.agent in project.agents and _has_unread_turns(session):
            detail = f"Session {session.id} has turns that no hook reported."
            yield Finding(
                "sessions", "warning", detail, FIX, lambda: access.caught_up(project, "doctor").close()
            )
        odd = session.cursor.unknown + session.cursor.skipped
        if odd >= 3 and odd * 5 > session.cursor.records:
            detail = f"{plural(odd, 'line')} of session {session.id} could not be read: its format may have changed."
            yield Finding("format", "warning", detail, "Upgrade handover.")


def _has_unread_turns(session: Session) -> bool:
    moved = unread.signature(session.transcript) not in ("", session.seen)
    return moved and time.time() - os.path.getmtime(session.transcript) > _STILL


def _note(store: Store) -> Iterator[Finding]:
    project = store.project
    note_file.publish(store, "doctor")
    for problem in access.problems(store):
        yield Finding("note", "error", problem, "Then run `handover save`.")
    if obstacle := note_location.obstacle(store):
        yield Finding("note", "warning", obstacle.cause, obstacle.remedy)
    if project.writable and ignore.is_missing(project):
        yield Finding(
            "note",
            "warning",
            f"git does not ignore {project.note_name}.",
            FIX,
            lambda: ignore.exclude(project),
        )


def _recent(project: Project) -> dict[str, str]:
    """For each action that was traced, its latest detail that nobody has seen."""
    # The worker's records may have pushed a trace into a rotated file.
    paths = [project.state / name for name in reversed((log.NAME, *log.ROTATED))]
    traces = [record for path in paths for record in logs.read(path)[0] if record.event.startswith(log.TRACE)]
    if not traces:
        return {}
    with inbox.Inbox(project.worktree) as opened:
        since = max(time.time() - RECENT, opened.flags.time_of(ACKNOWLEDGED))
    unseen = [record for record in traces if epoch(record.timestamp) > since]
    return {record.event.removeprefix(log.TRACE): str(record.fields.get("detail")) for record in unseen}
