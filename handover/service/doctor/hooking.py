"""Checks of our hooks in one client: that they are there, suit its release, and are allowed to run."""

import os
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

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
    check, path = f"{agent.name} hooks", agent.installer.hook_file()
    found = [Finding("", "error", it.detail, it.remedy) for it in agent.installer.obstacles(project.root)]
    # A client that runs no hook of the user's lists none as trusted either.
    fault = _entries(project, agent) or _launcher() or (None if found else _trust(project, agent))
    if fault:
        found.append(replace(fault, fix=partial(_reinstall, project, agent)))
    for other in hooks.hook_files(agent, [project.root]):
        found += _unknown_events(project, agent, other)
    for finding in found or [Finding("", "ok", f"Installed and trusted in {path}.")]:
        yield replace(finding, check=check)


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
    missing = [event for event in needed if event not in installed]
    if not missing:
        is_current = not agent.installer.installing(
            path, launcher.command(agent.name), needed, (), version
        ).is_needed
        return None if is_current else _other_installation(agent, path)
    if installed and all(versions.first_with(agent.name, "events", event) for event in missing):
        detail = f"{agent.title} {version} has hooks that are not installed yet: {', '.join(missing)}."
        return Finding("", "warning", detail, FIX) if version else _missing(path, missing)
    return _missing(path, missing)


def _missing(path: Path, events: list[str]) -> Finding:
    return Finding("", "error", f"Missing from {path}: {', '.join(events)}.", FIX)


def _other_installation(agent: Agent, path: Path) -> Finding:
    own, named = launcher.argv(agent.name)[0], [hook.paths() for hook in hooks.ours(agent, path)]
    runnable = [python for python, file in named if os.path.exists(python) and os.path.exists(file)]
    if own in runnable:
        return Finding("", "warning", f"Our entries in {path} are doubled or out of date.", FIX)
    if runnable:
        return Finding("", "warning", f"The hooks run another installation, {runnable[0]}.", FIX)
    gone = next((name for pair in named for name in pair if not os.path.exists(name)), "")
    return Finding("", "error", f"The hooks point nowhere: {gone or 'their program'} is gone.", FIX)


def _launcher() -> Finding | None:
    if launcher.is_current():
        return None
    state = "is out of date" if launcher.path().exists() else "is gone, so the hooks do nothing"
    return Finding("", "error", f"The launcher {launcher.path()} {state}.", FIX)


def _trust(project: Project, agent: Agent) -> Finding | None:
    program = settings.program_of(agent.name, project.settings)
    if program and (skipped := agent.installer.untrusted(program, project.root, hooks.exactly_ours(agent))):
        detail = f"{agent.title} skips these hooks: {', '.join(skipped)}."
        return Finding("", "error", detail, "Run `handover trust`.")
    return None
