"""A note's material, taken from the store and checked against the worktree."""

from dataclasses import replace

from handover.host import git
from handover.items import Item, Kind
from handover.note.lines import Style
from handover.note.render import Sheet
from handover.store.handle import Store


def sheet(store: Store, branch: str | None = None) -> Sheet:
    project = store.project
    current = project.place.branch()
    branch = branch or current
    items = store.items.open_on(branch)
    names = [item.text for item in items if _is_inside(item)]
    dirty = git.dirty_files(project.place) if names and branch == current else None
    if dirty is not None:  # An ignored file is neither committed nor uncommitted.
        unknown = set(names) - dirty - git.tracked(project.place, *names)
        items = [
            replace(i, status=i.status or "untracked") if i.kind is Kind.FILE and i.text in unknown else i
            for i in items
        ]
    level = store.worktrees.get(project.place.root).level or int(project.settings.number("note.level"))
    name = project.root.name if git.is_trunk(project.place, branch) else branch
    budget = int(project.settings.number("note.budget"))
    return Sheet(items, branch, name, store.turns.last_commit(branch), Style(dirty=dirty), level, budget)


def _is_inside(item: Item) -> bool:
    return item.kind is Kind.FILE and item.text[0] not in "/~" and "../" not in item.text
