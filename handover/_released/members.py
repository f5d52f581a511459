"""The members that released classes have lost."""

from handover.agents.capabilities import Agent


def of_agent(agent: Agent, name: str) -> object:
    """An agent used to be one object with the members of all its capabilities."""
    wanted = "events" if name == "hook_events" else name
    for capability in (getattr(agent, able) for able in agent.capabilities):
        if hasattr(capability, wanted):
            return getattr(capability, wanted)
    raise AttributeError(f"'Agent' object has no attribute {name!r}")
