"""`switch`: handing the work over to another agent."""

import os
import time
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover import agents, settings
from handover.agents import homes
from handover.agents.arguments import Arguments
from handover.agents.capabilities import Agent
from handover.commands import access, save
from handover.errors import HandoverError
from handover.extract.requests import to_continue
from handover.host import folders, git, presence
from handover.ingest import bodies, news
from handover.ingest.quota import limited_until, local_time
from handover.install import hooks
from handover.model.items import Closed
from handover.model.topic import AT_WORK, CUT, LAUNCH, PLAN, STOPPED, Topic
from handover.project import Project, quota
from handover.store import topic_ranking
from handover.store.flags import issue_launch
from handover.store.rows import Session
from handover.store.store import Store
from handover.tasks import worker


class Manner(Enum):
    """How a client is started."""

    PLAIN = auto()
    # In a terminal, by `run`, which must be able to follow it and to end it.
    WATCHED = auto()
    PRINT = auto()


class Launch(Struct, frozen=True):
    argv: list[str]
    problems: list[str]
    resumes: bool = False
    # Where the client starts, and the variables that it needs beside ours. An empty one is to be unset.
    folder: Path | None = None
    env: dict[str, str] = {}
    # What the user should know of the work that it gets, or does not get.
    remarks: list[str] = []


class SwitchOptions(Struct, frozen=True):
    prompt: str = ""
    topic: str | None = None
    # Start a session even if the agent has one in this topic.
    new: bool = False
    flags: Sequence[str] = ()
    manner: Manner = Manner.PLAIN


def catch_up(project: Project) -> None:
    with access.caught_up(project, "switch") as store:
        save.write(store)


def available(project: Project) -> dict[str, float]:
    """The agents that can be started here, each with the end of its limit or 0."""
    catch_up(project)
    found = [
        agent for agent in agents.having("launcher") if settings.program_of(agent.name, project.settings)
    ]
    if not found:
        raise HandoverError("No agent was found on PATH. `handover doctor` lists those that it knows.")
    enabled = [agent for agent in found if agent.name in project.agents]
    return {agent.name: recorded_limit(project, agent) for agent in enabled or found}


def own_flags(project: Project, agent: Agent) -> list[str]:
    if agent.name not in agents.NAMES:
        return []
    return project.settings.agents[agent.name].launch


def recorded_limit(project: Project, agent: Agent, flags: Sequence[str] = ()) -> float:
    """When the limit of the account and model that the agent would start with ends, or 0."""
    model = Arguments(agent.name, [*own_flags(project, agent), *flags]).model
    return limited_until(quota.current(agent), model)


def work_to_switch(project: Project, id: str | None) -> str | None:
    """The id of the work that `switch` would hand over. Cut work in any worktree comes into question."""
    with access.caught_up(project, "switch") as store:
        if topic := access.named_topic(store, id):
            return topic.id
        choice, cut = store.choose(), _cut_in_worktrees(store)
        if len(cut) > 1:
            raise access.several_cut(store, cut)
        topic = choice.topic or next(iter(cut), None)
        if choice.at_work and choice.shown != choice.topic and not (topic and topic.is_unfinished):
            topic = choice.at_work[0]  # `hand_over` says why that cannot be had.
        return topic.id if topic else None


def switch(project: Project, name: str, options: SwitchOptions) -> Launch:
    """Save the note, and give the command line that starts an agent on a topic, in that topic's worktree."""
    id = work_to_switch(project, options.topic)
    with Store.open(project) as store:
        if id is None:
            return hand_over(store, agents.get(name), None, options)
        there, topic = _in_its_worktree(store, store.topics.named(id))
        launch = hand_over(there, agents.get(name), topic, options)
        others = [
            f"Also unfinished: `handover switch --topic {cut.id}`, on {cut.branch}."
            for cut in _cut_in_worktrees(store)
            if cut.id != topic.id
        ]
        if topic.is_pull_undone:
            others.insert(
                0, f"Its pull was undone: `handover pull --topic {topic.id}` brings its files back."
            )
        return replace(launch, remarks=[*launch.remarks, *others[:3]])


