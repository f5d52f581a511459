"""Why is the note not updating? Each finding comes with its remedy, and the safe ones can be applied."""

import json
import os
import shlex
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from handover import agents, config
from handover.agents.base import Agent
from handover.errors import HandoverError, NewerDatabaseError
from handover.install import hooks, ignore, launcher, rivals
from handover.install.hookfile import HookFile, command_of
from handover.pipeline import publish, sync
from handover.project import Project
from handover.service import handing, projects
from handover.store import database, inbox, jobs, registry, sessions
from handover.store.models import Job, JobState, Session
from handover.summarize import summarizer
from handover.tasks import control, schedule
from handover.text import ago, epoch, plural

FIX = "Run `handover doctor --fix`."
_ACKNOWLEDGED = "doctor-fix"
_RECENT = 86400
# A turn in progress has no hook yet, so a transcript counts only once it has been still this long.
_STILL = 120


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    level: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""
    fix: Callable[[], object] | None = None


def examine(project: Project) -> list[Finding]:
    found = [
        Finding("settings", "error", problem, "`handover config` shows the settings.")
        for problem in project.settings.problems
    ]
    if not project.agents:
        return [
            Finding("project", "error", f"handover is off in {project.root}.", "Run `handover on`."),
            *found,
        ]
    found.append(Finding("project", "ok", f"On in {project.root}."))
    found += [
        Finding("environment", "error", f"{prefix}HANDOVER_{name} is set.", "Unset it.")
        for prefix in ("", "PB")
        for name in ("DISABLE", "WORKER")
        if inbox.switched_on(name) and os.environ.get(f"{prefix}HANDOVER_{name}")
    ]
    for name in project.agents:
        found += _agent(project, agents.get(name))
    found += _state(project)
    found += _traces(project)
    for entry in rivals.installed(project):
        found.append(
            Finding(
                "other tools",
                "error",
                f"{entry.tool} is active too, through {entry.path}.",
                "Run `handover migrate`.",
            )
        )
    return found


def repair(findings: list[Finding]) -> list[Finding]:
    """Apply the safe remedies, and return the findings that they were for."""
    mended = [finding for finding in findings if finding.fix]
    for finding in mended:
        assert finding.fix
        finding.fix()
    return mended


def _agent(project: Project, agent: Agent) -> Iterator[Finding]:
    name, settings = agent.name, project.settings
    program = summarizer.program_of(name, settings)
    summarizes = settings.flag("summarizer.enabled") and name in {
        summarizer.name_for(other, settings) for other in project.agents
    }
    if program is None:
        yield Finding(
            name,
            "error",
            f"`{name}` was not found.",
            f"Install it, set HANDOVER_{name.upper()}_BIN, or run `handover off --{name}`.",
        )
    elif summarizes and not agent.logged_in(program):
        login = config.load("agents").get(name, {}).get("login", name)
        yield Finding(
            name, "error", f"{agent.title} is logged out, so no model improves the note.", f"Run `{login}`."
        )
    try:
        yield from _hooks(project, agent, program)
    except HandoverError as error:
        yield Finding(f"{name} hooks", "error", str(error), "Then run `handover doctor --fix`.")
    stamps = {event: inbox.stamped(project.place, f"{name}-{event}") for event in projects.events_for(agent)}
    fired = ", ".join(f"{event} {ago(when) if when else 'never'}" for event, when in stamps.items())
    yield Finding(f"{name} hooks", "ok", f"Last fired: {fired}.")


def _hooks(project: Project, agent: Agent, program: str | None) -> Iterator[Finding]:
    check, file = f"{agent.name} hooks", HookFile(agent.hook_file())
    needed = projects.events_for(agent, "monitor" in project.place.marks())

    def reinstall() -> None:
        hooks.install(project, [agent], lambda _: needed)
        hooks.trust(project, [agent])

    ours = {
        event: handler for (event, _, _), handler in file.handlers() if launcher.is_ours(command_of(handler))
    }
    others = [
        handler
        for event, handler in ours.items()
        if command_of(handler) != command_of(agent.handler(launcher.argv(agent.name), event))
    ]
    if file.data.get("disableAllHooks"):
        yield Finding(check, "error", f"{file.path} sets disableAllHooks.", "Remove that setting.")
    if missing := [event for event in needed if event not in ours]:
        yield Finding(check, "error", f"Missing from {file.path}: {', '.join(missing)}.", FIX, reinstall)
    elif others:
        python = (
            others[0]["command"]
            if "args" in others[0]
            else shlex.split(others[0]["command"], posix=os.name != "nt")[0].strip('"')
        )
        if os.path.exists(python):
            yield Finding(check, "warning", f"The hooks run another installation, {python}.", FIX, reinstall)
        else:
            yield Finding(check, "error", f"The hooks point nowhere: {python} is gone.", FIX, reinstall)
    elif not launcher.is_current():
        state = "is out of date" if launcher.path().exists() else "is gone, so the hooks do nothing"
        yield Finding(check, "error", f"The launcher {launcher.path()} {state}.", FIX, reinstall)
    elif program and (skipped := agent.untrusted(program, project.root, hooks.exactly_ours(agent))):
        yield Finding(
            check,
            "error",
            f"{agent.title} skips these hooks: {', '.join(skipped)}.",
            "Run `handover trust`.",
            reinstall,
        )
    else:
        yield Finding(check, "ok", f"Installed and trusted in {file.path}.")


