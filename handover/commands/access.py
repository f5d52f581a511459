"""What most commands do first: open the store, catch up, and find the topic that is meant."""

import contextlib
import math
import os
from collections.abc import Callable
from typing import TypeVar

from handover import agents
from handover.errors import HandoverError, SeveralCutError
from handover.host import everywhere
from handover.ingest import catch_up
from handover.model.topic import Topic
from handover.project import Project, known
from handover.store import database, unread
from handover.store.rows import Session
from handover.store.store import Store
from handover.tasks import worker
from handover.text import ago, clip, one_line

_Answer = TypeVar("_Answer")
# For each of many projects. What is left over is its worker's work.
_GLANCE_SECONDS = 1

# The router sets it to the session in which a command was typed.
SESSION_VARIABLE = "HANDOVER_SESSION"


def first_use(folder: str) -> Project:
    """Move and migrate what an older release left, so that the hook which comes next finds all in place."""
    project = Project.at(folder)
    if project.agents:
        with contextlib.suppress(HandoverError, OSError, *database.ERRORS):  # The hook then spools its job.
            Store.open(project).close()
    return project


def caught_up(project: Project, cause: str, to_change: bool = False, seconds: float = math.inf) -> Store:
    """The project's store, up to date with every transcript and edit. Work that is due is resumed."""
    project = _settled(project, to_change)
    if to_change:
        project.require_writable()
    store = Store.open(project)
    catch_up.catch_up(store, cause, seconds)
    worker.wake_if_due(store)
    return store


def read_up(project: Project, cause: str) -> Store:
    """The same for a command that only reads the ledger: a note that nobody has touched is not made again."""
    store = Store.open(_settled(project))
    catch_up.catch_up(store, cause, here=catch_up.may_be_edited(store))
    worker.wake_if_due(store)
    return store


def in_each_project(cause: str, ask: Callable[[Store], _Answer]) -> tuple[list[_Answer], list[str]]:
    """The answers of the projects that are on, and why some gave none. Only their transcripts are caught up with."""
    answers, faults = [], []
    for project in map(_settled, known.known()):
        if not project.agents:
            continue
        try:
            with Store.open(project) as store:
                if unread.in_sessions(store.db.connection(), project.worktree):
                    catch_up.catch_up(store, cause, _GLANCE_SECONDS, here=False)
                answers.append(ask(store))
        except (HandoverError, OSError, *database.ERRORS) as error:
            faults.append(f"{project.root} was left out: {error}")
    return answers, faults


def as_it_is(project: Project) -> Store:
    """The project's store, for a look at the queue. Nothing is read or repaired."""
    store = Store.open(project, repair=False)
    worker.wake_if_due(store)
    return store


def problems(store: Store) -> list[str]:
    """Why this worktree's notes could not be read or written the last time, and which state is damaged."""
    return [*store.worktrees.get(store.project.worktree.root).error.splitlines(), *store.project.damage()]


def is_typed_in_session() -> bool:
    """Whether this is an `@handover` command, whose answer the client may keep or show to its model."""
    return SESSION_VARIABLE in os.environ


def asking_session(store: Store) -> Session | None:
    """The session whose user or agent runs this command. One agent may have been started from another's shell."""
    if typed_in := os.environ.get(SESSION_VARIABLE):
        return store.sessions.get(typed_in)
    variables = [agent.session_variable for agent in map(agents.get, store.project.agents)]
    found = filter(None, (store.sessions.get(os.environ.get(name, "")) for name in variables if name))
    return max(found, key=lambda session: session.progress.started, default=None)


def named_topic(store: Store, id: str | None) -> Topic | None:
    """The topic with this id, or else that of the session in which the command was typed."""
    session = asking_session(store)
    asker, own = "", ""
    if session:
        asker, own = session.id, session.next_topic or session.topic
    topic = store.topics.named(id) if id else store.topics.get(own)
    if topic is None:
        return None
    return store.assess([topic], asker)[0]


def named_or_chosen(store: Store, id: str | None) -> Topic | None:
    if topic := named_topic(store, id):
        return topic
    choice = store.choose()
    if len(choice.cut) > 1:
        raise several_cut(store, choice.cut)
    return choice.topic


def several_cut(store: Store, topics: list[Topic]) -> SeveralCutError:
    titles = store.items.titles(topic.id for topic in topics)
    lines = {}
    for topic in topics:
        title = clip(one_line(titles.get(topic.id, "")), 60) or "untitled"
        where = topic.branch
        if topic.root not in ("", store.project.worktree.root):
            where += f" in {topic.root}"
        lines[topic.id] = f"{title} ({agents.title(topic.agent)}, {ago(topic.received)}, {where})"
    return SeveralCutError(lines)


def project_of_topic(id: str, here: Project) -> Project:
    """An id from `search --all` can be used from anywhere."""

    def if_it_has(store: Store) -> Project | None:
        return store.project if store.topics.get(id.strip().lower()) else None

    if here.known:
        with Store.open(here) as store:
            if if_it_has(store):
                return here
    projects = list(filter(None, in_each_project("show", if_it_has)[0]))
    if len(projects) > 1:
        roots = ", ".join(str(project.root) for project in projects)
        raise HandoverError(f"Several projects have a topic {id}: {roots}. Run this in one of them.")
    if projects:
        return projects[0]
    if not here.known:
        raise HandoverError(f"No project has a topic {id}. `handover board --all` lists the latest.")
    return here


def _settled(project: Project, take: bool = False) -> Project:
    """The settings may have excluded the project since its last hook. A command that changes it counts as a first turn."""
    if project.known and not everywhere.is_undecided(project.worktree):
        return project
    from handover.commands.everywhere import settled, why_idle  # It loads the installers.

    project = settled(project, take)
    if not project.known and project.worktree.git and everywhere.agents():
        raise HandoverError(why_idle(project))
    return project
