"""The single lines that the user is shown in a session."""

import contextlib
from pathlib import Path

from handover.facts.binding import Binding
from handover.items import Item, Kind
from handover.project import Project
from handover.store import inbox
from handover.store.handle import Store
from handover.text import clip, one_line

_STOPPED = "summarizer-stopped"
_HOW = "`handover rules` lists them, and `handover rules drop ID` ends one."


def about_rules(store: Store, session: str, binding: Binding) -> None:
    holding = {rule.id for rule in binding.page.of(Kind.RULE)}
    made = [rule for rule in binding.made if rule.id in holding]
    tell(store.project, session, " ".join(filter(None, (_kept(binding.ambiguous), _new(made)))))


def about_picked(store: Store, session: str, rules: list[Item]) -> None:
    tell(store.project, session, f"the model picked: {_new(rules)}" if rules else "")


def about_summarizer(project: Project, works: bool) -> None:
    """Once for each time that it stops working, in whichever session comes next."""
    told = Path(project.place.file(inbox.STAMPS, _STOPPED))
    if works:
        told.unlink(missing_ok=True)
    elif not told.exists():
        inbox.stamp(project.place, _STOPPED)
        tell(project, inbox.ANY_SESSION, "the summarizer has stopped working. `handover doctor` says why.")


def tell(project: Project, session: str, words: str) -> None:
    if words and project.writable and project.settings.flag("notices"):
        with contextlib.suppress(OSError):  # A full disk must not cost the turn.
            inbox.notify(project.place, session, f"handover: {words}")


def _quoted(rule: Item) -> str:
    return f'"{clip(one_line(rule.text), 120)}"'


def _new(rules: list[Item]) -> str:
    if len(rules) > 1:
        return f"{len(rules)} new rules, the last {_quoted(rules[-1])}. {_HOW}"
    return "".join(
        f"new rule {_quoted(rule)}. If it is not meant to last: `handover rules drop {rule.id[:6]}`"
        for rule in rules
    )


def _kept(rules: list[Item]) -> str:
    """A withdrawal that ended nothing."""
    if len(rules) > 1:
        return f"that could mean {len(rules)} rules, so none was ended. {_HOW}"
    return "".join(
        f"the rule {_quoted(rule)} still holds. To end it: `handover rules drop {rule.id[:6]}`."
        for rule in rules
    )
