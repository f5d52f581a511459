"""`view`: all that is known of a project or of every project, and the file that holds it."""

import stat
import time
from collections.abc import Iterable
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.commands import access
from handover.commands.timeline import grouped, is_shown
from handover.errors import HandoverError
from handover.host import files, folders, git
from handover.model.items import Item, Kind, State
from handover.model.job import UNFINISHED, Job, JobState
from handover.model.topic import AT_WORK, OPEN, Topic
from handover.privacy import Cleaner
from handover.project import Project, personal_rules
from handover.store import topic_ranking
from handover.store.rows import GivenBrief, ModelCall, Spending
from handover.store.store import Store
from handover.text import one_line

# A long backlog is left to the worker.
_CATCH_UP_SECONDS = 3
_MOST_BRIEFS = 300
_MOST_JOBS, _MOST_FAILURES = 30, 3
# Of each project: the cut topics, and the latest others that are looked at for what is left.
_MOST_CUT, _MOST_LEFT_CUT, _LATEST = 20, 5, 8
_MOST_RUNS = 20
_DAY = 86400

# Near the top of every page, and how a later run knows the file as ours.
_GENERATOR_TAG = b'<meta name="generator" content="handover view">'
_PRIVATE = 0o600


class LastingItem(Struct, frozen=True):
    """A rule or a fact."""

    item: Item
    # The topic in which it was said, if that is known.
    topic: str


class UnfinishedWork(Struct, frozen=True):
    topic: Topic
    # Its worktree, or the project's if that is gone.
    folder: Path
    uncommitted: tuple[str, ...]

    @property
    def is_cut(self) -> bool:
        return self.topic.state not in (AT_WORK, OPEN)

    @property
    def command(self) -> tuple[str, ...]:
        """The arguments that get the user back to it. Work that an agent has now is only shown."""
        if self.topic.state == AT_WORK:
            return "show", self.topic.id
        return "switch", "--topic", self.topic.id


class FailedJob(Struct, frozen=True):
    job: Job
    topic: str


class QueueSummary(Struct, frozen=True):
    failures: tuple[FailedJob, ...]
    counts: dict[str, int]
    # The newest jobs that are not done, and the newest model calls.
    jobs: tuple[Job, ...]
    runs: tuple[ModelCall, ...]
    last_day: Spending
    # Every call that is still on record.
    kept: Spending


class ProjectOverview(Struct, frozen=True):
    """Without the turns and the note of each topic, which `timeline.of_topics` gives a few at a time."""

    worktree: folders.Worktree
    unfinished: tuple[UnfinishedWork, ...]
    topics: tuple[Topic, ...]
    titles: dict[str, str]
    rules: tuple[LastingItem, ...]
    facts: tuple[LastingItem, ...]
    briefs: tuple[GivenBrief, ...]
    queue: QueueSummary
    counts_unattended: bool

    @property
    def root(self) -> Path:
        return Path(self.worktree.root)


class Overview(Struct, frozen=True):
    projects: tuple[ProjectOverview, ...]
    # The user's rules for every project.
    personal: tuple[LastingItem, ...]
    problems: tuple[str, ...]
    at: float


def view(project: Project) -> Overview:
    with access.caught_up(project, "view", seconds=_CATCH_UP_SECONDS) as store:
        return _overview([_project_overview(store)], access.problems(store))


def view_all() -> Overview:
    """A project that cannot be read is named, and does not keep the others off the page."""
    projects, faults = access.in_each_project("view", _project_overview)
    if not (projects or faults):
        raise HandoverError("handover is not on in any project. Run `handover on` in one.")
    return _overview(projects, faults)


def page_of_project(project: Project) -> Path:
    return project.state / "view.html"


def page_of_all() -> Path:
    return Path(folders.state_folder(), "records", "all-projects.html")


def delete_page(project: Project) -> None:
    """Delete the pages in our own folders that may quote this project."""
    for path in (page_of_project(project), page_of_all()):
        path.unlink(missing_ok=True)


def default_path(project: Project | None) -> Path:
    """Where the page of one project goes, or of them all."""
    if project:
        return page_of_project(project)
    page_of_all().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return page_of_all()


