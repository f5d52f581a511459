"""Where the work stands: in one project, and in all."""

from pathlib import Path
from typing import NamedTuple

from handover.errors import HandoverError
from handover.items import BlockItem, FailureItem, RuleItem, TodoItem, only
from handover.note.header import Mention
from handover.pipeline import sheets
from handover.project import Project
from handover.service import access, recording
from handover.service.recording import Recording
from handover.store.handle import Store

_MOST_CUT, _LATEST = 5, 3


class Latest(NamedTuple):
    """A project's unfinished topics, and then its latest others."""

    root: Path
    unfinished: tuple[Mention, ...]
    others: tuple[Mention, ...]

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        topics = [mention.topic for mention in (*self.unfinished, *self.others)]
        updated = max((topic.updated for topic in topics), default=0)
        return any(topic.has_unanswered_turn for topic in topics), bool(self.unfinished), updated


class Standing(NamedTuple):
    branch: str
    # The topic in hand, with its open to-dos and the checks that failed.
    topic: Mention | None
    todos: list[str]
    failing: list[str]
    blocked: str
    rules: int
    latest: Latest
    recording: Recording


def in_all() -> tuple[list[Latest], list[str]]:
    """The projects with cut work come first. The second list says why some could not be read."""
    found, problems = access.in_each_project("board", latest)
    return sorted(found, key=lambda project: project.urgency, reverse=True), problems


def latest(store: Store) -> Latest:
    unattended = store.counts_unattended()
    cut = [*store.topics.cut(_MOST_CUT, unattended), *store.topics.left_cut(_MOST_CUT, unattended)][
        :_MOST_CUT
    ]
    others = [topic for topic in store.topics.latest(_LATEST + len(cut), unattended) if topic not in cut]
    shown = others[: max(_LATEST - len(cut), 1)]
    return Latest(store.project.root, sheets.mentions(store, cut), sheets.mentions(store, shown))


def here(project: Project) -> Standing:
    with access.caught_up(project, "show") as store:
        branch = project.place.branch()
        topic = store.shown_topic(branch)
        items = store.items.open_in(branch, topic.id if topic else "")

        todos = sorted(only(TodoItem, items), key=lambda todo: todo.position)
        failures = sorted(only(FailureItem, items), key=lambda failure: failure.count)
        return Standing(
            branch,
            next(iter(sheets.mentions(store, [topic] if topic else [])), None),
            [todo.text for todo in todos],
            [failure.text for failure in failures],
            " ".join(block.text for block in only(BlockItem, items)),
            len(only(RuleItem, items)),
            latest(store),
            recording.of(store),
        )


def history(project: Project, limit: int) -> tuple[tuple[Mention, ...], int]:
    """The latest imported topics, and how many there are."""
    with Store.open(project) as store:
        unattended = store.counts_unattended()
        topics = store.topics.imported(limit, unattended)
        return sheets.mentions(store, topics), store.topics.count_imported(unattended)


def project_of(id: str, here: Project) -> Project:
    """The project that has this topic. An id from `search --all` can be shown from anywhere."""

    def if_it_has(store: Store) -> Project | None:
        return store.project if store.topics.get(id.strip().lower()) else None

    if here.known:
        with Store.open(here) as store:
            if if_it_has(store):
                return here
    projects = list(filter(None, access.in_each_project("show", if_it_has)[0]))
    if len(projects) > 1:
        roots = ", ".join(str(project.root) for project in projects)
        raise HandoverError(f"Several projects have a topic {id}: {roots}. Run this in one of them.")
    if not (projects or here.known):
        raise HandoverError(f"No project has a topic {id}. `handover board --all` lists the latest.")
    return projects[0] if projects else here
