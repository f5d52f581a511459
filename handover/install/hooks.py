"""Installing and removing our hooks in the agents' settings. Each function returns what it changed."""

import contextlib
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec.structs import replace

from handover import agents
from handover.agents import homes, hook_command, versions
from handover.agents.capabilities import Agent
from handover.agents.hook_command import HookCommand, InstalledHook, SettingsEdit
from handover.errors import HandoverError
from handover.host import files, folders, named_homes
from handover.install import launcher, slash_commands
from handover.project import Project
from handover.settings import program_of
from handover.text import plural

# The events of the two optional hooks: for `@handover` prompts, and for the warning before a compaction.
ROUTER, MONITOR = "UserPromptSubmit", "PostToolUse"


def present(project: Project) -> list[Agent]:
    """The agents whose program is installed, or that have a folder in the project or the user's home."""
    found = []
    for agent in agents.having("installer"):
        in_project = [(project.root / name).parent for name in agent.installer.project_hook_files]
        has_folder = any(folder.is_dir() for folder in (agent.source.home(), *in_project))
        if (has_folder or program_of(agent.name, project.settings)) and not why_passed_over(agent):
            found.append(agent)
    return found


def in_other_homes(chosen: list[Agent], act: Callable[[Agent], list[str]]) -> list[str]:
    """Do for each further config folder what was done for the current one. A bad one stops no other."""
    changes = []
    for agent in chosen:
        for home in homes.others(agent.name):
            try:
                with homes.entered(agent.name, home):
                    changes += act(agent)
            except (HandoverError, OSError) as error:
                changes.append(f"Left out {home}: {error}")
    return changes


def covered_homes(agent: Agent) -> list[Path]:
    """The further config folders that have our hooks."""
    covered = []
    for home in homes.others(agent.name):
        with homes.entered(agent.name, home), contextlib.suppress(HandoverError, OSError):
            if installed_events(agent):
                covered.append(home)
    return covered


def why_passed_over(agent: Agent) -> str:
    """Why a further agent's settings cannot be read. Such a file must not stand in the other agents' way."""
    try:
        if agent.name not in agents.ALWAYS_SHOWN:
            installed_events(agent)
    except HandoverError as error:
        return str(error)
    return ""


def settings_lock() -> contextlib.AbstractContextManager[None]:
    Path(folders.data_folder()).mkdir(mode=0o700, parents=True, exist_ok=True)
    return files.locked(Path(folders.data_folder(), "settings.lock"))


def version_of(project: Project, agent: Agent) -> versions.Version | None:
    return versions.of(program_of(agent.name, project.settings))


def known(agent: Agent, version: versions.Version | None, events: Iterable[str]) -> list[str]:
    """Those of the events that this release of the client knows."""
    return [event for event in dict.fromkeys(events) if versions.knows(agent.name, version, "events", event)]


def unknown(agent: Agent, version: versions.Version | None, path: Path) -> list[str]:
    """The events in a file for which we have a hook, and which this release of the client does not know."""
    events = dict.fromkeys(hook.event for hook in ours(agent, path))
    return [event for event in events if not known(agent, version, [event])]


def ours(agent: Agent, path: Path) -> list[InstalledHook]:
    return [hook for hook in agent.installer.installed(path) if hook_command.is_ours(hook.command)]


def plan(project: Project, agent: Agent, events: Iterable[str]) -> SettingsEdit:
    """The edit that adds these hooks, points ours at this installation, and drops what the client does not know."""
    path, version = agent.installer.hook_file(), version_of(project, agent)
    # What was installed for a client that we could ask stays while we cannot.
    dropped = unknown(agent, version, path) if version else []
    kept = [event for event in installed_events(agent) if event not in dropped]
    wanted = dict.fromkeys([*known(agent, version, events), *kept])
    return agent.installer.installing(path, launcher.command(agent.name), wanted, dropped, version)


def install(project: Project, chosen: list[Agent], events: Callable[[Agent], Iterable[str]]) -> list[str]:
    """Add hooks to the user-level settings of every config folder, and point those there at this installation."""
    changes = _install_here(project, chosen, events)
    for agent in chosen:
        named_homes.remember(agent.name)
    return changes + in_other_homes(chosen, lambda agent: _install_here(project, [agent], events))


