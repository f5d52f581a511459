"""Checks of each agent: its program, its login, and our hooks and MCP server in it."""

import os
from collections.abc import Iterator
from functools import partial
from itertools import chain, filterfalse
from pathlib import Path

from msgspec.structs import replace

from handover import agents, config, settings
from handover.agents import homes, hook_command, versions
from handover.agents.capabilities import Agent
from handover.agents.servers import Server
from handover.commands import setup
from handover.commands.doctor.finding import FIX, Finding
from handover.errors import HandoverError
from handover.install import hooks, launcher, servers
from handover.project import Project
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
    yield from _program(project, agent)
    yield from _examine_server(agent)
    if not agent.installer:
        return
    try:
        yield from _examine_hooks(project, agent)
    except HandoverError as error:
        yield Finding(f"{agent.name} hooks", "error", str(error), "Then run `handover doctor --fix`.")
    yield from _other_homes(project, agent)
    events, fired = _needed_events(project, agent), []
    with inbox.Inbox(project.worktree) as opened:
        for event in events:
            at = opened.flags.time_of(f"{agent.name}-{event}")
            when = ago(at) if at else "never"
            fired.append(f"{event} {when}")
    yield Finding(f"{agent.name} hooks", "ok", f"Last fired: {', '.join(fired)}.")


def _program(project: Project, agent: Agent) -> Iterator[Finding]:
    name, program = agent.name, settings.program_of(agent.name, project.settings)
    if program is None:
        remedy = f"Install it, set HANDOVER_{name.upper()}_BIN, or run `handover off --{name}`."
        yield Finding(name, "error", f"`{name}` was not found.", remedy)
        return
    if version := versions.of(program):
        yield Finding(name, "ok", f"{agent.title} {version}, at {program}.")
    summarizers = {summarizer.name_for(other, project.settings) for other in project.agents}
    if not (agent.headless and project.settings.summarizer.enabled and name in summarizers):
        return
    if shortfall := versions.too_old_to_summarize(name, version):
        yield Finding(name, "error", f"{shortfall}.", "Upgrade it, or run `handover on --no-model`.")
    elif not agent.headless.logged_in(program):
        login = config.load("agents").get(name, {}).get("login", name)
        detail = f"{agent.title} is logged out, so no model improves the note."
        yield Finding(name, "error", detail, f"Run `{login}`.")


def _needed_events(project: Project, agent: Agent) -> list[str]:
    wanted = setup.events_for(agent, "monitor" in project.worktree.switched_on())
    return hooks.known(agent, hooks.version_of(project, agent), wanted)


def _examine_hooks(project: Project, agent: Agent) -> Iterator[Finding]:
    sound = Finding("", "ok", f"Installed and trusted in {agent.installer.hook_file()}.")
    for finding in list(_faults(project, agent)) or [sound]:
        yield replace(finding, check=f"{agent.name} hooks")


def _other_homes(project: Project, agent: Agent) -> Iterator[Finding]:
    check = f"{agent.name} hooks"
    for home in homes.others(agent.name):
        try:
            with homes.entered(agent.name, home):
                is_covered = not (_entries(project, agent) or _trust(project, agent))
                obstacles = list(agent.installer.obstacles(project.root))
        except HandoverError as error:
            yield Finding(check, "warning", f"The config folder {home} is not covered: {error}")
            continue
        for obstacle in obstacles:
            yield Finding(check, "warning", obstacle.detail, obstacle.remedy)
        if is_covered:
            yield Finding(check, "ok", f"The config folder {home} is covered too.")
        else:
            detail = f"The config folder {home} lacks working hooks, so its sessions may not be recorded."
            yield Finding(check, "warning", detail, FIX, partial(_reinstall, project, agent))


def _faults(project: Project, agent: Agent) -> Iterator[Finding]:
    for obstacle in agent.installer.obstacles(project.root):
        yield Finding("", "error", obstacle.detail, obstacle.remedy)
    if fault := _entries(project, agent) or _launcher() or _trust(project, agent):
        yield replace(fault, fix=partial(_reinstall, project, agent))
    for path in hooks.hook_files(agent, [project.root]):
        yield from _unknown_events(project, agent, path)


def _reinstall(project: Project, agent: Agent) -> None:
    hooks.install(project, [agent], partial(_needed_events, project))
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
            "", "error", detail, FIX, partial(hooks.remove, agent, path, hook_command.is_ours, tuple(events))
        )


def _entries(project: Project, agent: Agent) -> Finding | None:
    path, version = agent.installer.hook_file(), hooks.version_of(project, agent)
    needed, installed = _needed_events(project, agent), hooks.installed_events(agent)
    if missing := [event for event in needed if event not in installed]:
        names = ", ".join(missing)
        # Hooks that not every release knows are missing after an upgrade, and the note does without them.
        if version and all(versions.first_with(agent.name, "events", event) for event in missing):
            detail = f"{agent.title} {version} has hooks that are not installed yet: {names}."
            return Finding("", "warning", detail, FIX)
        return Finding("", "error", f"Missing from {path}: {names}.", FIX)
    edit = agent.installer.installing(path, launcher.command(agent.name), needed, (), version)
    if edit.is_needed:
        return _other_installation(agent, path)
    return None


def _other_installation(agent: Agent, path: Path) -> Finding:
    named = [hook.paths() for hook in hooks.ours(agent, path)]
    runnable = [paths[0] for paths in named if all(map(os.path.exists, paths))]
    if launcher.python() in runnable:
        return Finding("", "warning", f"Our entries in {path} are doubled or out of date.", FIX)
    if runnable:
        return Finding("", "warning", f"The hooks run another installation, {runnable[0]}.", FIX)
    gone = next(filterfalse(os.path.exists, chain(*named)), "") or "their program"
    return Finding("", "error", f"The hooks point nowhere: {gone} is gone.", FIX)


def _launcher() -> Finding | None:
    if launcher.is_current():
        return None
    state = "is out of date" if launcher.path().exists() else "is gone, so the hooks do nothing"
    return Finding("", "error", f"The file that the hooks load, {launcher.path()}, {state}.", FIX)


def _trust(project: Project, agent: Agent) -> Finding | None:
    program = settings.program_of(agent.name, project.settings)
    if not program or any(agent.installer.obstacles(project.root)):  # Then it would list no hook at all.
        return None
    if skipped := agent.installer.untrusted(program, project.root, hooks.exactly_ours(agent)):
        detail = f"{agent.title} skips these hooks: {', '.join(skipped)}."
        return Finding("", "error", detail, "Run `handover trust`.")
    return None


def _examine_server(agent: Agent) -> Iterator[Finding]:
    check = f"{agent.name} mcp"
    try:
        if agent.mcp and (found := servers.ours(agent)):
            yield _server_finding(check, agent, found)
    except (HandoverError, OSError) as error:
        if servers.may_be_registered(agent):
            yield Finding(check, "error", str(error))


def _server_finding(check: str, agent: Agent, found: Server) -> Finding:
    path, repoint = agent.mcp.file(), partial(servers.add, agent)
    if not servers.has_library():
        return Finding(
            check, "error", servers.NO_LIBRARY, f"{servers.HOW_TO_INSTALL} Or run `handover on --no-mcp`."
        )
    if found.runs_as(servers.this_one(agent)):
        return Finding(check, "ok", f"The search tool is registered in {path}.")
    if os.path.exists(found.argv[0]):
        return Finding(
            check, "warning", f"The search tool in {path} is another installation's.", FIX, repoint
        )
    return Finding(check, "error", f"The search tool points nowhere: {found.argv[0]} is gone.", FIX, repoint)
