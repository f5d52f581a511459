"""Each branch's note as a whole: the board, blocking, resolving and pruning."""

import contextlib
from dataclasses import dataclass
from pathlib import Path

from handover.errors import HandoverError
from handover.host import files, git, places
from handover.items import Kind, Reason
from handover.note import markdown, render, shared, template
from handover.pipeline import publish, sync
from handover.project import Project
from handover.service import memory
from handover.store import ledger as stored
from handover.store import revisions
from handover.text import epoch


@dataclass(frozen=True, slots=True)
class Row:
    branch: str
    status: str
    title: str
    updated: float
    issue: str
    pr: str
    current: bool
    # "merged" or "deleted" if the note can be pruned.
    prunable: str


def board(project: Project) -> list[Row]:
    """Every branch that has open work in the ledger or a tracked note here, the current one first."""
    sync.follow_all_renames(project)
    tracked, current = shared.branch_files(project), project.place.branch()
    noted = {branch for branch in stored.open_branches() if _work(branch)}
    prunable = _prunable(project, noted | set(tracked))
    rows = []
    for branch in noted | set(tracked):
        if branch in noted:
            sheet = render.Sheet(stored.open_items(branch), branch, "")
            issue, pr = (item.text if (item := sheet.first(kind)) else "" for kind in (Kind.ISSUE, Kind.PR))
            blocked, title, updated = (
                sheet.first(Kind.BLOCK) is not None,
                sheet.title,
                sheet.latest.source.at if sheet.latest else 0,
            )
        else:
            document = markdown.parse(project.cleaner(files.read_text(tracked[branch])))
            front, title = document.front, document.title
            issue, pr = (front.get(key, "").lstrip("#") for key in ("issue", "pr"))
            blocked = front.get("status", "").lower() == "blocked"
            updated = epoch(front.get("updated")) or tracked[branch].stat().st_mtime
        status = "blocked" if blocked else "active"
        rows.append(
            Row(branch, status, title, updated, issue, pr, branch == current, prunable.get(branch, ""))
        )
    return sorted(rows, key=lambda row: (not row.current, -row.updated))


def _work(branch: str) -> bool:
    return any(item.kind is not Kind.RULE for item in stored.open_items(branch))


def _prunable(project: Project, names: set[str]) -> dict[str, str]:
    local, remote = git.branches(project.root)
    if not local:  # No git, no commit, or git did not answer: nothing can be shown to be gone.
        return {}
    trunks = git.trunk_names(project.place)
    trunk = next((name for name in trunks if name in local | remote), None)
    targets = [f"refs/heads/{trunk}"] * (trunk in local) + [f"refs/remotes/origin/{trunk}"] * (
        trunk in remote
    )
    in_use = {places.locate(root).branch() for root in git.worktree_roots(project.place)}
    found = {}
    for name in names - in_use - set(trunks):
        if name in local:
            if any(git.merged(project.root, name, target) for target in targets):
                found[name] = "merged"
        elif name not in remote:
            found[name] = "deleted"
    return found


def block(project: Project, reason: str | None) -> bool:
    """Mark the current branch as blocked, or clear that with None. Returns whether it was blocked before."""
    branch = project.place.branch()
    _keep_version(project, branch, "before block")
    with stored.editing(branch) as ledger:
        before = ledger.of(Kind.BLOCK, branch)
        for old in before:
            ledger.close(old, Reason.RESOLVED)
        if reason is not None:
            ledger.put(memory.by_hand(project, Kind.BLOCK, reason))
    publish.publish(project, "block")
    return bool(before)


def _keep_version(project: Project, branch: str, cause: str) -> int:
    sheet = publish.sheet(project, branch)
    return revisions.record(
        render.render(sheet, template.load(project)[0]), branch, sheet.items, cause, always=True
    )


def resolve(project: Project, branch: str, cause: str = "resolve") -> tuple[int, Path | None]:
    """Close a branch's work and delete its tracked note. Returns the version that undoes it, and that file."""
    file = shared.branch_files(project).get(branch)
    with publish.lock(project):
        if file:
            publish.absorb(project, file, branch)  # Its rules outlive it, and its work can be restored.
        elif not _work(branch):
            raise HandoverError(
                f"The branch {branch} has no open note. `handover board` lists those that do."
            )
        version = _keep_version(project, branch, f"before {cause}")
        with stored.editing(branch) as ledger:
            for item in ledger.all():
                if item.kind is not Kind.RULE:
                    ledger.close(item, Reason.RESOLVED)
            stored.mark_stale()
        if file:
            with contextlib.suppress(FileNotFoundError):
                file.unlink()
    publish.publish(project, cause)
    return version, file