def hand_over(store: Store, agent: Agent, topic: Topic | None, options: SwitchOptions) -> Launch:
    program(store.project, agent)
    own = None if options.new else _own_session(store, agent, topic, options.manner)
    home = own and homes.of_transcript(agent.name, own.transcript)
    if not home or home == homes.current(agent.name):
        return _launch(store, agent, topic, own, options)
    with homes.entered(agent.name, home):
        launch = _launch(store, agent, topic, own, options)
    remark = f"That session ran under {home}, and goes on there. --new starts one under the current folder."
    return replace(
        launch, env=launch.env | homes.environment(agent.name, home), remarks=[*launch.remarks, remark]
    )


def _launch(
    store: Store, agent: Agent, topic: Topic | None, own: Session | None, options: SwitchOptions
) -> Launch:
    project = store.project
    mode, is_cut = "", False
    if topic:
        topic = _take(store, agent, topic)
        mode, is_cut = topic.mode, topic.state == CUT
    store.named = topic
    flags, is_read_only = _flags(project, agent, options, mode)
    silence = ""
    if topic and not options.prompt:
        silence = _reason_for_silence(agent, topic, is_read_only)

    words = []
    if not silence:  # Any prompt would set the agent going.
        if not is_briefed(project, agent):  # No hook will bring the news or the brief, so the prompt does.
            if own:
                words.append(news.tell(store, own))
            else:
                words.append(bodies.in_full(store, topic, agent))
        if topic and is_cut:
            words.append(to_continue(topic.id))
        words.append(options.prompt)
    prompt = "\n\n".join(filter(None, words))
    session = own.id if own else ""
    argv = _command(project, agent, session, replace(options, prompt=prompt, flags=flags))
    if own and not any(own.id in word for word in argv):  # A launcher may start anew instead.
        own = None
    if topic and own and is_cut:
        store.topics.change(topic.id, taker=own.id)
    env = {}
    if topic and own is None:
        env = issue_launch(store.flags, agent.name, topic.id)
    save.write(store)
    worker.summarize_now(store)

    remarks = [silence] if silence else []
    if options.manner is Manner.PLAIN and (until := recorded_limit(project, agent, options.flags)):
        remarks.append(f"{agent.title} was at its usage limit, which resets {local_time(until)}.")
    if topic and is_read_only:
        read_only = " ".join(Arguments(agent.name).read_only([], has_terminal=True) or [])
        remarks.append(f"{_in_mode(topic)}, so {agent.title} starts with `{read_only}`.")
    return Launch(argv, access.problems(store), own is not None, _folder(project, own), env, remarks)


def can_print_read_only(project: Project, agent: Agent) -> bool:
    return _flags(project, agent, SwitchOptions(manner=Manner.PRINT), PLAN)[1]


def program(project: Project, agent: Agent) -> str:
    found = settings.program_of(agent.name, project.settings)
    if found is None:
        raise HandoverError(
            f"`{agent.name}` was not found. Install it, or set HANDOVER_{agent.name.upper()}_BIN."
        )
    return found


def is_briefed(project: Project, agent: Agent) -> bool:
    return agent.name in project.agents and "SessionStart" in hooks.installed_events(agent)


def _cut_in_worktrees(store: Store) -> list[Topic]:
    cut = topic_ranking.cut_anywhere(store.db.connection(), store.project.worktree, store.counts_unattended())
    if not cut:
        return []
    checked_out = _worktrees(store.project)
    return [topic for topic in cut if topic.branch in checked_out]


def _worktrees(project: Project) -> dict[str, str]:
    """The root of each, by its branch."""
    roots = [root for root in git.worktree_roots(project.worktree) if project.sibling(root)]
    return {folders.nearest(root).branch(): root for root in reversed(roots)}


def _in_its_worktree(store: Store, topic: Topic) -> tuple[Store, Topic]:
    project = store.project
    root = _worktrees(project).get(topic.branch)
    if root is None and topic.closed != Closed.HISTORY and topic.branch in git.branches(project.root)[0]:
        folder = topic.root if project.sibling(topic.root) else project.root
        raise HandoverError(
            f"The topic {topic.id} is on the branch {topic.branch}, which is not checked out. "
            f"Run `git switch {topic.branch}` in {folder}, and then this again."
        )
    if root is None:  # Its branch is gone, so it goes on here.
        store.topics.move(topic.id, project.worktree.branch())
        store.topics.change(topic.id, reported=time.time())
    if topic.closed:  # Going on with it says that it was not done.
        store.topics.set_closed(topic.id, "")
    return (root and store.worktree(root)) or store, store.topics.named(topic.id)


