"""Switching a project on and off, and taking everything away again."""

import contextlib
import json
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from handover import agents, settings
from handover.agents.base import Agent
from handover.errors import HandoverError
from handover.host import files, git, places
from handover.install import commands, hooks, ignore, launcher
from handover.note import template
from handover.pipeline import publish, sync
from handover.project import Project
from handover.store import database, inbox
from handover.tasks import control

_NO_ROUTER = "no-router"


@dataclass(frozen=True, slots=True)
class Options:
    """What `on` was asked for. None leaves a choice as it was."""

    model: bool | None = None
    per_branch: bool | None = None
    track_handover: bool | None = None
    enforce: bool | None = None
    monitor: bool | None = None
    template: str | None = None
    force_template: bool = False
    track_hooks: bool = False


def _list_file() -> Path:
    return Path(places.data_folder(), "projects.json")


def _listed() -> list[str]:
    roots = json.loads(_list_file().read_bytes()) if _list_file().exists() else []
    return [root for root in roots if Path(root).is_dir()]


def known() -> list[Project]:
    """Every project that was switched on and is still there."""
    found = {project.state: project for root in _listed() if (project := Project.at(root)).known}
    return list(found.values())


def _enlist(project: Project) -> None:
    with files.locked(_list_file().with_suffix(".lock")):
        # Every worktree is listed, because the one in which `on` ran may be removed first.
        roots = {*_listed(), *git.worktree_roots(project.place)}
        files.write_atomic(_list_file(), json.dumps(sorted(roots), indent=1), 0o600)


def want_router(wanted: bool | None = None) -> bool:
    """Whether `on` installs the router. The user's `router uninstall` or `--no-router` is remembered."""
    mark = Path(places.data_folder(), _NO_ROUTER)
    if wanted is not None:
        mark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark.unlink(missing_ok=True) if wanted else mark.touch()
    return not mark.exists()


def events_for(agent: Agent, monitor: bool = False) -> list[str]:
    return [
        *agent.hook_events,
        *([hooks.ROUTER] if want_router() else []),
        *([hooks.MONITOR] if monitor else []),
    ]


def choose_agents(project: Project, names: list[str]) -> list[Agent]:
    chosen = [agents.get(name) for name in names] or hooks.present(project)
    if not chosen:
        flags = " or ".join(f"--{name}" for name in agents.NAMES)
        raise HandoverError(f"No agent was found on PATH. Install one, or name it with {flags}.")
    return chosen


def enable(project: Project, chosen: list[Agent], options: Options) -> list[str]:
    if options.template is not None:
        settings.checked("note.template", options.template, "local", "--template")
    project = _into_git(project)
    before = project.place.marks()
    if options.enforce and not (
        options.per_branch or options.track_handover or publish.shared_files(project)
    ):
        raise HandoverError("--enforce guards a tracked note. Add --per-branch or --track-handover.")
    if project.known:
        database.connect(project)  # A database from a newer release stops everything here.
    switches = {"enforce": options.enforce, "monitor": options.monitor}
    marks = {*before, *(agent.name for agent in chosen), *(name for name, on in switches.items() if on)}
    marks -= {name for name, on in switches.items() if on is False}
    changes = hooks.install(project, chosen, lambda agent: events_for(agent, "monitor" in marks))
    changes += hooks.install_in_project(project, chosen) if options.track_hooks else []
    project.set_marks(sorted(marks))
    _enlist(project)
    changes += [
        f"Switched {'on' if name in marks else 'off'}: {name}"
        for name in switches
        if (name in marks) != (name in before)
    ]
    changes += _store_options(project, options)
    project = Project(project.place)
    if ignore.apply(project):
        what = "Let git see" if project.settings.flag("share.handover") else "Had git ignore"
        changes.append(f"{what} {project.note_name}: {Path(project.place.common, 'info', 'exclude')}")
    if options.force_template:
        changes += [f"Wrote {path}" for path in template.sync(project, force=True)]
    control.refresh(project, "on")
    return changes


def _into_git(project: Project) -> Project:
    """Move the state of a folder that was enabled before `git init` into the repository."""
    inside = Path(project.place.common, "handover")
    if project.place.git and project.state != inside and not control.consumer_pid(project):
        shutil.move(project.state, inside)
        return Project.at(project.root)
    return project


