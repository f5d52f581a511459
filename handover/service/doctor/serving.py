"""The check of our MCP server in a client that has it."""

import os
from collections.abc import Iterator
from functools import partial

from handover.agents.capabilities import Agent
from handover.agents.serving import Server
from handover.errors import HandoverError
from handover.install import servers
from handover.service.doctor.finding import FIX, Finding


def examine(agent: Agent) -> Iterator[Finding]:
    check = f"{agent.name} mcp"
    try:
        if agent.mcp and (found := servers.ours(agent)):
            yield _finding(check, agent, found)
    except (HandoverError, OSError) as error:
        if servers.may_be_registered(agent):
            yield Finding(check, "error", str(error))


def _finding(check: str, agent: Agent, found: Server) -> Finding:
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