def _reason_for_silence(agent: Agent, topic: Topic, is_read_only: bool) -> str:
    if topic.state == STOPPED:
        return "You stopped its last turn, so nothing is sent until you type."
    if topic.mode and not is_read_only:
        return f"{_in_mode(topic)}. {agent.title} has no flag for that, so nothing is sent until you type."
    return ""


def _in_mode(topic: Topic) -> str:
    if topic.mode == PLAN:
        return "The last turn was in plan mode"
    return "The last turn was read-only"


def _take(store: Store, agent: Agent, topic: Topic) -> Topic:
    """Of two terminals that hand over the same cut work at once, only one gets it."""
    with store.transaction():
        topic = store.assess([store.topics.named(topic.id)])[0]
        if topic.state == AT_WORK:
            raise HandoverError(
                f"{agents.title(topic.holder)} is at work on the topic {topic.id}, in a session of its own. "
                "Stop it there first, or name other work with --topic."
            )
        if topic.state == CUT:
            store.topics.take(topic.id, agent.name, LAUNCH, presence.by_process(os.getpid()))
    return topic.replace(found=topic.state)


def _folder(project: Project, resumed: Session | None) -> Path:
    """A client finds a session from the folder in which that was started."""
    started_in = resumed.cursor.state.get("cwd", "") if resumed else ""
    for folder in (started_in, os.getcwd()):
        if os.path.isdir(folder) and folders.locate(folder).root == project.worktree.root:
            return Path(folder)
    return project.root


def _own_session(store: Store, agent: Agent, topic: Topic | None, manner: Manner) -> Session | None:
    """The agent's latest session in a topic that is not done, if it has not moved on and can be resumed here."""
    if topic is None or topic.closed:
        return None
    sessions = filter(None, map(store.sessions.get, store.topics.sessions_of(topic.id)))
    wanted = (agent.name, topic.id, store.project.worktree.root)
    own = []
    for session in sessions:
        if (session.agent, session.topic, session.root) != wanted:
            continue
        path = os.path.realpath(session.transcript)
        home = homes.of_transcript(agent.name, path)
        if home:
            is_under_current = home == homes.current(agent.name)
        else:
            is_under_current = Path(path).is_relative_to(os.path.realpath(agent.source.home()))
        # `run` stays on one account of each vendor: their terms forbid going round them at a limit.
        if not (os.path.isfile(path) and (is_under_current or (home and manner is Manner.PLAIN))):
            continue
        # One that is open in another terminal cannot be resumed.
        if presence.ask(agent.probe(session.id, Path(session.transcript))) in (
            presence.GONE,
            presence.UNKNOWN,
        ):
            own.append(session)
    return max(own, key=lambda session: session.progress.at, default=None)


def _flags(project: Project, agent: Agent, options: SwitchOptions, mode: str) -> tuple[list[str], bool]:
    """The user's own flags, and whether they were narrowed so that the client changes nothing."""
    flags = Arguments(agent.name, options.flags).beside(own_flags(project, agent))
    if not mode:
        return flags, False
    reach = agent.launcher.within_reach(program(project, agent))
    narrowed = Arguments(agent.name, flags).read_only(reach, options.manner is not Manner.PRINT)
    return narrowed or flags, narrowed is not None


def _command(project: Project, agent: Agent, session: str, options: SwitchOptions) -> list[str]:
    found, launcher, flags = program(project, agent), agent.launcher, list(options.flags)
    reach = []
    if options.manner is not Manner.PLAIN or not session:  # A new session's hooks have to see its ticket.
        reach = [flag for flag in launcher.within_reach(found) if flag not in flags]
    if options.manner is Manner.PRINT:
        return [found, *reach, *launcher.unattended(flags, session, options.prompt)]
    if session:
        return [found, *flags, *reach, *launcher.resume(session, options.prompt)]
    return [found, *flags, *reach, *launcher.start(options.prompt)]
