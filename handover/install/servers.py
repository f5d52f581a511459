"""Registering our MCP server with the agents, and taking it out again. Each function returns what it changed."""

import importlib.util

from handover.agents.capabilities import Agent
from handover.agents.servers import ARGUMENTS, ASKER, NAME, Server
from handover.errors import HandoverError
from handover.host import everywhere, files
from handover.install import hooks, launcher
from handover.project import known

NO_LIBRARY = "The MCP server needs the extra [mcp]."
HOW_TO_INSTALL = (
    "Install handover again with it: `pipx install --force './FOLDER[mcp]'` from a clone, "
    "or `pipx install --force 'handover-queue[mcp] @ git+URL'`. uv and pip take the same words."
)
_LARGEST_FILE = 256 * 1024 * 1024


def has_library() -> bool:
    """Importing it would take a second. Release 1, which does not serve, comes without `mcp_types`."""
    return importlib.util.find_spec("mcp_types") is not None and importlib.util.find_spec("mcp") is not None


def require_library(is_wanted: bool | None = True) -> None:
    if is_wanted and not has_library():
        raise HandoverError(f"{NO_LIBRARY} {HOW_TO_INSTALL}")


def this_one(agent: Agent) -> Server:
    """Codex passes a server hardly any variable, so the entry names the user's folders."""
    return Server((launcher.python(), *ARGUMENTS), {**launcher.pinned_folders(), ASKER: agent.name})


def ours(agent: Agent) -> Server | None:
    found = agent.mcp.registered()
    return found if found and found.is_ours else None


def may_be_registered(agent: Agent) -> bool:
    """For a file that cannot be parsed. One that we never wrote in is not our problem."""
    try:
        data = files.read_bytes(agent.mcp.file(), _LARGEST_FILE)
    except (HandoverError, OSError):
        return False
    return "HANDOVER_DATA_DIR" in files.decode_loosely(data)


def offer(chosen: list[Agent], wanted: bool | None, hints: list[str]) -> list[str]:
    """With None, only point what is there at this installation. An agent that is left out gets a hint."""
    changes = [change for agent in chosen if agent.mcp for change in _offer_to(agent, wanted, hints)]
    served = [agent for agent in chosen if agent.mcp]
    changes += hooks.in_other_homes(served, lambda agent: _offer_to(agent, wanted, hints))
    if wanted:
        hints += [
            f"{agent.title} cannot take an MCP server. It can run `handover search`."
            for agent in chosen
            if not agent.mcp
        ]
    return changes


def withdraw(stopped: list[Agent]) -> list[str]:
    """An agent has one entry for all projects, so that goes when the agent is off in the last of them."""
    served = [agent for agent in stopped if agent.mcp and may_be_registered(agent)]
    if not served:
        return []
    still_on = {*everywhere.agents(), *(name for project in known.known() for name in project.agents)}
    hints: list[str] = []
    return offer([agent for agent in served if agent.name not in still_on], False, hints) + hints


def add(agent: Agent) -> list[str]:
    require_library()
    with hooks.settings_lock():
        found, path = agent.mcp.registered(), agent.mcp.file()
        if found and not found.is_ours:
            raise HandoverError(f"{path} has a server of your own that is named {NAME}.")
        if found and found.runs_as(this_one(agent)):
            return []
        agent.mcp.register(this_one(agent))
    verb = "Updated" if found else "Added"
    return [f"{verb} the search tool for {agent.title}: {path}"]


def remove(agent: Agent) -> list[str]:
    changes = []
    if ours(agent):
        changes.append(f"Removed the search tool from {agent.mcp.file()}")
        with hooks.settings_lock():
            agent.mcp.unregister()
    agent.mcp.tidy()
    return changes


def _offer_to(agent: Agent, wanted: bool | None, hints: list[str]) -> list[str]:
    try:
        if wanted is False:
            return remove(agent)
        if wanted or ours(agent):
            return add(agent)
    except (HandoverError, OSError) as error:
        if wanted or may_be_registered(agent):
            hints.append(f"The MCP servers of {agent.title} stay as they were: {error}")
    return []
