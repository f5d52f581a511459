"""The work that a command is about: the one that was named, or else the one that `store.work` chooses."""

import os

from handover import agents
from handover.errors import SeveralCutError
from handover.host.ages import ago
from handover.store.handle import Store
from handover.store.rows import Session
from handover.text import clip, one_line
from handover.topic import Topic

# The router sets it to the session in which a command was typed.
SESSION_VARIABLE = "HANDOVER_SESSION"


def asking_session(store: Store) -> Session | None:
    """The session whose user or agent runs this command. One agent may have been started from another's shell."""
    if typed_in := os.environ.get(SESSION_VARIABLE):
        return store.sessions.get(typed_in)
    variables = [agent.session_variable for agent in map(agents.get, store.project.agents)]
    found = filter(None, (store.sessions.get(os.environ.get(name, "")) for name in variables if name))
    return max(found, key=lambda session: session.progress.started, default=None)


def by_id_or_session(store: Store, id: str | None) -> Topic | None:
    session = asking_session(store)
    own = (session.next_topic or session.topic) if session else ""
    topic = store.topics.named(id) if id else store.topics.get(own)
    return store.assess([topic], session.id if session else "")[0] if topic else None


def or_chosen(store: Store, id: str | None) -> Topic | None:
    if topic := by_id_or_session(store, id):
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
        folder = f" in {topic.root}" if topic.root not in ("", store.project.place.root) else ""
        lines[topic.id] = (
            f"{title} ({agents.title(topic.agent)}, {ago(topic.received)}, {topic.branch}{folder})"
        )
    return SeveralCutError(lines)
