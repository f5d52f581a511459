"""A note's material, taken from the store and checked against the worktree."""

from pathlib import Path

from msgspec.structs import replace

from handover import agents
from handover.events import Fate
from handover.facts import requests
from handover.host import presence, since
from handover.items import BackgroundItem, Item
from handover.note.header import Mention
from handover.note.sheet import Sheet
from handover.project import Project
from handover.store import work
from handover.store.handle import Store
from handover.topic import Topic


def sheet(store: Store, branch: str | None = None, topic: Topic | None = None) -> Sheet:
    """A branch's note with the topic given, or else the one in hand."""
    project = store.project
    branch = topic.branch if topic else branch or project.place.branch()
    topic = store.assess([topic])[0] if topic else store.shown_topic(branch)
    id = topic.id if topic else ""
    others, unmentioned = work.recent(
        store.db.connection(), project.place, branch, store.counts_unattended(), id, []
    )
    found = Sheet(
        items=with_fates(store, store.items.open_in(branch, id)),
        branch=branch,
        name=project.root.name if project.place.is_trunk(branch) else branch,
        commit=topic.commit if topic else "",
        level=store.worktrees.get(project.place.root).level or project.settings.note.level,
        budget=project.settings.note.budget,
        topic=topic,
        others=others,
        unmentioned=unmentioned,
        began=began(store, topic),
        branch_pr=work.branch_pr(store.db.connection(), project.place, topic) if topic else None,
        writer=project.writer,
    )
    return _checked(project, found) if branch == project.place.branch() else found


def with_fates(store: Store, items: list[Item]) -> list[Item]:
    """A client that a signal ends takes its commands along, and records nothing of that."""
    return [replace(item, fate=Fate.ENDED) if _went_with_client(store, item) else item for item in items]


def _went_with_client(store: Store, item: Item) -> bool:
    is_tied = isinstance(item, BackgroundItem) and item.fate is Fate.TIED
    session = store.sessions.get(item.source.session) if is_tied else None
    if session is None or session.agent not in agents.NAMES:
        return False
    return (
        presence.ask(agents.get(session.agent).probe(session.id, Path(session.transcript))) == presence.GONE
    )


def mentions(store: Store, topics: list[Topic]) -> tuple[Mention, ...]:
    return tuple(work.mention(store.db.connection(), topic) for topic in store.assess(topics))


def began(store: Store, topic: Topic | None) -> Item | None:
    """The request that a topic's feature branch began with, if that was in an earlier one."""
    if topic is None or store.project.place.is_trunk(topic.branch):
        return None
    first = store.topics.first_on(topic.branch)
    request = store.items.first_request(first.id) if first and first.id != topic.id else None
    if request and requests.beside_approval(request.text) is not None:
        title = store.items.titles([request.topic]).get(request.topic)
        return replace(request, text=title) if title else None
    return request


def _checked(project: Project, found: Sheet) -> Sheet:
    topic = found.topic or Topic("", found.branch, 0, 0)
    ended = topic.updated if topic.session else 0
    after = since.look(project.place, found.edits, topic.commit, found.commits, topic.started, ended)
    # A note shows only the first three, so only those are redacted.
    commits = (*map(project.cleaner, after.commits[:3]), *after.commits[3:])
    return replace(found, since=after.replace(commits=commits))
