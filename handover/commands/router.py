"""`router`: the `@handover` and `/handover` commands in sessions."""

from handover import agents
from handover.agents import hook_command
from handover.agents.capabilities import Agent
from handover.commands.setup import choose_agents, want_router
from handover.install import hooks, slash_commands
from handover.project import Project


def install(project: Project, names: list[str]) -> list[str]:
    want_router(True)
    chosen = choose_agents(project, names)
    return hooks.install(project, chosen, lambda _: [hooks.ROUTER]) + hooks.trust(project, chosen)


def uninstall(names: list[str]) -> list[str]:
    want_router(False)
    chosen = _named_or_all(names)
    return [change for agent in chosen for change in _remove(agent)] + hooks.in_other_homes(chosen, _remove)


def status(names: list[str]) -> dict[str, bool]:
    return {agent.name: hooks.ROUTER in hooks.installed_events(agent) for agent in _named_or_all(names)}


def _named_or_all(names: list[str]) -> list[Agent]:
    here = (agent for agent in agents.every() if agent.installer and not hooks.why_passed_over(agent))
    return list(map(agents.get, names)) or list(here)


def _remove(agent: Agent) -> list[str]:
    changes = hooks.remove(agent, agent.installer.hook_file(), hook_command.is_ours, (hooks.ROUTER,))
    return changes + slash_commands.remove(agent)
