"""The user's rules."""

from dataclasses import dataclass, replace

from handover.items import Item, Kind, Reason, item_id
from handover.pipeline import publish
from handover.privacy import Forgotten, read_forgotten, write_forgotten
from handover.project import FORGOTTEN, Project
from handover.service import access, notes
from handover.store.handle import Store


@dataclass(frozen=True, slots=True)
class Pinned:
    rule: Item
    problems: list[str]


def pin(project: Project, text: str, this_branch: bool = False) -> Pinned:
    with access.caught_up(project, "pin", to_change=True) as store:
        return Pinned(add(store, text, this_branch), access.problems(store))


def add(store: Store, text: str, this_branch: bool) -> Item:
    branch = store.project.place.branch()
    rule = notes.by_hand(store.project, Kind.RULE, text)
    rule = replace(rule, branch=branch) if this_branch else rule
    _unforget(store.project, rule.text)
    with store.items.editing(branch) as ledger:
        for same in (*ledger.of(Kind.RULE, branch), *ledger.of(Kind.CONSTRAINT, branch)):
            if same.id == item_id(same.kind, rule.text):
                ledger.close(same, Reason.REPLACED)
        ledger.put(rule)
    publish.publish(store, "pin")
    return rule


def _unforget(project: Project, text: str) -> None:
    path, pinned = project.state / FORGOTTEN, Forgotten.of(text)
    marks = read_forgotten(path)
    if len(kept := [mark for mark in marks if mark.hash != pinned.hash]) < len(marks):
        write_forgotten(path, kept)
