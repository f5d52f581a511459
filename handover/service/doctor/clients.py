"""Checks of each agent: its program, its login and our hooks in it."""

import os
import shlex
from collections.abc import Iterator
from dataclasses import replace

from handover import agents, config, settings
from handover.agents.base import Json
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.install import hooks, launcher
from handover.install.hookfile import HookFile, command_of
from handover.project import Project
from handover.service import setup
from handover.service.doctor.finding import FIX, Finding
from handover.store import inbox
from handover.summarize import summarizer
from handover.text import ago


def capabilities() -> Iterator[Finding]:
    """One line for the agents that can do the same things."""
    alike: dict[str, list[str]] = {}
    for agent in agents.every():
        alike.setdefault(", ".join(agent.capabilities), []).append(agent.title)
    for able, titles in alike.items():
        yield Finding("agents", "ok", f"{', '.join(titles)}: {able}.")


def examine(project: Project, agent: Agent) -> Iterator[Finding]:
    name, program = agent.name, settings.program_of(agent.name, project.settings)
    if program is None:
        remedy = f"Install it, set HANDOVER_{name.upper()}_BIN, or run `handover off --{name}`."
        yield Finding(name, "error", f"`{name}` was not found.", remedy)
    elif _summarizes(project, agent) and not agent.headless.logged_in(program):
        login = config.load("agents").get(name, {}).get("login", name)
        yield Finding(
            name, "error", f"{agent.title} is logged out, so no model improves the note.", f"Run `{login}`."
        )
    try:
        yield from _hooks(project, agent, program)
    except HandoverError as error:
        yield Finding(f"{name} hooks", "error", str(error), "Then run `handover doctor --fix`.")
    yield Finding(f"{name} hooks", "ok", f"Last fired: {_last_fired(project, agent)}.")


def _summarizes(project: Project, agent: Agent) -> bool:
    chosen = {summarizer.name_for(other, project.settings) for other in project.agents}
    return bool(agent.headless) and project.settings.flag("summarizer.enabled") and agent.name in chosen


def _last_fired(project: Project, agent: Agent) -> str:
    stamps = {
        event: inbox.stamped(project.place, f"{agent.name}-{event}") for event in setup.events_for(agent)
    }
    return ", ".join(f"{event} {ago(when) if when else 'never'}" for event, when in stamps.items())


def _hooks(project: Project, agent: Agent, program: str | None) -> Iterator[Finding]:
    check, file = f"{agent.name} hooks", HookFile(agent.installer.hook_file())
    needed = setup.events_for(agent, "monitor" in project.place.marks())

    def reinstall() -> None:
        hooks.install(project, [agent], lambda _: needed)
        hooks.trust(project, [agent])

    if file.data.get("disableAllHooks"):
        yield Finding(check, "error", f"{file.path} sets disableAllHooks.", "Remove that setting.")
    fault = _entries(agent, file, needed) or _launcher() or _trust(project, agent, program)
    if fault:
        yield replace(fault, check=check, fix=reinstall)
    else:
        yield Finding(check, "ok", f"Installed and trusted in {file.path}.")


def _entries(agent: Agent, file: HookFile, needed: list[str]) -> Finding | None:
    ours = {
        event: handler for (event, _, _), handler in file.handlers() if launcher.is_ours(command_of(handler))
    }
    if missing := [event for event in needed if event not in ours]:
        return Finding("", "error", f"Missing from {file.path}: {', '.join(missing)}.", FIX)
    for event, handler in ours.items():
        if command_of(handler) != command_of(agent.installer.handler(launcher.argv(agent.name), event)):
            return _other_installation(handler)
    return None


def _other_installation(handler: Json) -> Finding:
    command = handler["command"]
    python = command if "args" in handler else shlex.split(command, posix=os.name != "nt")[0].strip('"')
    if os.path.exists(python):
        return Finding("", "warning", f"The hooks run another installation, {python}.", FIX)
    return Finding("", "error", f"The hooks point nowhere: {python} is gone.", FIX)


def _launcher() -> Finding | None:
    if launcher.is_current():
        return None
    state = "is out of date" if launcher.path().exists() else "is gone, so the hooks do nothing"
    return Finding("", "error", f"The launcher {launcher.path()} {state}.", FIX)


def _trust(project: Project, agent: Agent, program: str | None) -> Finding | None:
    if program and (skipped := agent.installer.untrusted(program, project.root, hooks.exactly_ours(agent))):
        return Finding(
            "", "error", f"{agent.title} skips these hooks: {', '.join(skipped)}.", "Run `handover trust`."
        )
    return None
