"""Who summarizes: the agent that did the turns, another agent, or a command of the user's."""

from pathlib import Path

from handover import agents, config
from handover.settings import Settings

COMMAND = "command"


def name_for(agent: str, settings: Settings) -> str:
    if settings.summarizer.command:
        return COMMAND
    return settings.summarizer.agent or agent


def can_summarize(agent: str, settings: Settings) -> bool:
    """An agent that cannot be called safely has no summarizer, unless the user names one."""
    name = name_for(agent, settings)
    return name not in agents.NAMES or bool(agents.get(name).headless)


def is_used(agent: str, settings: Settings) -> bool:
    return settings.summarizer.enabled and can_summarize(agent, settings)


def models_of(name: str, settings: Settings) -> list[str]:
    """The model that is set, or else a cheap one and then "", which stands for the session's own."""
    if name == COMMAND:
        return [""]
    if chosen := settings.agents[name].model:
        return [chosen]
    return list(config.load("agents").get(name, {}).get("models", [""]))


def disclosure(names: list[str], settings: Settings) -> str:
    """One line on whose model the work of these agents goes to, if it goes to any."""
    names = [name for name in names if can_summarize(name, settings)]
    if not (names and settings.summarizer.enabled):
        return ""
    by = dict.fromkeys(name_for(name, settings) for name in names)
    if COMMAND in by:
        whose = f"your command `{Path(settings.summarizer.command[0]).name}`"
    else:
        models = (f"{agents.title(name)} ({models_of(name, settings)[0] or 'its own model'})" for name in by)
        whose = f"{' or '.join(models)} on the account that the session uses"
    return (
        f"To summarize the work, it will call a model through {whose}; `handover on --no-model` does without."
    )