def require_free(path: Path, force: bool) -> None:
    if not path.parent.is_dir():
        raise HandoverError(f"The folder {path.parent} does not exist. Create it, or name another file.")
    if path.exists() and not path.is_file():
        raise HandoverError(f"{path} is not a regular file. Name another.")
    if not force:
        files.require_replaceable(path, (_GENERATOR_TAG,), "is not a page that handover wrote")


def write_page(path: Path, html: Iterable[str]) -> None:
    # A file that is replaced keeps its mode.
    if path.exists() and stat.S_IMODE(path.stat().st_mode) != _PRIVATE:
        path.chmod(_PRIVATE)
    files.write_atomic(path, (piece.encode("utf-8", "replace") for piece in html), _PRIVATE)


def _overview(projects: list[ProjectOverview], problems: list[str]) -> Overview:
    marks = tuple(mark for project in projects for mark in Project.at(project.root).forgotten())
    try:
        own = tuple(LastingItem(rule, "") for rule in personal_rules.rules(Cleaner(True, marks)))
    except HandoverError as error:
        own, problems = (), [*problems, str(error)]
    return Overview(tuple(projects), own, tuple(problems), time.time())


def _project_overview(store: Store) -> ProjectOverview:
    with store.snapshot():
        topics = store.topics.all()
        return ProjectOverview(
            worktree=store.project.worktree,
            unfinished=_unfinished(store),
            topics=tuple(topics),
            titles=_titles(store, topics),
            rules=_lasting(store, Kind.RULE),
            facts=_lasting(store, Kind.FACT),
            briefs=_briefs(store, store.topics.joined()),
            queue=_queue(store),
            counts_unattended=store.counts_unattended(),
        )


def _unfinished(store: Store) -> tuple[UnfinishedWork, ...]:
    """git is asked once for each worktree."""
    unattended = store.counts_unattended()
    cut = [*store.topics.cut(_MOST_CUT, unattended), *store.topics.left_cut(_MOST_LEFT_CUT, unattended)]
    others = [topic for topic in store.topics.latest(_LATEST, unattended) if topic not in cut]
    topics = [*store.assess(cut), *(topic for topic in store.assess(others) if topic.is_unfinished)]
    found = []
    for root, there in grouped(topics, lambda topic: topic.root).items():
        worktree = (store.project.sibling(root) or store.project).worktree
        dirty, branch = git.dirty_files(worktree) or frozenset(), worktree.branch()
        for topic in there:
            names = topic_ranking.files_of(store.db.connection(), topic.id)
            uncommitted = tuple(name for name in names if name in dirty and topic.branch == branch)
            found.append(UnfinishedWork(topic, Path(worktree.root), uncommitted))
    return tuple(found)


def _titles(store: Store, topics: list[Topic]) -> dict[str, str]:
    """A topic whose title has left the note keeps the last that it had."""
    goals = filter(is_shown, reversed(store.items.of_kind(Kind.GOAL)))
    latest = {goal.topic: goal.text for goal in sorted(goals, key=lambda goal: goal.state is State.OPEN)}
    return {topic.id: one_line(latest.get(topic.id, topic.branch)) for topic in topics}


def _lasting(store: Store, kind: Kind) -> tuple[LastingItem, ...]:
    found = []
    for item in reversed(store.items.open_of_kind(kind)):
        turn = store.turns.numbered(item.source.session, item.source.turn)
        found.append(LastingItem(item, turn.topic if turn else ""))
    return tuple(found)


def _briefs(store: Store, joined: dict[str, str]) -> tuple[GivenBrief, ...]:
    def now_called(topic: str) -> str:
        return now_called(joined[topic]) if topic in joined else topic

    return tuple(replace(given, topic=now_called(given.topic)) for given in store.briefs.newest(_MOST_BRIEFS))


def _queue(store: Store) -> QueueSummary:
    now = time.time()
    failures = []
    for job in reversed(store.jobs.in_state(JobState.FAILED)[-_MOST_FAILURES:]):
        topic = store.topics.of_session(job.session)
        failures.append(FailedJob(job, topic.id if topic else ""))
    return QueueSummary(
        failures=tuple(failures),
        counts=store.jobs.counts(),
        jobs=tuple(reversed(store.jobs.in_state(*UNFINISHED, JobState.FAILED)[-_MOST_JOBS:])),
        runs=tuple(store.calls.newest(_MOST_RUNS)),
        last_day=store.calls.spending(now - _DAY, now),
        kept=store.calls.spending(0, now),
    )
