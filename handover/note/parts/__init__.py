"""The lines of a note, from a `Sheet` and with no I/O. The modules beside this one write the dialogue and the progress.

Here is what stands around the work itself: rules, what people wrote, decisions and project facts.
"""

from collections.abc import Iterator

from handover.extract import shell
from handover.model.items import (
    AttemptItem,
    BindingItem,
    ConstraintItem,
    DecisionItem,
    FactItem,
    Item,
    Kind,
    NoteItem,
    Origin,
    RuleItem,
    RuleStatus,
)
from handover.note import header
from handover.note.brief import Line
from handover.note.parts import progress, turn
from handover.note.sheet import Sheet
from handover.text import clip, code, fold, unbroken

# The rank of a line that mentions what the user saved the note for.
_FAVORED = 5

_SLOT_OF = {
    Kind.RULE: "rules",
    Kind.CONSTRAINT: "constraints",
    Kind.TODO: "todos",
    Kind.FAILURE: "failures",
    Kind.ATTEMPT: "attempts",
    Kind.DECISION: "decisions",
    Kind.DONE: "done",
    Kind.FACT: "facts",
    Kind.SECTION: "",
}


def lines_of(sheet: Sheet) -> list[Line]:
    lines = [
        *turn.block_lines(sheet),
        *turn.state_lines(sheet),
        *progress.file_states(sheet),
        *_from_items(sheet),
    ]
    if not sheet.style.shared:
        lines += header.others(sheet.words, sheet.others, sheet.branch, sheet.unmentioned)
    favored = [word for word in fold(sheet.style.favored).split() if len(word) > 3]
    for index, line in enumerate(lines):
        if any(word in fold(line.forms[-1]) for word in favored):
            lines[index] = line.replace(rank=min(line.rank, _FAVORED))
    return lines


def storable_lines(sheet: Sheet) -> list[Line]:
    """Those that depend on the items alone, and so can be stored."""
    return [*turn.block_lines(sheet), *_from_items(sheet)]


def _from_items(sheet: Sheet) -> list[Line]:
    found = [
        *_surrounding_lines(sheet),
        *progress.step_lines(sheet),
        *progress.check_lines(sheet),
        *progress.commit_lines(sheet),
    ]
    if sheet.style.dialogue:
        found += [*turn.cut_lines(sheet), *turn.dialogue_lines(sheet)]
    return found


def _surrounding_lines(sheet: Sheet) -> Iterator[Line]:
    yield from _written(sheet)
    for index, rule in enumerate(reversed(sheet.of(RuleItem))):
        rank = 0 if rule.pinned else 1 + index * 0.01
        yield Line("rules", (_instruction(sheet, rule),), (rule,), rank)
    for index, item in enumerate(reversed(sheet.of(ConstraintItem))):
        # Where a template has no slot for them, the user's own are seen in the requests that they are part of.
        elsewhere = () if item.origin is Origin.USER else ("requests",)
        yield Line("constraints", (_instruction(sheet, item),), (item,), 5 + index * 0.5, elsewhere=elsewhere)
    yield from _decisions_and_attempts(sheet)
    for index, fact in enumerate(reversed(sheet.of(FactItem))):
        yield Line("facts", (_dated(sheet, fact),), (fact,), 6 + index * 0.5, elsewhere=("decisions",))
    for note in sheet.of(NoteItem):
        yield Line("state", (note.text + sheet.tag(note),), (note,), 6)


def _written(sheet: Sheet) -> Iterator[Line]:
    for item in sorted(sheet.written, key=lambda item: not item.pinned):
        if item.kind is Kind.GOAL:
            continue
        text = item.markdown
        is_tagged = item.kind in (Kind.RULE, Kind.CONSTRAINT) or (item.kind is Kind.TODO and not item.pinned)
        if is_tagged and "\n" not in text:
            text += sheet.tag(item)
        if item.kind is Kind.TODO and not item.topic and sheet.style.terse:
            # It stands under every topic, and the agent must not take it for a step of each.
            first, *rest = text.split("\n")
            text = "\n".join([f"{first} ({sheet.say('of_the_branch')})", *rest])
        rank = 0 if item.kind is Kind.RULE else 4
        if not item.pinned:
            rank += 2
        slot = _SLOT_OF.get(item.kind, "state")
        if item.origin is Origin.IMPORTED and text.startswith("- [x]") and sheet.style.terse:
            slot = "todos"  # A brief has no heading for what was done but that of the files and commits.
        yield Line(slot, (text,), (item,), rank)


def _instruction(sheet: Sheet, item: BindingItem) -> str:
    text = unbroken(item.text)
    if item.origin is Origin.USER:
        text = f'"{text}"'
    notes = []
    if item.status in (RuleStatus.PICKED, RuleStatus.DOUBTED):
        notes.append(sheet.say(item.status))
    return f"- {text}{sheet.tag(item, *notes, dated=True)}"


def _decisions_and_attempts(sheet: Sheet) -> Iterator[Line]:
    for index, decision in enumerate(reversed(sheet.of(DecisionItem))):
        if decision.origin is not Origin.USER:
            yield Line("decisions", (_dated(sheet, decision),), (decision,), 5 + index * 0.5)
        elif not sheet.style.dialogue:
            entry = sheet.say("chose", question=decision.question, text=unbroken(decision.text))
            yield Line("decisions", (f"- {entry}",), (decision,), 6 + index * 0.5)
    for index, attempt in enumerate(reversed(sheet.of(AttemptItem))):
        if not attempt.declined:
            yield Line("attempts", (_dated(sheet, attempt),), (attempt,), 5 + index * 0.5)
        elif not sheet.requests_since(attempt):  # Later the user has said what they want instead.
            entry = sheet.say("declined", what=code(clip(shell.headline(attempt.text), 110)))
            yield Line("attempts", (f"- {entry}",), (attempt,), 6 + index)


def _dated(sheet: Sheet, item: Item) -> str:
    return f"- {unbroken(item.text)}{sheet.tag(item, dated=True)}"
