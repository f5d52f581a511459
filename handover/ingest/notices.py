"""The single lines that the user is shown in a session."""

import math
from collections.abc import Sequence

from handover.extract.rule_changes import RuleExtractor
from handover.model.items import Item, RuleItem
from handover.store.flags import ANY_SESSION, or_next
from handover.store.store import Store
from handover.text import clip, one_line

_STOPPED = "summarizer-stopped"
_HOW = "`handover rules` lists them, and `handover rules drop ID` ends one."


def about_rules(store: Store, session: str, extractor: RuleExtractor) -> None:
    holding = {rule.id for rule in extractor.context.of(RuleItem)}
    made = [rule for rule in extractor.made if rule.id in holding]
    tell(store, or_next(session), " ".join(filter(None, (_kept(extractor.ambiguous), _new(made)))))


def about_picked(store: Store, rules: list[Item]) -> None:
    """In whichever session comes next: the model is often called because one has ended."""
    if rules:
        tell(store, ANY_SESSION, f"the model picked: {_new(rules)}")


def about_summarizer(store: Store, works: bool) -> None:
    """Once for each time that it stops working, in whichever session comes next."""
    if works:
        store.flags.drop(_STOPPED)
    elif store.flags.claim(_STOPPED, "", math.inf):
        tell(store, ANY_SESSION, "the summarizer has stopped working. `handover doctor` says why.")


def tell(store: Store, session: str, words: str) -> None:
    if words:
        store.flags.notify(session, f"handover: {words}")


def _quoted(rule: Item) -> str:
    return f'"{clip(one_line(rule.text), 120)}"'


def _new(rules: Sequence[Item]) -> str:
    if not rules:
        return ""
    if len(rules) > 1:
        return f"{len(rules)} new rules, the last {_quoted(rules[-1])}. {_HOW}"
    rule = rules[0]
    return f"new rule {_quoted(rule)}. If it is not meant to last: `handover rules drop {rule.id[:6]}`"


def _kept(rules: list[Item]) -> str:
    """A withdrawal that ended nothing."""
    if not rules:
        return ""
    if len(rules) > 1:
        return f"that could mean {len(rules)} rules, so none was ended. {_HOW}"
    rule = rules[0]
    return f"the rule {_quoted(rule)} still holds. To end it: `handover rules drop {rule.id[:6]}`."
