"""The parts of a note. Each module writes some slots' lines from a `Story`, and none does I/O."""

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
from handover.note.sheet import Sheet, Story
from handover.text import clip, code, fold, unbroken

# The rank of a line that mentions what the user saved the note for.
_WANTED = 5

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
    story = Story(sheet)
    others = (
        []
        if sheet.style.shared
        else header.others(story.words, sheet.others, sheet.branch, sheet.unmentioned)
    )
    found = [
        *turn.block_lines(story),
        *turn.state_lines(story),
        *progress.file_states(story),
        *_from_items(story),
        *others,
    ]
    words = [word for word in fold(sheet.style.topic).split() if len(word) > 3]
    return [_favored(line, words) for line in found] if words else found


def lasting_lines(story: Story) -> list[Line]:
    """Those that depend on the items alone, and so can be stored."""
    return [*turn.block_lines(story), *_from_items(story)]


def _from_items(story: Story) -> list[Line]:
    found = [
        *surrounding_lines(story),
        *progress.step_lines(story),
        *progress.check_lines(story),
        *progress.file_lines(story),
    ]
    if story.style.dialogue:
        found += [*turn.cut_lines(story), *turn.dialogue_lines(story)]
    return found


def _favored(line: Line, words: list[str]) -> Line:
    mentions = any(word in fold(line.forms[-1]) for word in words)
    return line.replace(rank=min(line.rank, _WANTED)) if mentions else line


# MERGED: What stands around the work itself: rules, what people wrote, decisions, project facts and the other topics.


def surrounding_lines(story: Story) -> Iterator[Line]:
    yield from _written(story)
    for index, rule in enumerate(reversed(story.of(RuleItem))):
        yield Line("rules", (_instruction(story, rule),), (rule,), 0 if rule.pinned else 1 + index * 0.01)
    yield from _constraints(story)
    yield from _reasons(story)
    for index, fact in enumerate(reversed(story.of(FactItem))):
        yield Line("facts", (_dated(story, fact),), (fact,), 6 + index * 0.5, elsewhere=("decisions",))
    for note in story.of(NoteItem):
        yield Line("state", (note.text + story.tag(note),), (note,), 6)


def _written(story: Story) -> Iterator[Line]:
    for item in sorted(story.written, key=lambda item: not item.pinned):
        if item.kind is not Kind.GOAL:
            is_marked = item.kind in (Kind.RULE, Kind.CONSTRAINT) or (
                item.kind is Kind.TODO and not item.pinned
            )
            tag = story.tag(item) if is_marked and "\n" not in item.markdown else ""
            yield Line(_SLOT_OF.get(item.kind, "state"), (item.markdown + tag,), (item,), _written_rank(item))


def _written_rank(item: Item) -> float:
    if item.kind is Kind.RULE:
        return 0 if item.pinned else 2
    return 4 if item.pinned else 6


def _instruction(story: Story, item: BindingItem) -> str:
    text = unbroken(item.text)
    notes = [story.say(item.status)] if item.status in (RuleStatus.PICKED, RuleStatus.DOUBTED) else []
    return (f'- "{text}"' if item.origin is Origin.USER else f"- {text}") + story.tag(
        item, *notes, dated=True
    )


def _constraints(story: Story) -> Iterator[Line]:
    """Where a template has no slot for them, they are seen in the requests that they are part of."""
    for index, item in enumerate(reversed(story.of(ConstraintItem))):
        elsewhere = () if item.origin is Origin.USER else ("requests",)
        yield Line("constraints", (_instruction(story, item),), (item,), 5 + index * 0.5, elsewhere=elsewhere)


def _reasons(story: Story) -> Iterator[Line]:
    for index, decision in enumerate(reversed(story.of(DecisionItem))):
        if decision.origin is not Origin.USER:
            yield Line("decisions", (_dated(story, decision),), (decision,), 5 + index * 0.5)
        elif not story.style.dialogue:
            entry = story.say("chose", question=decision.question, text=unbroken(decision.text))
            yield Line("decisions", (f"- {entry}",), (decision,), 6 + index * 0.5)
    for index, attempt in enumerate(reversed(story.of(AttemptItem))):
        if not attempt.declined:
            yield Line("attempts", (_dated(story, attempt),), (attempt,), 5 + index * 0.5)
        elif not story.requests_since(attempt):  # Later the user has said what they want instead.
            entry = story.say("declined", what=code(clip(shell.headline(attempt.text), 110)))
            yield Line("attempts", (f"- {entry}",), (attempt,), 6 + index)


def _dated(story: Story, item: Item) -> str:
    return f"- {unbroken(item.text)}{story.tag(item, dated=True)}"
