"""A note's material, taken from the store and checked against the worktree."""

import os
from dataclasses import replace

from handover.facts import paths
from handover.host import git
from handover.items import MISSING, UNTRACKED, Item, Kind, Origin
from handover.note.lines import Style
from handover.note.sheet import Mention, Sheet, Since
from handover.project import Project
from handover.store.handle import Store
from handover.topic import HISTORY, Topic

_MOST_OTHERS, _MOST_CUT = 5, 10
# A file is written a moment before or after the transcript says so.
_SLACK = 2


def sheet(
    store: Store, branch: str | None = None, topic: Topic | None = None, chooses: bool = True, asker: str = ""
) -> Sheet:
    """A branch's note with the topic given, or else the one in hand if it `chooses`."""
    project = store.project
    branch = topic.branch if topic else branch or project.place.branch()
    topic = store.assess([topic], asker)[0] if topic else store.shown_topic(branch) if chooses else None
    is_trunk = git.is_trunk(project.place, branch)
    others = _others(store, branch, topic)
    found = Sheet(
        items=store.items.open_in(branch, topic.id if topic else ""),
        branch=branch,
        name=project.root.name if is_trunk else branch,
        commit=topic.commit if topic else "",
        level=store.worktrees.get(project.place.root).level or int(project.settings.number("note.level")),
        budget=int(project.settings.number("note.budget")),
        topic=topic,
        others=others,
        unmentioned=_unmentioned(
            store, branch, sum(other.topic.branch == branch for other in others) + bool(topic)
        ),
        began=None if is_trunk else _began(store, branch, topic),
        writer=project.writer,
    )
    return _checked(project, found) if branch == project.place.branch() else found


def worktree_files(store: Store) -> list[str]:
    """The files whose state this branch's sheet tells of."""
    branch = store.project.place.branch()
    topic = store.shown_topic(branch)
    return sorted(
        {
            item.text
            for item in store.items.open_in(branch, topic.id if topic else "")
            if _is_worktree_file(item)
        }
    )


def _others(store: Store, branch: str, shown: Topic | None) -> tuple[Mention, ...]:
    """Recent work on all branches. What is cut or at work is never crowded out."""
    unattended = store.counts_unattended()
    here = store.listed_topics(branch, _MOST_OTHERS + 1)
    latest = [topic for topic in store.topics.latest(_MOST_OTHERS + 1, unattended) if topic.state != HISTORY]
    cut = [*store.topics.cut_on(branch, _MOST_CUT, unattended), *store.topics.cut(_MOST_OTHERS, unattended)]
    others = {
        topic.id: topic for topic in (*cut, *here[:2], *latest, *here) if topic.id != (shown and shown.id)
    }
    room = max(_MOST_OTHERS, len({topic.id for topic in cut} & others.keys()) + 1)
    return mentions(store, sorted(list(others.values())[:room], key=lambda topic: -topic.received))


def mentions(store: Store, topics: list[Topic]) -> tuple[Mention, ...]:
    titles = store.items.titles(topic.id for topic in topics)
    return tuple(Mention(topic, titles.get(topic.id, "")) for topic in store.assess(topics))


def _unmentioned(store: Store, branch: str, mentioned: int) -> int:
    return max(store.topics.count_on(branch, store.counts_unattended()) - mentioned, 0)


def _began(store: Store, branch: str, shown: Topic | None) -> Item | None:
    first = store.topics.first_on(branch)
    return store.items.first_request(first.id) if first and shown and first.id != shown.id else None


def _checked(project: Project, found: Sheet) -> Sheet:
    names = {item.text for item in found.items if _is_worktree_file(item)}
    written = {name: at for name in names if (at := _written(project, name))}
    dirty = git.dirty_files(project.place) if names else None
    # An ignored file is neither committed nor uncommitted.
    untracked = written.keys() - dirty - git.tracked(project.place, *written) if dirty is not None else set()
    states = dict.fromkeys(untracked, UNTRACKED) | dict.fromkeys(names - written.keys(), MISSING)
    items = [
        replace(item, status=states.get(item.text, "")) if _is_worktree_file(item) else item
        for item in found.items
    ]
    return replace(found, items=items, style=Style(dirty=dirty), since=_since(project, found, written))


def _is_worktree_file(item: Item) -> bool:
    return item.kind is Kind.FILE and item.status != "deleted" and not paths.is_outside(item.text)


def _written(project: Project, name: str) -> float:
    try:
        return os.lstat(project.root / name).st_mtime
    except OSError:
        return 0.0


def _since(project: Project, found: Sheet, written: dict[str, float]) -> Since | None:
    topic = found.topic
    if not (topic and topic.commit and project.place.git):
        return None
    later = sorted(name for name, at in written.items() if topic.session and at > topic.updated + _SLACK)
    return Since(_commits_after(project, topic.commit), later, _lost_commits(project, found.items))


def _commits_after(project: Project, commit: str) -> list[str] | None:
    """A note shows only the first three, so only those are redacted."""
    if git.head(project.place).startswith(commit):
        return []
    commits = git.commits_since(project.root, commit)
    return commits and list(map(project.cleaner, commits[:3])) + commits[3:]


def _lost_commits(project: Project, items: list[Item]) -> frozenset[str]:
    made = [item.context for item in items if item.status == "commit" and item.origin is Origin.EXTRACTED]
    return frozenset(made) - git.in_history(project.root, made)
