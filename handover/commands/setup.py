"""What is installed for the user rather than for a project. Each function returns what it changed."""

from pathlib import Path

from handover import agents
from handover.agents import hook_command
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import everywhere, files, folders
from handover.install import hooks, slash_commands, templates
from handover.note.template import PROMPT, TEMPLATE
from handover.project import Project, known

NO_ROUTER = "no-router"
_USER_SETTINGS = "# handover's settings for all your projects. `handover config` lists the keys.\n"


def setup(project: Project, force: bool, router: bool) -> list[str]:
    want_router(router)
    chosen = hooks.present(project)
    changes = hooks.install(project, chosen, events_for) + hooks.trust(project, chosen)
    for name in (TEMPLATE, PROMPT):
        paths = templates.levels(project, name)
        if templates.install(paths["user"], files.read_text(paths["package"]), force):
            changes.append(f"Wrote {paths['user']}")
    if templates.install(path := Path(folders.config_folder(), "config.toml"), _USER_SETTINGS, force=False):
        changes.append(f"Wrote {path}")
    return changes


def trust(project: Project) -> list[str]:
    return hooks.trust(project, hooks.present(project))


def want_router(wanted: bool | None = None) -> bool:
    """Whether `on` installs the router. The user's `router uninstall` or `--no-router` is remembered."""
    mark = Path(folders.data_folder(), NO_ROUTER)
    if wanted:
        mark.unlink(missing_ok=True)
    elif wanted is not None:
        mark.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        mark.touch()
    return not mark.exists()


def events_for(agent: Agent, monitor: bool = False) -> list[str]:
    optional = {hooks.ROUTER: want_router(), hooks.MONITOR: monitor}
    return [*agent.hooks.events, *(event for event, wanted in optional.items() if wanted)]


def choose_agents(project: Project, names: list[str]) -> list[Agent]:
    chosen = list(map(agents.get, names)) or hooks.present(project)
    if not chosen:
        flags = " or ".join(f"--{agent.name}" for agent in agents.having("installer"))
        raise HandoverError(f"No agent was found on PATH. Install one, or name it with {flags}.")
    return chosen


def _named_or_all(names: list[str]) -> list[Agent]:
    here = (agent for agent in agents.every() if agent.installer and not hooks.why_passed_over(agent))
    return list(map(agents.get, names)) or list(here)


def install_router(project: Project, names: list[str]) -> list[str]:
    want_router(True)
    chosen = choose_agents(project, names)
    return hooks.install(project, chosen, lambda _: [hooks.ROUTER]) + hooks.trust(project, chosen)


def remove_router(names: list[str]) -> list[str]:
    want_router(False)
    changes = []
    for agent in _named_or_all(names):
        changes += hooks.remove(agent, agent.installer.hook_file(), hook_command.is_ours, (hooks.ROUTER,))
        changes += slash_commands.remove(agent)
    return changes


def router_installed(names: list[str]) -> dict[str, bool]:
    return {agent.name: hooks.ROUTER in hooks.installed_events(agent) for agent in _named_or_all(names)}


def record_everywhere(project: Project, event: str, wanted: bool) -> list[str]:
    """Switch the record before compaction, or at session end, on or off for projects that are not enabled."""
    mark = Path(folders.data_folder(), f"record-{event.lower()}")
    if wanted:
        chosen = hooks.present(project) or agents.having("installer")[:1]
        changes = hooks.install(project, chosen, lambda _: [event])
        mark.touch()
        return changes + hooks.trust(project, chosen)
    mark.unlink(missing_ok=True)
    if everywhere.agents() or any(other.agents for other in known.known()):  # Projects still need the hook.
        return []
    changes = []
    for agent in agents.having("installer"):
        for path in hooks.hook_files(agent, []):
            changes += hooks.remove(agent, path, hook_command.is_ours, (event,))
    return changes
