"""`setup`: what is installed for the user rather than for a project. Each function returns what it changed."""

from pathlib import Path

from handover import agents
from handover.agents import hook_command
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host import everywhere, files, folders
from handover.install import hooks, templates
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


def want_router(wanted: bool | None = None) -> bool:
    """Whether `on` installs the router. The user's `router uninstall` or `--no-router` is remembered."""
    flag = Path(folders.data_folder(), NO_ROUTER)
    if wanted:
        flag.unlink(missing_ok=True)
    elif wanted is not None:
        flag.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        flag.touch()
    return not flag.exists()


def events_for(agent: Agent, monitor: bool = False) -> list[str]:
    optional = {hooks.ROUTER: want_router(), hooks.MONITOR: monitor}
    return [*agent.hooks.events, *(event for event, wanted in optional.items() if wanted)]


def choose_agents(project: Project, names: list[str]) -> list[Agent]:
    chosen = list(map(agents.get, names)) or hooks.present(project)
    if not chosen:
        flags = " or ".join(f"--{agent.name}" for agent in agents.having("installer"))
        raise HandoverError(f"No agent was found on PATH. Install one, or name it with {flags}.")
    return chosen


def record_everywhere(project: Project, event: str, wanted: bool) -> list[str]:
    """Switch the record before compaction, or at session end, on or off for projects that are not enabled."""
    flag = Path(folders.data_folder(), f"record-{event.lower()}")
    if wanted:
        chosen = hooks.present(project) or agents.having("installer")[:1]
        changes = hooks.install(project, chosen, lambda _: [event])
        flag.touch()
        return changes + hooks.trust(project, chosen)
    flag.unlink(missing_ok=True)
    if everywhere.agents() or any(other.agents for other in known.known()):  # Projects still need the hook.
        return []

    def remove(agent: Agent) -> list[str]:
        paths = hooks.hook_files(agent, [])
        return [
            change for path in paths for change in hooks.remove(agent, path, hook_command.is_ours, (event,))
        ]

    chosen = agents.having("installer")
    return [change for agent in chosen for change in remove(agent)] + hooks.in_other_homes(chosen, remove)
