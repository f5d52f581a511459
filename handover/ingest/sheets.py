"""The sheet that a note is made from: taken from the store, and checked against the worktree."""

from pathlib import Path

from msgspec.structs import replace

from handover import agents
from handover.extract import requests
from handover.host import presence, work_state
from handover.model.events import Fate
from handover.model.items import BackgroundItem, Item
from handover.model.topic import Topic
from handover.note.header import Mention
from handover.note.sheet import Sheet
from handover.project import Project
from handover.store import topic_ranking
from handover.store.store import Store


def sheet(store: Store, branch: str | None = None, topic: Topic | None = None) -> Sheet:
    """A branch's sheet with the topic given, or else with the one that its note shows."""
    project, worktree, database = store.project, store.project.worktree, store.db.connection()
    if topic:
        branch = topic.branch
        topic = store.assess([topic])[0]
    else:
        branch = branch or worktree.branch()
        topic = store.shown_topic(branch)
    id, commit, branch_pr = "", "", None
    if topic:
        id, commit, branch_pr = topic.id, topic.commit, topic_ranking.branch_pr(database, worktree, topic)
    others, unmentioned = topic_ranking.recent(database, worktree, branch, store.counts_unattended(), id, [])
    name = project.root.name if worktree.is_trunk(branch) else branch
    found = Sheet(
        items=with_fates(store, store.items.open_in(branch, id)),
        branch=branch,
        name=name,
        commit=commit,
        level=store.worktrees.get(worktree.root).level or project.settings.note.level,
        budget=project.settings.note.budget,
        topic=topic,
        others=others,
        unmentioned=unmentioned,
        began=branch_request(store, topic),
        branch_pr=branch_pr,
        writer=project.writer,
    )
    if branch != worktree.branch():
        return found
    return _checked_against_git(project, found)


def with_fates(store: Store, items: list[Item]) -> list[Item]:
    """A client that a signal ends takes its background commands along, and records nothing of that."""
    found = []
    for item in items:
        if isinstance(item, BackgroundItem) and item.fate is Fate.TIED and _client_is_gone(store, item):
            item = replace(item, fate=Fate.ENDED)
        found.append(item)
    return found


def mentions(store: Store, topics: list[Topic]) -> tuple[Mention, ...]:
    return tuple(topic_ranking.mention(store.db.connection(), topic) for topic in store.assess(topics))


def branch_request(store: Store, topic: Topic | None) -> Item | None:
    """The request that a topic's feature branch began with, if that was in an earlier topic."""
    if topic is None or store.project.worktree.is_trunk(topic.branch):
        return None
    first = store.topics.first_on(topic.branch)
    if first is None or first.id == topic.id:
        return None
    request = store.items.first_request(first.id)
    if request is None or requests.beside_approval(request.text) is None:
        return request
    if title := store.items.titles([request.topic]).get(request.topic):
        return replace(request, text=title)
    return None


def _client_is_gone(store: Store, item: Item) -> bool:
    session = store.sessions.get(item.source.session)
    if session is None or session.agent not in agents.NAMES:
        return False
    probe = agents.get(session.agent).probe(session.id, Path(session.transcript))
    return presence.ask(probe) == presence.GONE


def _checked_against_git(project: Project, found: Sheet) -> Sheet:
    topic = found.topic or Topic("", found.branch, 0, 0)
    ended = topic.files_written
    after = work_state.look(project.worktree, found.edits, topic.commit, found.commits, topic.started, ended)
    # A note shows only the first three, so only those are redacted.
    commits = (*map(project.cleaner, after.commits[:3]), *after.commits[3:])
    return replace(found, since=after.replace(commits=commits))