def _store_options(project: Project, options: Options) -> list[str]:
    wanted: dict[str, settings.Value | None] = {
        "summarizer.enabled": options.model,
        "share.per_branch": options.per_branch,
        "share.handover": options.track_handover,
        "note.template": options.template,
    }
    changes = []
    for key, value in wanted.items():
        if value is not None and (project.settings.values[key], project.settings.sources[key][0]) != (
            value,
            "local",
        ):
            settings.store(project.place, "local", key, value)
            changes.append(f"Set {key} to {json.dumps(value)} for this project")
    return changes


def disable(project: Project, names: list[str]) -> list[str]:
    """Switch agents off, and return those that were on."""
    stopped = [name for name in project.agents if name in (names or agents.NAMES)]
    if stopped:
        project.set_marks([mark for mark in project.place.marks() if mark not in stopped])
    return stopped


def record_everywhere(project: Project, event: str, wanted: bool) -> list[str]:
    """Switch the record before compaction, or at session end, on or off for projects that are not enabled."""
    mark = Path(places.data_folder(), f"record-{event.lower()}")
    if wanted:
        chosen = hooks.present(project) or agents.every()[:1]
        changes = hooks.install(project, chosen, lambda _: [event])
        mark.touch()
        return changes + hooks.trust(project, chosen)
    mark.unlink(missing_ok=True)
    if any(other.agents for other in known()):  # Enabled projects still need the hook.
        return []
    files_of = [(agent, agent.hook_file()) for agent in agents.every() if agent.hook_file().exists()]
    return [
        change for agent, path in files_of for change in hooks.remove(agent, path, launcher.is_ours, (event,))
    ]


def adopt(project: Project, agent: str, session: str, transcript: Path) -> None:
    """Read a session from before the project was enabled."""
    place = project.place
    fields: inbox.Fields = {
        "agent": agent,
        "session": session,
        "transcript": str(transcript),
        "root": place.root,
    }
    inbox.register(place, {**fields, "branch": place.branch()})
    sync.catch_up(project, "on")


def uninstall(here: Project, purge: bool) -> tuple[list[str], list[str]]:
    """Remove all that was added. Returns the changes, and the files that could not be edited."""
    projects = list({project.state: project for project in (*known(), here) if project.known}.values())
    roots = {Path(root) for project in (*projects, here) for root in git.worktree_roots(project.place)}
    changes, problems = [], []
    for agent in agents.every():
        for path in hooks.hook_files(agent, roots):
            try:
                changes += hooks.remove(agent, path, launcher.is_ours)
            except (HandoverError, OSError) as error:
                problems.append(str(error))
        changes += commands.remove(agent)
    for project in projects:
        changes += [f"Switched off in {project.root}"] if disable(project, []) else []
        _stop_consumer(project)
        changes += (
            [f"Removed our ignore lines in {project.root}"] if ignore.apply(project, wanted=False) else []
        )
        changes += _purge(project) if purge else []
    data = Path(places.data_folder())
    for path in sorted(data.glob("*")):
        # The list stays while there are notes, so that a later `--purge` still finds them.
        if path.is_file() and (
            path.name.startswith(("launcher.py", "created-", "record-", "once", _NO_ROUTER))
            or path.suffix == ".lock"
            or (purge and path == _list_file())
        ):
            path.unlink()
            changes += [f"Removed {path}"] if path == launcher.path() else []
    for folder in ("records", "folders") if purge else ():
        shutil.rmtree(Path(places.state_folder(), folder), ignore_errors=True)
    return changes, problems


def _stop_consumer(project: Project) -> None:
    if pid := control.consumer_pid(project):
        import psutil

        with contextlib.suppress(psutil.Error):
            psutil.Process(pid).terminate()
        deadline = time.monotonic() + 5
        while control.consumer_pid(project) and time.monotonic() < deadline:
            time.sleep(0.02)


def _purge(project: Project) -> list[str]:
    """Delete the state and the live notes. Notes that git tracks, or that we never wrote, are the user's."""
    changes = []
    for root in git.worktree_roots(project.place):
        worktree = project.sibling(root)
        note = Path(root, project.note_name)
        if (
            worktree
            and note.is_file()
            and not note.is_symlink()
            and not git.tracked(worktree.place, project.note_name)
        ):
            if b"\nrevision: " in note.read_bytes()[:2000]:
                note.unlink()
                changes.append(f"Deleted {note}")
    shutil.rmtree(project.state)
    return [*changes, f"Deleted {project.state}"]
