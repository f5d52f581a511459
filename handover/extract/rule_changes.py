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
    context: SessionContext
    # What this session has withdrawn, in case it rewinds.
    withdrawn: list[BindingItem] = []
    # For telling the user: the new rules, and those that a withdrawal could have meant.
    made: list[RuleItem] = []
    ambiguous: list[Item] = []
    # Off for a run that no person attends.
    makes_rules: bool = True

    def apply(self, words: str, doubtful: bool = False) -> None:
        """Words that may not be a person's can only constrain their own topic."""
        context = self.context
        trusted = self.makes_rules and not doubtful
        if trusted:
            self._withdraw(words)
        for found in rules.find_instructions(words):
            known = context.ledger.get(RuleItem, EVERYWHERE, item_id(Kind.RULE, found.text))
            if known and known.is_users:
                continue
            if found.lasting and trusted:
                rule = context.item(RuleItem, found.text, Origin.USER)
                self.made.append(rule)
                context.ledger.add(rule)
            elif found.candidate and trusted:
                context.add(ConstraintItem, found.text, Origin.USER, status=RuleStatus.CANDIDATE)
            else:
                context.add(ConstraintItem, found.text, Origin.USER)

    def retract(self, words: str, turn: int, others: list[str]) -> None:
        """Undo what some words of a turn did, unless its `others` do the same."""
        context = self.context
        gave = {found.text for found in rules.find_instructions(words)}
        for item in (*context.own(RuleItem), *context.own(ConstraintItem)):
            is_theirs = item.source.turn == turn and item.text in gave and not item.pinned
            if is_theirs and not any(item.text in other for other in others):
                context.ledger.drop(item)
                self.made = [rule for rule in self.made if rule.id != item.id]
        in_turn = [item for item in self.withdrawn if item.withdrawal == withdrawal_in(context.session, turn)]
        if in_turn:
            ended = rules.withdrawn(words, [item.text for item in in_turn]).ended
            self._restore([item for item in in_turn if item.text in ended])

    def rewind(self, turns: list[int]) -> None:
        """Take back the withdrawals of abandoned turns."""
        withdrawals = {withdrawal_in(self.context.session, turn) for turn in turns}
        self._restore([item for item in self.withdrawn if item.withdrawal in withdrawals])
        self.made = [rule for rule in self.made if rule.source.turn not in turns]

    def _withdraw(self, words: str) -> None:
        context = self.context
        bound = [*context.of(RuleItem), *context.of(ConstraintItem)]
        if not bound:
            return
        taken = rules.withdrawn(words, [item.text for item in bound])
        for item in bound:
            if item.text in taken.ended and not item.pinned:
                ended = replace(item, withdrawal=withdrawal_in(context.session, context.progress.turn))
                self.withdrawn.append(ended)
                context.ledger.close(ended, Reason.WITHDRAWN)
            elif item.text in (*taken.ambiguous, *taken.ended) and item.kind is Kind.RULE:
                self.ambiguous.append(item)

    def _restore(self, items: list[BindingItem]) -> None:
        for item in items:
            self.context.ledger.put(replace(item, state=State.OPEN, reason=None, withdrawal=""))
        self.withdrawn = [item for item in self.withdrawn if item not in items]


def withdrawal_in(session: str, turn: int | str = "") -> str:
    """An item's `withdrawal`. Without a turn, it is the start of every one in the session."""
    return f"withdrawn in session {session}, turn {turn}"