def _install_here(
    project: Project, chosen: list[Agent], events: Callable[[Agent], Iterable[str]]
) -> list[str]:
    with settings_lock():
        edits = [(agent, plan(project, agent, events(agent))) for agent in chosen]
        changes = []
        if launcher.write():
            changes.append(f"Wrote the file that the hooks load: {launcher.path()}")
        for agent, edit in edits:
            launcher.check(agent)
            if edit.is_needed:
                edit.apply()
                changes.append(f"Added hooks to {agent.title}: {agent.installer.hook_file()}")
            if ROUTER in events(agent):
                changes += slash_commands.install(agent)
    return changes


def install_in_project(project: Project, chosen: list[Agent]) -> list[str]:
    """Write hooks that a repository can carry: they find handover on PATH. The installed client knows each."""
    changes = []
    for agent in chosen:
        version = version_of(project, agent)
        events = known(agent, version, (*agent.hooks.events, ROUTER))
        for name in agent.installer.project_hook_files[:1]:
            path = files.inside(project.root, name)
            edit = agent.installer.installing(
                path, HookCommand(agent.name), events, unknown(agent, version, path)
            )
            if edit.is_needed:
                edit.apply()
                changes.append(f"Added hooks for {agent.title} that you can commit: {path}")
                changes += _release_needed(agent, events)
    return changes


def _release_needed(agent: Agent, events: list[str]) -> list[str]:
    recent = [event for event in events if not known(agent, None, [event])]
    if not recent or versions.ignores_unknown_events(agent.name):
        return []
    first = max(filter(None, (versions.first_with(agent.name, "events", event) for event in recent)))
    return [f"Colleagues then need {agent.title} {first} or later: an older one may ignore that whole file"]


def trust(project: Project, chosen: list[Agent]) -> list[str]:
    """Have each client trust our hooks, exactly as we write them, and no others."""

    def trust_here(agent: Agent) -> list[str]:
        program = program_of(agent.name, project.settings)
        if program and (count := agent.installer.trust(program, project.root, exactly_ours(agent))):
            return [f"Had {agent.title} trust {plural(count, 'hook')} of ours"]
        return []

    return [change for agent in chosen for change in trust_here(agent)] + in_other_homes(chosen, trust_here)


def exactly_ours(agent: Agent) -> Callable[[str], bool]:
    """A repository's hook could merely look like ours, and must not gain trust by that."""
    own = launcher.command(agent.name)
    forms = (own, replace(own, from_home=False), HookCommand(agent.name))
    return {line for form in forms for line in (form.posix, form.powershell)}.__contains__


def remove(
    agent: Agent, path: Path, matches: Callable[[str], bool], events: tuple[str, ...] | None = None
) -> list[str]:
    with settings_lock():
        before, edit = agent.installer.installed(path), agent.installer.removing(path, matches, events)
        if not edit.is_needed:
            return []
        edit.apply()
        return [f"Removed {plural(len(before) - len(agent.installer.installed(path)), 'hook')} from {path}"]


def hook_files(agent: Agent, roots: Iterable[Path]) -> list[Path]:
    """The files in which an agent may have hooks: the user's, and those of these worktrees."""
    found = [agent.installer.hook_file()]
    for root in roots:
        for name in agent.installer.project_hook_files:
            with contextlib.suppress(HandoverError):
                found.append(files.inside(root, name))
    return [path for path in dict.fromkeys(found) if path.exists()]


def installed_events(agent: Agent) -> list[str]:
    """The events for which the user's settings have a hook of ours."""
    return [hook.event for hook in ours(agent, agent.installer.hook_file())]


def listen_for_quota(chosen: list[Agent], wanted: bool | None) -> list[str]:
    """With None, only point what is there at this installation."""
    metered = [agent for agent in chosen if agent.meter]
    return listen_here(metered, wanted) + in_other_homes(metered, lambda agent: listen_here([agent], wanted))


def listen_here(chosen: list[Agent], wanted: bool | None) -> list[str]:
    changes = []
    with settings_lock():
        for agent in (agent for agent in chosen if agent.meter):
            is_wanted = agent.meter.is_listening() if wanted is None else wanted
            if is_wanted:
                edit, what = agent.meter.listening(launcher.command(agent.name)), "now also reports its quota"
            else:
                edit, what = agent.meter.listening(None), "is as it was before"
            if edit.is_needed:
                edit.apply()
                changes.append(f"The status line of {agent.title} {what}: {agent.installer.hook_file()}")
    return changes
