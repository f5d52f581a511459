"""`rules`: list the user's rules and the candidates, and keep or drop one."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from handover.commands import access
from handover.errors import HandoverError
from handover.ingest import catch_up
from handover.model.items import (
    BindingItem,
    Item,
    Kind,
    Origin,
    Reason,
    RuleItem,
    item_id,
    make_item,
    oldest_first,
    only,
)
from handover.project import Project, personal_rules
from handover.store.store import Store

# Such a rule holds in every project, so a slip of one character must not end it.
_SHORTEST_PERSONAL_ID = 4


class Rules(Struct, frozen=True):
    rules: Sequence[BindingItem]
    # Constraints that sound lasting, or were said in several topics.
    candidates: Sequence[BindingItem]


def rules(project: Project) -> Rules:
    """Outside a project, the personal rules alone."""
    own = only(RuleItem, personal_rules.rules(project.cleaner))
    if own and not project.known:
        return Rules(own, [])
    with access.caught_up(project, "rules") as store:
        known = _stored_rules(store)
    return Rules([*own, *known.rules], known.candidates)


def keep(project: Project, id: str) -> Item:
    """Make a candidate a rule, or confirm a rule. Either is then pinned."""
    with access.caught_up(project, "rules", to_change=True) as store:
        item = _named(store, id)
        rule = replace(_as_rule(item), origin=Origin.HAND, status=None, markdown="", came_from="")
        with store.items.editing(rule.branch) as ledger:
            ledger.put(rule)
        catch_up.write_outdated(store, "rules keep", [project.worktree.root])
        return rule


def drop(project: Project, id: str) -> Item:
    """End a rule, or have a candidate no longer offered. It stays a constraint in its own topic."""
    own = [rule for rule in personal_rules.rules(project.cleaner) if _is_named(rule, id)]
    if len(own) == 1 and len(id.strip()) >= _SHORTEST_PERSONAL_ID:
        personal_rules.remove(own[0], project.cleaner)
        return own[0]
    if not project.known:
        raise HandoverError(f"No personal rule has the id {id}. `handover rules` lists them.")
    with access.caught_up(project, "rules", to_change=True) as store:
        item = _named(store, id)
        with store.items.editing(item.branch) as ledger:
            ledger.close(_as_rule(item), Reason.DELETED)
        catch_up.write_outdated(store, "rules drop", [project.worktree.root])
        return item


def _stored_rules(store: Store) -> Rules:
    holding = oldest_first(only(RuleItem, store.items.open_of_kind(Kind.RULE)))
    settled = {item_id(Kind.CONSTRAINT, rule.text) for rule in store.items.of_kind(Kind.RULE)}
    candidates = {item.id: item for item in reversed(store.items.candidates()) if item.id not in settled}
    return Rules(holding, list(candidates.values()))


def _as_rule(item: Item) -> RuleItem:
    if isinstance(item, RuleItem):
        return item
    return make_item(RuleItem, item.text, "", item.origin, item.source)


def _is_named(item: Item, id: str) -> bool:
    return bool(id.strip()) and item.id.startswith(id.strip().lower())


def _named(store: Store, id: str) -> Item:
    known = _stored_rules(store)
    found = [item for item in (*known.rules, *known.candidates) if _is_named(item, id)]
    if len({item.id for item in found}) > 1:
        raise HandoverError(f"Several ids start with {id}. Give more of it.")
    if not found:
        raise HandoverError(f"No rule or candidate has the id {id}. `handover rules` lists them.")
    return found[0]
