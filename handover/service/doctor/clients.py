"""Checks of each agent: its program, its login and our hooks in it."""

from collections.abc import Iterator

from handover import agents, config, settings
from handover.agents import versions
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.host.ages import ago
from handover.project import Project
from handover.service.doctor import hooking, serving
from handover.service.doctor.finding import Finding
from handover.store import inbox
from handover.summarize import summarizer


def capabilities() -> Iterator[Finding]:
    """One line for the agents that can do the same things."""
    alike: dict[str, list[str]] = {}
    for agent in agents.every():
        alike.setdefault(", ".join(agent.capabilities), []).append(agent.title)
    for able, titles in alike.items():
        yield Finding("agents", "ok", f"{', '.join(titles)}: {able}.")


def examine(project: Project, agent: Agent) -> Iterator[Finding]:
    yield from _program(project, agent)
    yield from serving.examine(agent)
    if not agent.installer:
        return
    try:
        yield from hooking.examine(project, agent)
    except HandoverError as error:
        yield Finding(f"{agent.name} hooks", "error", str(error), "Then run `handover doctor --fix`.")
    yield Finding(f"{agent.name} hooks", "ok", f"Last fired: {_last_fired(project, agent)}.")


def _program(project: Project, agent: Agent) -> Iterator[Finding]:
    name, program = agent.name, settings.program_of(agent.name, project.settings)
    if program is None:
        remedy = f"Install it, set HANDOVER_{name.upper()}_BIN, or run `handover off --{name}`."
        yield Finding(name, "error", f"`{name}` was not found.", remedy)
        return
    if version := versions.of(program):
        yield Finding(name, "ok", f"{agent.title} {version}, at {program}.")
    if _summarizes(project, agent):
        yield from _summarizer(agent, program, version)


def _summarizer(agent: Agent, program: str, version: versions.Version | None) -> Iterator[Finding]:
    if shortfall := versions.too_old_to_summarize(agent.name, version):
        yield Finding(agent.name, "error", f"{shortfall}.", "Upgrade it, or run `handover on --no-model`.")
    elif not agent.headless.logged_in(program):
        login = config.load("agents").get(agent.name, {}).get("login", agent.name)
        detail = f"{agent.title} is logged out, so no model improves the note."
        yield Finding(agent.name, "error", detail, f"Run `{login}`.")


def _summarizes(project: Project, agent: Agent) -> bool:
    chosen = {summarizer.name_for(other, project.settings) for other in project.agents}
    return bool(agent.headless) and project.settings.summarizer.enabled and agent.name in chosen


def _last_fired(project: Project, agent: Agent) -> str:
    events = hooking.needed_events(project, agent)
    with inbox.Inbox(project.place) as box:
        stamps = {event: box.flags.time_of(f"{agent.name}-{event}") for event in events}
    return ", ".join(f"{event} {ago(when) if when else 'never'}" for event, when in stamps.items())
