"""The board: each branch that has work, with its topics."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from handover.host import files, git, merges, places
from handover.items import Closed, Kind
from handover.note import markdown
from handover.note.header import Mention
from handover.note.sheet import BranchStatus, Sheet
from handover.pipeline import closing, sheets, sync
from handover.project import Project
from handover.service import access
from handover.store import tracked
from handover.store.handle import Store
from handover.text import epoch

_LISTED_TOPICS = 8


class Row(Struct, frozen=True):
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


def board(project: Project) -> list[Row]:
    with access.read_up(project, "board") as store:
        return rows(store)


def rows(store: Store) -> list[Row]:
    """Every branch that has work in the ledger or a tracked note here, the current one first."""
    project = store.project
    sync.follow_all_renames(store)
    in_files, noted = tracked.branch_files(project), noted_branches(store)
    merged = merges.merged_branches(project.place, {*in_files, *noted} - set(project.place.trunk_names()))
    closing.look_for_merges(store)
    # Work that was cut on a merged branch is new work.
    merged -= {branch for branch in merged if store.topics.cut_on(branch, 1)}
    found = {branch: _from_file(project, branch, path) for branch, path in in_files.items()}
    unattended = store.counts_unattended()
    found |= {branch: _from_store(store, branch, unattended) for branch in noted}
    prunable, current = _prunable(project, set(found), set(merged)), project.place.branch()
    marked = [
        replace(row, current=name == current, prunable=prunable.get(name, "")) for name, row in found.items()
    ]
    return sorted(marked, key=lambda row: (not row.current, -row.updated))


def noted_branches(store: Store) -> set[str]:
    return {*store.items.noted_branches(), *store.topics.unresolved_branches()}


def _from_store(store: Store, branch: str, unattended: bool) -> Row:
    listed = store.topics.on(branch, _LISTED_TOPICS, unattended)
    cut = store.topics.cut_on(branch, _LISTED_TOPICS, unattended)
    topics = [topic for topic in dict.fromkeys([*listed, *cut]) if topic.closed != Closed.RESOLVED]
    latest = next(iter(topics), None)
    sheet = Sheet(store.items.open_in(branch, latest.id if latest else ""), branch, "", topic=latest)
    issue, pr = (item.text if (item := sheet.first(kind)) else "" for kind in (Kind.ISSUE, Kind.PR))
    return Row(
        branch, sheet.status, sheet.title, sheet.updated, issue, pr, topics=sheets.mentions(store, topics)
    )


def _from_file(project: Project, branch: str, path: Path) -> Row:
    document = markdown.parse(project.cleaner(files.read_text(path)))
    front = document.front
    issue, pr = (front.get(key, "").lstrip("#") for key in ("issue", "pr"))
    is_blocked = front.get("status", "").lower() == BranchStatus.BLOCKED
    status = BranchStatus.BLOCKED if is_blocked else BranchStatus.ACTIVE
    return Row(branch, status, document.title, epoch(front.get("updated")) or path.stat().st_mtime, issue, pr)


def _prunable(project: Project, names: set[str], merged: set[str]) -> dict[str, str]:
    local, remote = git.branches(project.root)
    if not local:  # No git, no commit, or git did not answer: nothing can be shown to be gone.
        return {}
    in_use = {places.locate(root).branch() for root in git.worktree_roots(project.place)}
    idle = names - in_use - set(project.place.trunk_names())
    return dict.fromkeys(idle - local - remote, "deleted") | dict.fromkeys(idle & merged, "merged")