def _state(project: Project) -> Iterator[Finding]:
    def rebuild() -> None:
        database.set_aside(project, "doctor found it damaged")
        sync.catch_up(project, "rebuild")
        inbox.stamp(project.place, _ACKNOWLEDGED)

    try:
        damage = (
            database.integrity(project.database) if project.writable and project.database.exists() else ""
        )
        if not damage:
            database.connect(project, repair=False)
    except NewerDatabaseError as error:
        yield Finding("database", "error", str(error), "Turns are kept in the spool until then.")
        return
    except database.ERRORS as error:
        damage = str(error)
    if damage:
        yield Finding(
            "database",
            "error",
            f"The database {project.database} is corrupt: {damage}.",
            FIX,
            rebuild if project.writable else None,
        )
        return
    yield Finding("database", "ok", f"{project.database} is sound.")
    if not project.writable:
        yield Finding(
            "database",
            "warning",
            f"{project.state} is read-only here.",
            "Outside a sandbox, check its permissions.",
        )
    yield from _queue(project)
    yield from _sessions(project)
    publish.publish(project, "doctor")
    yield from (
        Finding("note", "error", problem, "Then run `handover save`.")
        for problem in handing.problems(project)
    )
    if not publish.shared_files(project) and publish.is_tracked(project):
        detail = f"git tracks {project.note_name}, so it is read but not rewritten."
        yield Finding(
            "note", "warning", detail, "Run `handover on --track-handover`, or use `handover show`."
        )
    if project.writable and ignore.is_missing(project):
        yield Finding(
            "note", "warning", f"git does not ignore {project.note_name}.", FIX, lambda: ignore.apply(project)
        )


def _queue(project: Project) -> Iterator[Finding]:
    failed = jobs.where(Job.state == JobState.FAILED)
    if failed:
        yield Finding(
            "queue",
            "error",
            f"{plural(len(failed), 'job')} failed. The last: {failed[-1].error}",
            "Then run `handover retry --all`.",
        )
    due, call = schedule.next_work(project), schedule.next_call(project, time.time())
    if due is not None and due <= time.time() and not control.consumer_pid(project):
        yield Finding(
            "queue",
            "warning",
            "Work is due and no consumer runs.",
            "Run `handover flush`.",
            lambda: inbox.start_consumer(project.place),
        )
    elif call and call.reason != "quiet":
        yield Finding(
            "queue",
            "warning",
            f"The model pass waits ({call.reason}); facts are still noted.",
            "`handover status` says until when.",
        )
    elif not failed:
        yield Finding("queue", "ok", "No job has failed.")


def _sessions(project: Project) -> Iterator[Finding]:
    now, enabled = time.time(), (project.state / "enabled").stat().st_mtime
    registered = set(registry.names(project))
    recent = [
        found
        for found in islice(sessions.find(project), 20)
        if found.agent.name in project.agents and found.changed > max(enabled, now - _RECENT)
    ]
    if unknown := [found for found in recent if inbox.file_name(found.id) not in registered]:
        detail = f"No hook reported {plural(len(unknown), 'session')}, the latest {unknown[0].id} of {unknown[0].agent.title}."
        remedy = f"Restart the agent, which may not have the hooks yet. `handover on --session {unknown[0].id}` reads it."
        yield Finding("sessions", "error", detail, remedy)
    for session in (
        Session.select().where(Session.active > now - 7 * _RECENT).order_by(Session.active.desc()).limit(20)
    ):
        seen, cursor = registry.signature(session.transcript), json.loads(session.cursor)
        if (
            seen not in ("", session.seen)
            and session.agent in project.agents
            and now - Path(session.transcript).stat().st_mtime > _STILL
        ):
            detail = f"Session {session.id} has turns that no hook reported."
            yield Finding("sessions", "warning", detail, FIX, lambda: sync.catch_up(project, "doctor"))
        odd = cursor.get("unknown", 0) + cursor.get("skipped", 0)
        if odd >= 3 and odd * 5 > cursor.get("records", 0):
            detail = f"{plural(odd, 'line')} of session {session.id} could not be read: its format may have changed."
            yield Finding("format", "warning", detail, "Upgrade handover.")


def _traces(project: Project) -> Iterator[Finding]:
    """What the hooks and the consumer could only write down."""
    path = project.state / inbox.HOOK_LOG
    since = max(time.time() - _RECENT, inbox.stamped(project.place, _ACKNOWLEDGED))
    lines = (
        [line.split(" ", 2) for line in path.read_text("utf-8", "replace").splitlines()]
        if path.exists()
        else []
    )
    recent = {line[1]: line[2] for line in lines if len(line) == 3 and epoch(line[0]) > since}

    def acknowledge() -> None:
        inbox.stamp(project.place, _ACKNOWLEDGED)

    remedy = "`handover logs` has more; `handover doctor --fix` marks it as seen."
    if "error" in recent:
        yield Finding("hook log", "error", f"A hook failed: {recent['error']}", remedy, acknowledge)
    if "rebuilt" in recent:
        detail = f"The database was corrupt ({recent['rebuilt']}), so it was set aside and rebuilt. Check the note."
        yield Finding("database", "error", detail, remedy, acknowledge)
    elif "spooled" in recent:
        yield Finding(
            "hook log",
            "warning",
            f"A hook could not use the database, and spooled its job: {recent['spooled']}",
            remedy,
            acknowledge,
        )
