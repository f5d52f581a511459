"""What the user's words do to the rules and constraints."""

from msgspec import Struct
from msgspec.structs import replace

from handover.extract import rules
from handover.extract.context import SessionContext
from handover.model.items import (
    EVERYWHERE,
    BindingItem,
    ConstraintItem,
    Item,
    Kind,
    Origin,
    Reason,
    RuleItem,
    RuleStatus,
    State,
    item_id,
)


class RuleExtractor(Struct):
    page: SessionContext
    # What this session has withdrawn, in case it rewinds.
    withdrawn: list[BindingItem] = []
    # For telling the user: the new rules, and those that a withdrawal could have meant.
    made: list[RuleItem] = []
    ambiguous: list[Item] = []
    # Off for a run that no person attends.
    makes_rules: bool = True

    def hear(self, words: str, doubtful: bool = False) -> None:
        """Words that may not be a person's can only constrain their own topic."""
        trusted = self.makes_rules and not doubtful
        if trusted:
            self._withdraw(words)
        for found in rules.find_instructions(words):
            if not self._is_rule(found.text):
                self._bind(found, trusted)

    def _is_rule(self, text: str) -> bool:
        rule = self.page.ledger.get(RuleItem, EVERYWHERE, item_id(Kind.RULE, text))
        return rule is not None and rule.is_users

    def _bind(self, found: rules.Instruction, trusted: bool) -> None:
        if found.lasting and trusted:
            self.made.append(rule := self.page.item(RuleItem, found.text, Origin.USER))
            self.page.ledger.add(rule)
        else:
            status = RuleStatus.CANDIDATE if found.candidate and trusted else None
            self.page.add(ConstraintItem, found.text, Origin.USER, status=status)

    def _withdraw(self, words: str) -> None:
        page = self.page
        bound = [*page.of(RuleItem), *page.of(ConstraintItem)]
        if not bound:
            return
        taken = rules.withdrawn(words, [item.text for item in bound])
        for item in bound:
            if item.text in taken.ended and not item.pinned:
                self.withdrawn.append(
                    ended := replace(item, withdrawal=mark(page.session, page.progress.turn))
                )
                page.ledger.close(ended, Reason.WITHDRAWN)
            elif item.text in (*taken.ambiguous, *taken.ended) and item.kind is Kind.RULE:
                self.ambiguous.append(item)

    def retract(self, words: str, turn: int, others: list[str]) -> None:
        """Undo what some words of a turn did, unless its `others` do the same."""
        page = self.page
        gave = {found.text for found in rules.find_instructions(words)}
        for item in (*page.own(RuleItem), *page.own(ConstraintItem)):
            is_theirs = item.source.turn == turn and item.text in gave and not item.pinned
            if is_theirs and not any(item.text in other for other in others):
                page.ledger.drop(item)
                self.made = [rule for rule in self.made if rule.id != item.id]
        in_turn = [item for item in self.withdrawn if item.withdrawal == mark(page.session, turn)]
        ended = rules.withdrawn(words, [item.text for item in in_turn]).ended if in_turn else ()
        self._restore([item for item in in_turn if item.text in ended])

    def rewind(self, turns: list[int]) -> None:
        """Take back the withdrawals of abandoned turns."""
        marks = {mark(self.page.session, turn) for turn in turns}
        self._restore([item for item in self.withdrawn if item.withdrawal in marks])
        self.made = [rule for rule in self.made if rule.source.turn not in turns]

    def _restore(self, items: list[BindingItem]) -> None:
        for item in items:
            self.page.ledger.put(replace(item, state=State.OPEN, reason=None, withdrawal=""))
        self.withdrawn = [item for item in self.withdrawn if item not in items]


def mark(session: str, turn: int | str = "") -> str:
    return f"withdrawn in session {session}, turn {turn}"
