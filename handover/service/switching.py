"""Handing the work over to another agent."""

import os
import time
from collections.abc import Sequence
from dataclasses import replace
from enum import Enum, auto

from handover import agents, settings
from handover.agents.capabilities import Agent
from handover.errors import HandoverError
from handover.facts.requests import CONTINUE
from handover.install import hooks
from handover.items import Closed, Topic
from handover.pipeline import briefing, sheets
from handover.pipeline.quota import limited_until
from handover.project import Project
from handover.service import access, live, notes
from handover.store import quota
from handover.store.handle import Store
from handover.store.rows import Session
from handover.tasks import hurrying
from handover.values import frozen


class Manner(Enum):
    """How a client is started."""

    PLAIN = auto()
    # In a terminal, by `run`, which must be able to follow it and to end it.
    WATCHED = auto()
    PRINT = auto()


@frozen
class Launch:
    argv: list[str]
    problems: list[str]
    resumes: bool = False


@frozen
class Wishes:
    prompt: str = ""
    topic: str | None = None
    # Start a session even if the agent has one in this topic.
    new: bool = False
    flags: Sequence[str] = ()
    manner: Manner = Manner.PLAIN


def catch_up(project: Project) -> None:
    with access.caught_up(project, "switch") as store:
        notes.write(store)


def available(project: Project) -> dict[str, float]:
    """The agents that can be started here, each with the end of its limit or 0."""
    catch_up(project)
    found = [
        agent for agent in agents.having("launcher") if settings.program_of(agent.name, project.settings)
    ]
    if not found:
        raise HandoverError("No agent was found on PATH. `handover doctor` lists those that it knows.")
    enabled = [agent for agent in found if agent.name in project.agents]
    return {agent.name: limited_until(quota.standing(agent)) for agent in enabled or found}


def switch(project: Project, name: str, wishes: Wishes) -> Launch:
    """Save the note, and give the command line that starts an agent on the latest topic, or on the one named."""
    with access.caught_up(project, "switch") as store:
        branch = project.place.branch()
        topic = _on_this_branch(store, wishes.topic) if wishes.topic else store.shown_topic(branch)
        return hand_over(store, agents.get(name), topic, wishes)


def carry_on(project: Project, agent: Agent, session: str, manner: Manner) -> list[str]:
    """The command line that has an agent go on with a session's cut turn, whatever else was done on the branch."""
    with access.caught_up(project, "switch") as store:
        topic = store.topics.of_session(session)
        if topic is None:
            raise HandoverError(
                "The cut turn is not in the note, so it cannot be handed over. See `handover doctor`."
            )
        return hand_over(store, agent, topic, Wishes(manner=manner)).argv


def first_start(project: Project, agent: Agent, prompt: str, manner: Manner) -> list[str]:
    return _command(project, agent, "", Wishes(prompt, manner=manner))


def stay(project: Project, agent: Agent, session: str, manner: Manner) -> list[str]:
    return _command(project, agent, session, Wishes(manner=manner))


def _on_this_branch(store: Store, id: str) -> Topic:
    topic = store.topics.named(id)
    if topic.closed == Closed.HISTORY:  # Its branch may be long gone.
        topic = replace(topic, branch=store.project.place.branch())
        store.topics.move(topic.id, topic.branch)
    if topic.branch != store.project.place.branch():
        raise HandoverError(f"The topic {topic.id} is on the branch {topic.branch}. Check that out first.")
    if topic.closed:  # Going on with it says that it was not done.
        store.topics.set_closed(topic.id, "")
    return replace(topic, closed="")


def hand_over(store: Store, agent: Agent, topic: Topic | None, wishes: Wishes) -> Launch:
    project = store.project
    program(project, agent)
    own = None if wishes.new else _own_session(store, agent, topic)
    words = (_unhooked(store, agent, topic, own), CONTINUE if topic and topic.is_cut else "", wishes.prompt)
    argv = _command(
        project, agent, own.id if own else "", replace(wishes, prompt="\n\n".join(filter(None, words)))
    )
    if own and not any(own.id in word for word in argv):  # A launcher may start anew instead.
        own = None
    if topic and own is None:
        store.topics.change(topic.id, handed_to=agent.name, handed_at=time.time())
    notes.write(store)
    hurrying.hurry(store)
    return Launch(argv, access.problems(store), resumes=own is not None)


def _own_session(store: Store, agent: Agent, topic: Topic | None) -> Session | None:
    """The agent's latest session in a topic that is not done, if it has not moved on and can be resumed here."""
    if topic is None or topic.closed:
        return None
    sessions = filter(None, map(store.sessions.get, store.topics.sessions_of(topic.id)))
    wanted = (agent.name, topic.id, store.project.place.root)
    own = [s for s in sessions if (s.agent, s.topic, s.root) == wanted and _is_at_home(agent, s)]
    return max(own, key=lambda session: session.progress.at, default=None)


def _is_at_home(agent: Agent, session: Session) -> bool:
    path, home = os.path.realpath(session.transcript), os.path.realpath(agent.source.home())
    return os.path.isfile(path) and path.startswith(home + os.sep)


def _unhooked(store: Store, agent: Agent, topic: Topic | None, own: Session | None) -> str:
    """Where no hook will bring the brief or the news, the prompt does."""
    if is_briefed(store.project, agent):
        return ""
    return (
        live.tell(store, own)
        if own
        else briefing.brief(store.project, sheets.sheet(store, topic=topic), agent)
    )


def _command(project: Project, agent: Agent, session: str, wishes: Wishes) -> list[str]:
    """The only flags are the user's own, and those that keep a client within reach of `run`."""
    found, launcher = program(project, agent), agent.launcher
    flags = [*_own_flags(project, agent), *wishes.flags]
    if wishes.manner is Manner.PRINT:
        return [found, *launcher.unattended(flags, session, wishes.prompt)]
    if wishes.manner is Manner.WATCHED:
        flags += [flag for flag in launcher.within_reach(found) if flag not in flags]
    return [
        found,
        *flags,
        *(launcher.resume(session, wishes.prompt) if session else launcher.start(wishes.prompt)),
    ]


def _own_flags(project: Project, agent: Agent) -> list[str]:
    return project.settings.words(f"launch.{agent.name}") if agent.name in agents.NAMES else []


def program(project: Project, agent: Agent) -> str:
    found = settings.program_of(agent.name, project.settings)
    if found is None:
        raise HandoverError(
            f"`{agent.name}` was not found. Install it, or set HANDOVER_{agent.name.upper()}_BIN."
        )
    return found


def is_briefed(project: Project, agent: Agent) -> bool:
    return agent.name in project.agents and "SessionStart" in hooks.installed_events(agent)
