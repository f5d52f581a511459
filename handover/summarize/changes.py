"""What a checked answer does to a topic's ledger. It ends no rule, and brings back nothing that was ended."""

from collections.abc import Mapping
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace

from handover.extract.cues import words
from handover.model.items import (
    ITEM_TYPES,
    AnItem,
    BindingItem,
    ConstraintItem,
    FactItem,
    GoalItem,
    Item,
    Kind,
    NoteItem,
    Origin,
    Provenance,
    Reason,
    RuleItem,
    RuleStatus,
    SummaryItem,
    TodoItem,
    item_id,
    make_item,
    newest_first,
)
from handover.model.ledger import Ledger
from handover.summarize.answer import AddedItem, CheckedAnswer, EndedItem
from handover.summarize.form import BadEntryError
from handover.summarize.quotation import overlap
from handover.text import clip

_MOST_FACTS = 8
# Two facts whose words are this much alike are one fact, before and after a change.
_SAME_FACT = 0.8
_BINDING = (Kind.RULE, Kind.CONSTRAINT)
# What left the note for these reasons may come back.
_MAY_RETURN = (Reason.OLD, Reason.REPLACED)


class Changes(Struct):
    ledger: Ledger
    branch: str
    # The turns that the answer is about, less any that were rewound during the call.
    sources: Mapping[int, Provenance]
    # The moment up to which the model has seen the topic.
    seen: Provenance
    # The branch label of a new fact.
    home_of_facts: str
    ended: list[Item] = []
    # For telling the user.
    new_rules: list[Item] = []

    def make(self, answer: CheckedAnswer) -> None:
        """Entries that do not fit the ledger as it is now join the answer's dropped ones."""
        for ended in answer.close:
            with answer.trying("close", ended.item.id):
                self._close(ended)
        for added in answer.add:
            with answer.trying("add", clip(added.text, 100)):
                self._add(added)
        for item_type, key, text in ((GoalItem, "title", answer.title), (SummaryItem, "state", answer.state)):
            with answer.trying(key, clip(text, 100)):
                self._replace(item_type, text)
        for heading, prose in answer.sections.items():
            self._section(heading, prose)

    def _of(self, item_type: type[AnItem]) -> list[AnItem]:
        return self.ledger.of(item_type, self.branch)

    def _source(self, turn: int) -> Provenance:
        if turn not in self.sources:
            raise BadEntryError("its turn was taken back")
        return self.sources[turn]

    def _close(self, ended: EndedItem) -> None:
        source = self._source(ended.turn)
        item = next((item for item in self._of(type(ended.item)) if item.id == ended.item.id), None)
        if item is None:
            raise BadEntryError("it is no longer open")
        is_finished = item.kind is Kind.TODO and ended.reason is Reason.SETTLED
        if item.pinned and not is_finished:
            raise BadEntryError("what a person wrote or pinned ends only by hand")
        if not _can_end(source, item):
            raise BadEntryError("the turn that it cites is not later than the item")
        if isinstance(item, RuleItem):
            if item.status is not RuleStatus.UNATTENDED:  # That status is what ends it once a person types.
                self.ledger.put(replace(item, status=RuleStatus.DOUBTED))
        elif isinstance(item, TodoItem) and is_finished:
            self._finish(item, source)
        else:
            self.ledger.close(item, ended.reason)
            self.ended.append(replace(item, reason=ended.reason))

    def _finish(self, todo: TodoItem, source: Provenance) -> None:
        """A to-do of the client's stays in its list, ticked. One of the model's is the model's word still."""
        if todo.origin is Origin.MODEL:
            self.ledger.close(todo, Reason.SETTLED)
        else:
            self.ledger.finish(todo, Reason.SETTLED, source)

    def _add(self, added: AddedItem) -> None:
        origin = Origin.USER if added.kind in _BINDING else Origin.MODEL
        branch = self.home_of_facts if added.kind is Kind.FACT else self.branch
        item = make_item(ITEM_TYPES[added.kind], added.text, branch, origin, self._source(added.turn))
        if self._was_ended(item):
            raise BadEntryError("it was ended before")
        if isinstance(item, BindingItem):
            self._bind(replace(item, status=added.status))
        elif words(item.text) in (words(known.text) for known in self.ledger.all()):
            raise BadEntryError("the note has it already")
        elif item.kind is Kind.FACT:
            self._learn(item)
        else:
            self.ledger.put(item)

    def _was_ended(self, item: Item) -> bool:
        return any(_bars(old, item) for old in self.ended if old.reason not in _MAY_RETURN)

    def _bind(self, item: BindingItem) -> None:
        if any(overlap(rule.text, item.text) for rule in self._of(RuleItem)):
            raise BadEntryError("it is a rule already")
        known = self.ledger.get(ConstraintItem, self.branch, item_id(Kind.CONSTRAINT, item.text))
        if item.kind is Kind.RULE:
            self._promote(known, item)
        elif known is None:
            self.ledger.put(item)
        elif item.status is RuleStatus.CANDIDATE:
            self.ledger.add(replace(known, status=RuleStatus.CANDIDATE))

    def _promote(self, constraint: Item | None, picked: Item) -> None:
        """Only an instruction that still binds this topic can become a rule."""
        if constraint is None or constraint.origin is not Origin.USER:
            raise BadEntryError("it no longer binds this topic")
        self.ledger.close(constraint, Reason.REPLACED)
        self.ledger.put(rule := replace(picked, source=constraint.source))
        self.new_rules.append(rule)

    def _learn(self, fact: Item) -> None:
        outdated = [old for old in self._own_facts() if _is_same_fact(old.text, fact.text)]
        if outdated and outdated[0].source.at > fact.source.at:
            raise BadEntryError("a newer fact says otherwise")
        for old in outdated:
            self.ledger.close(old, Reason.REPLACED)
        for old in self._own_facts()[_MOST_FACTS - 1 :]:
            self.ledger.close(old, Reason.OLD)
        self.ledger.put(fact)

    def _own_facts(self) -> list[FactItem]:
        return newest_first(fact for fact in self._of(FactItem) if fact.origin is Origin.MODEL)

    def _replace(self, item_type: type[Item], text: str) -> None:
        if not text:
            return
        for known in self._of(item_type):
            if known.pinned or known.markdown:
                raise BadEntryError("a person's own stands")
            if known.origin is Origin.MODEL and known.source.at > self.seen.at:
                raise BadEntryError("a newer one stands")
        self.ledger.replace_all(make_item(item_type, text, self.branch, Origin.MODEL, self.seen))

    def _section(self, heading: str, prose: str) -> None:
        for note in self._of(NoteItem):
            if note.section == heading and not note.markdown:
                self.ledger.close(note, Reason.REPLACED)
        note = make_item(NoteItem, prose, self.branch, Origin.MODEL, self.seen, section=heading)
        if prose and not self._was_ended(note):
            self.ledger.add(note)


def _bars(old: Item, new: Item) -> bool:
    if new.kind in _BINDING:
        return old.kind in _BINDING and overlap(old.text, new.text)
    # A fact can become true again, unless a person took it out.
    return old.id == new.id and (new.kind is not Kind.FACT or old.reason == Reason.DELETED)


def _can_end(turn: Provenance, item: Item) -> bool:
    """The turn that showed a failure or gave a rule cannot also be the end of it. It can finish its own to-dos."""
    if item.origin is Origin.MODEL:
        return True
    if (turn.session, turn.turn) == (item.source.session, item.source.turn) and turn.session:
        return item.kind is Kind.TODO
    return turn.at > item.source.at


def _is_same_fact(first: str, second: str) -> bool:
    return SequenceMatcher(None, words(first), words(second)).ratio() >= _SAME_FACT
