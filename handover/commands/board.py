"""`board`: each branch that has work, with its topics, in one project or in all."""

from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from handover.commands import access, health
from handover.commands.health import Health
from handover.host import files, folders, git, merges
from handover.ingest import catch_up, sheets, topic_closing, tracked_notes
from handover.model.items import BlockItem, Closed, FailureItem, Kind, RuleItem, TodoItem, only
from handover.model.topic import FINISHED
from handover.note import markdown
from handover.note.header import Mention
from handover.note.sheet import BranchStatus, Sheet
from handover.project import Project
from handover.store.store import Store
from handover.text import epoch

_LISTED_TOPICS = 8
_MOST_CUT = 5
_LATEST = 3


class BranchRow(Struct, frozen=True):
    branch: str
    status: BranchStatus
    title: str
    updated: float
    issue: str
    pr: str
    current: bool = False
    # "merged" or "deleted" if the note can be pruned.
    prunable: str = ""
    topics: tuple[Mention, ...] = ()


def board(project: Project) -> list[BranchRow]:
    with access.read_up(project, "board") as store:
        return rows(store)


def rows(store: Store) -> list[BranchRow]:
    """Every branch that has work in the ledger or a tracked note here, the current one first."""
    project = store.project
    catch_up.follow_all_renames(store)
    in_files, noted = tracked_notes.branch_files(project), noted_branches(store)
    merged = merges.merged_branches(
        project.worktree, {*in_files, *noted} - set(project.worktree.trunk_names())
    )
    topic_closing.look_for_merges(store)
    # Work that was cut on a merged branch is new work.
    merged -= {branch for branch in merged if store.topics.cut_on(branch, 1)}
    found = {branch: _from_file(project, branch, path) for branch, path in in_files.items()}
    unattended = store.counts_unattended()
    found |= {branch: _from_store(store, branch, unattended) for branch in noted}
    prunable, current = _prunable(project, set(found), set(merged)), project.worktree.branch()
    for row in found.values():  # Its branch comes back with the pull.
        if any(mention.topic.is_pull_undone and not mention.topic.closed for mention in row.topics):
            prunable.pop(row.branch, None)
    marked = [
        replace(row, current=name == current, prunable=prunable.get(name, "")) for name, row in found.items()
    ]
    return sorted(marked, key=lambda row: (not row.current, -row.updated))


def noted_branches(store: Store) -> set[str]:
    return {*store.items.noted_branches(), *store.topics.unresolved_branches()}


class LatestTopics(NamedTuple):
    """A project's unfinished topics, and then its latest others."""

    root: Path
    unfinished: tuple[Mention, ...]
    others: tuple[Mention, ...]

    @property
    def urgency(self) -> tuple[bool, bool, float]:
        topics = [mention.topic for mention in (*self.unfinished, *self.others)]
        updated = max((topic.updated for topic in topics), default=0)
        return any(topic.has_unanswered_turn for topic in topics), bool(self.unfinished), updated


class BranchState(NamedTuple):
    branch: str
    # The topic that the note shows, with its open to-dos and the checks that failed.
    topic: Mention | None
    todos: list[str]
    failing: list[str]
    blocked: str
    rules: int
    latest: LatestTopics
    recording: Health


def board_of_all() -> tuple[list[LatestTopics], list[str]]:
    """The projects with cut work come first. The second list says why some could not be read."""
    found, problems = access.in_each_project("board", latest)
    return sorted(found, key=lambda project: project.urgency, reverse=True), problems


def latest(store: Store) -> LatestTopics:
    unattended = store.counts_unattended()
    cut = [*store.topics.cut(_MOST_CUT, unattended), *store.topics.left_cut(_MOST_CUT, unattended)]
    cut = cut[:_MOST_CUT]
    others = [topic for topic in store.topics.latest(_LATEST + len(cut), unattended) if topic not in cut]
    shown = others[: max(_LATEST - len(cut), 1)]
    return LatestTopics(store.project.root, sheets.mentions(store, cut), sheets.mentions(store, shown))


def branch_state(project: Project) -> BranchState:
    with access.caught_up(project, "show") as store:
        branch = project.worktree.branch()
        topic = store.shown_topic(branch)
        id, mention = "", None
        if topic:
            id, mention = topic.id, sheets.mentions(store, [topic])[0]
        items = store.items.open_in(branch, id)
        todos = sorted(only(TodoItem, items), key=lambda todo: todo.position)
        failures = sorted(only(FailureItem, items), key=lambda failure: failure.count)
        if mention and mention.topic.state == FINISHED:  # Its files were changed after those failures.
            failures = []
        return BranchState(
            branch,
            mention,
            [todo.text for todo in todos],
            [failure.text for failure in failures],
            " ".join(block.text for block in only(BlockItem, items)),
            len(only(RuleItem, items)),
            latest(store),
            health.of(store),
        )


def imported_topics(project: Project, limit: int) -> tuple[tuple[Mention, ...], int]:
    """The latest imported topics, and how many there are."""
    with Store.open(project) as store:
        unattended = store.counts_unattended()
        topics = store.topics.imported(limit, unattended)
        return sheets.mentions(store, topics), store.topics.count_imported(unattended)


def _from_store(store: Store, branch: str, unattended: bool) -> BranchRow:
    listed = store.topics.on(branch, _LISTED_TOPICS, unattended)
    cut = store.topics.cut_on(branch, _LISTED_TOPICS, unattended)
    topics = [topic for topic in dict.fromkeys([*listed, *cut]) if topic.closed != Closed.RESOLVED]
    latest, id = None, ""
    if topics:
        latest = next((topic for topic in topics if not topic.closed), topics[0])
        id = latest.id
    sheet = Sheet(store.items.open_in(branch, id), branch, "", topic=latest)
    texts = {kind: item.text for kind in (Kind.ISSUE, Kind.PR) if (item := sheet.newest(kind))}
    issue, pr = texts.get(Kind.ISSUE, ""), texts.get(Kind.PR, "")
    return BranchRow(
        branch, sheet.status, sheet.title, sheet.updated, issue, pr, topics=sheets.mentions(store, topics)
    )


def _from_file(project: Project, branch: str, path: Path) -> BranchRow:
    document = markdown.parse(project.cleaner(files.read_text(path)))
    front = document.front
    issue, pr = (front.get(key, "").lstrip("#") for key in ("issue", "pr"))
    is_blocked = front.get("status", "").lower() == BranchStatus.BLOCKED
    status = BranchStatus.BLOCKED if is_blocked else BranchStatus.ACTIVE
    return BranchRow(
        branch, status, document.title, epoch(front.get("updated")) or path.stat().st_mtime, issue, pr
    )


def _prunable(project: Project, names: set[str], merged: set[str]) -> dict[str, str]:
    local, remote = git.branches(project.root)
    if not local:  # No git, no commit, or git did not answer: nothing can be shown to be gone.
        return {}
    in_use = {folders.locate(root).branch() for root in git.worktree_roots(project.worktree)}
    idle = names - in_use - set(project.worktree.trunk_names())
    return dict.fromkeys(idle - local - remote, "deleted") | dict.fromkeys(idle & merged, "merged")
