"""`pin`: a rule in the user's own words."""

from msgspec import Struct
from msgspec.structs import replace

from handover.commands import access, save
from handover.ingest import note_file
from handover.model.items import ConstraintItem, Item, Reason, RuleItem, RuleStatus, item_id
from handover.project import Project, personal_rules
from handover.store import journal
from handover.store.store import Store


class Pinned(Struct, frozen=True):
    rule: Item
    problems: list[str]


def pin(project: Project, text: str, this_branch: bool = False) -> Pinned:
    with access.caught_up(project, "pin", to_change=True) as store:
        return Pinned(_add(store, text, this_branch), access.problems(store))


def pin_for_user(project: Project, text: str) -> Pinned:
    rule = replace(save.by_hand(project, RuleItem, text), status=RuleStatus.PERSONAL)
    personal_rules.add(rule)
    return Pinned(rule, [])


def _add(store: Store, text: str, this_branch: bool) -> Item:
    branch = store.project.worktree.branch()
    rule = save.by_hand(store.project, RuleItem, text)
    if this_branch:
        rule = replace(rule, branch=branch)
    journal.bring_back(store.project, [(rule.text, rule.source.at)])
    topic = store.shown_topic(branch)
    id = topic.id if topic else ""
    with store.items.editing(branch, id) as ledger:
        for same in (*ledger.of(RuleItem, branch), *ledger.of(ConstraintItem, branch)):
            if same.id == item_id(same.kind, rule.text):
                ledger.close(same, Reason.REPLACED)
        ledger.put(rule)
    note_file.publish(store, "pin")
    return rule
