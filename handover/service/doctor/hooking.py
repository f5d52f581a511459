"""Checks of our hooks in one client: that they are there, suit its release, and are allowed to run."""

import os
import sys
from collections.abc import Iterator
from functools import partial
from itertools import chain, filterfalse
from pathlib import Path

from msgspec.structs import replace

from handover import settings
from handover.agents import versions
from handover.agents.capabilities import Agent
from handover.install import hooks, launcher
from handover.project import Project
from handover.service import setup
from handover.service.doctor.finding import FIX, Finding


def needed_events(project: Project, agent: Agent) -> list[str]:
    wanted = setup.events_for(agent, "monitor" in project.place.marks())
    return hooks.known(agent, hooks.version_of(project, agent), wanted)


def examine(project: Project, agent: Agent) -> Iterator[Finding]:
    sound = Finding("", "ok", f"Installed and trusted in {agent.installer.hook_file()}.")
    for finding in list(_faults(project, agent)) or [sound]:
        yield replace(finding, check=f"{agent.name} hooks")


def _faults(project: Project, agent: Agent) -> Iterator[Finding]:
    for obstacle in agent.installer.obstacles(project.root):
        yield Finding("", "error", obstacle.detail, obstacle.remedy)
    if fault := _entries(project, agent) or _launcher() or _trust(project, agent):
        yield replace(fault, fix=partial(_reinstall, project, agent))
    for path in hooks.hook_files(agent, [project.root]):
        yield from _unknown_events(project, agent, path)


def _reinstall(project: Project, agent: Agent) -> None:
    hooks.install(project, [agent], partial(needed_events, project))
    hooks.trust(project, [agent])


def _unknown_events(project: Project, agent: Agent, path: Path) -> Iterator[Finding]:
    """After a downgrade, or in hooks that someone with a later release wrote."""
    version = hooks.version_of(project, agent)
    if version is None or versions.ignores_unknown_events(agent.name):
        return
    if events := hooks.unknown(agent, version, path):
        detail = (
            f"{agent.title} {version} does not know the hook {', '.join(events)} in {path}, "
            "and may ignore that whole file."
        )
        yield Finding(
            "", "error", detail, FIX, partial(hooks.remove, agent, path, launcher.is_ours, tuple(events))
        )


def _entries(project: Project, agent: Agent) -> Finding | None:
    path, version = agent.installer.hook_file(), hooks.version_of(project, agent)
    needed, installed = needed_events(project, agent), hooks.installed_events(agent)
    if missing := [event for event in needed if event not in installed]:
        return _missing(agent, version, missing)
    edit = agent.installer.installing(path, launcher.command(agent.name), needed, (), version)
    return _other_installation(agent, path) if edit.is_needed else None


def _missing(agent: Agent, version: versions.Version | None, events: list[str]) -> Finding:
    """Hooks that not every release knows are missing after an upgrade, and the note does without them."""
    names = ", ".join(events)
    if version and all(versions.first_with(agent.name, "events", event) for event in events):
        return Finding(
            "", "warning", f"{agent.title} {version} has hooks that are not installed yet: {names}.", FIX
        )
    return Finding("", "error", f"Missing from {agent.installer.hook_file()}: {names}.", FIX)


def _other_installation(agent: Agent, path: Path) -> Finding:
    named = [hook.paths() for hook in hooks.ours(agent, path)]
    runnable = [paths[0] for paths in named if all(map(os.path.exists, paths))]
    if sys.executable in runnable:
        return Finding("", "warning", f"Our entries in {path} are doubled or out of date.", FIX)
    if runnable:
        return Finding("", "warning", f"The hooks run another installation, {runnable[0]}.", FIX)
    gone = next(filterfalse(os.path.exists, chain(*named)), "") or "their program"
    return Finding("", "error", f"The hooks point nowhere: {gone} is gone.", FIX)


def _launcher() -> Finding | None:
    if launcher.is_current():
        return None
    state = "is out of date" if launcher.path().exists() else "is gone, so the hooks do nothing"
    return Finding("", "error", f"The launcher {launcher.path()} {state}.", FIX)


def _trust(project: Project, agent: Agent) -> Finding | None:
    program = settings.program_of(agent.name, project.settings)
    if not program or any(agent.installer.obstacles(project.root)):  # Then it would list no hook at all.
        return None
    if skipped := agent.installer.untrusted(program, project.root, hooks.exactly_ours(agent)):
        detail = f"{agent.title} skips these hooks: {', '.join(skipped)}."
        return Finding("", "error", detail, "Run `handover trust`.")
    return None
