"""Each branch's note as a whole: the board, blocking, resolving and pruning."""

from dataclasses import dataclass, replace
from pathlib import Path

from handover.errors import HandoverError
from handover.host import files, git, places
from handover.install import templates
from handover.items import Kind, Reason
from handover.note import markdown, render
from handover.pipeline import absorb, publish, sheets, sync
from handover.project import Project
from handover.service import access, notes
from handover.store import tracked
from handover.store.handle import Store
from handover.text import epoch


@dataclass(frozen=True, slots=True)
class Row:
    branch: str
    status: str
    title: str
    updated: float
    issue: str
    pr: str
    current: bool = False
    # "merged" or "deleted" if the note can be pruned.
    prunable: str = ""


@dataclass(frozen=True, slots=True)
class Resolved:
    branch: str
    # The version that brings the work back; None after a dry run.
    undo: int | None
    # The tracked note that was deleted.
    deleted: Path | None = None
    why: str = ""


def board(project: Project) -> list[Row]:
    with access.caught_up(project, "board") as store:
        return rows(store)


def rows(store: Store) -> list[Row]:
    """Every branch that has open work in the ledger or a tracked note here, the current one first."""
    project = store.project
    sync.follow_all_renames(store)
    found = {
        branch: _from_file(project, branch, path) for branch, path in tracked.branch_files(project).items()
    }
    found |= {branch: _from_store(store, branch) for branch in store.items.open_branches()}
    prunable, current = _prunable(project, set(found)), project.place.branch()
    marked = [
        replace(row, current=name == current, prunable=prunable.get(name, "")) for name, row in found.items()
    ]
    return sorted(marked, key=lambda row: (not row.current, -row.updated))


def _from_store(store: Store, branch: str) -> Row:
    sheet = render.Sheet(store.items.open_on(branch), branch, "")
    issue, pr = (item.text if (item := sheet.first(kind)) else "" for kind in (Kind.ISSUE, Kind.PR))
    status = "blocked" if sheet.first(Kind.BLOCK) else "active"
    return Row(branch, status, sheet.title, sheet.latest.source.at if sheet.latest else 0, issue, pr)


def _from_file(project: Project, branch: str, path: Path) -> Row:
    document = markdown.parse(project.cleaner(files.read_text(path)))
    front = document.front
    issue, pr = (front.get(key, "").lstrip("#") for key in ("issue", "pr"))
    status = "blocked" if front.get("status", "").lower() == "blocked" else "active"
    return Row(branch, status, document.title, epoch(front.get("updated")) or path.stat().st_mtime, issue, pr)


def _prunable(project: Project, names: set[str]) -> dict[str, str]:
    local, remote = git.branches(project.root)
    if not local:  # No git, no commit, or git did not answer: nothing can be shown to be gone.
        return {}
    trunks = git.trunk_names(project.place)
    in_use = {places.locate(root).branch() for root in git.worktree_roots(project.place)}
    idle = names - in_use - set(trunks)
    targets = _trunk_refs(trunks, local, remote)
    merged = [name for name in idle & local if any(git.merged(project.root, name, ref) for ref in targets)]
    return dict.fromkeys(idle - local - remote, "deleted") | dict.fromkeys(merged, "merged")


def _trunk_refs(trunks: list[str], local: set[str], remote: set[str]) -> list[str]:
    trunk = next((name for name in trunks if name in local | remote), None)
    places = (("refs/heads", local), ("refs/remotes/origin", remote))
    return [f"{prefix}/{trunk}" for prefix, names in places if trunk in names]


def block(project: Project, reason: str | None) -> bool:
    """Mark the current branch as blocked, or clear that with None. Returns whether it was blocked before."""
    with access.caught_up(project, "block", to_change=True) as store:
        branch = project.place.branch()
        _keep_version(store, branch, "before block")
        with store.items.editing(branch) as ledger:
            before = ledger.of(Kind.BLOCK, branch)
            for old in before:
                ledger.close(old, Reason.RESOLVED)
            if reason is not None:
                ledger.put(notes.by_hand(project, Kind.BLOCK, reason))
        publish.publish(store, "block")
        return bool(before)


def _keep_version(store: Store, branch: str, cause: str) -> int:
    sheet = sheets.sheet(store, branch)
    return store.versions.add(
        render.render(sheet, templates.load(store.project)[0]), branch, cause, sheet.items
    )


def resolve(project: Project, branch: str | None) -> Resolved:
    with access.caught_up(project, "resolve", to_change=True) as store:
        return close(store, branch or project.place.branch(), "resolve")


def prune(project: Project, dry_run: bool) -> list[Resolved]:
    with access.caught_up(project, "prune", to_change=not dry_run) as store:
        gone = [row for row in rows(store) if row.prunable]
        if dry_run:
            return [Resolved(row.branch, None, why=row.prunable) for row in gone]
        return [replace(close(store, row.branch, "prune"), why=row.prunable) for row in gone]


def close(store: Store, branch: str, cause: str) -> Resolved:
    """Close a branch's work and delete its tracked note."""
    file = tracked.branch_files(store.project).get(branch)
    with publish.lock(store.project):
        if file:
            absorb.absorb(store, file, branch)  # Its rules outlive it, and its work can be restored.
        elif branch not in store.items.open_branches():
            raise HandoverError(
                f"The branch {branch} has no open note. `handover board` lists those that do."
            )
        version = _keep_version(store, branch, f"before {cause}")
        with store.items.editing(branch) as ledger:
            for item in ledger.all():
                if item.kind is not Kind.RULE:
                    ledger.close(item, Reason.RESOLVED)
            store.worktrees.outdate_all()
        if file:
            file.unlink(missing_ok=True)
    publish.publish(store, cause)
    return Resolved(branch, version, file)
