"""What is to be done: the plan, and the client's to-do list."""

from collections.abc import Iterator

from handover.facts import plan_text
from handover.items import (
    DoneItem,
    Kind,
    Origin,
    PlanItem,
    PlanStatus,
    ReplyItem,
    StepItem,
    TodoItem,
)
from handover.note.lines import Line, quote
from handover.note.story import Story
from handover.text import clip, code, unbroken


def lines(story: Story) -> Iterator[Line]:
    for plan in story.of(PlanItem):
        if plan.status is PlanStatus.APPROVED or not story.requests_since(plan):
            yield from _plan(story, plan)
    yield from _client_list(story)
    for todo in story.of(TodoItem):
        if todo.origin is not Origin.EXTRACTED:
            yield Line("todos", (f"- [ ] {unbroken(todo.text)}{story.tag(todo, dated=True)}",), (todo,), 5)


def _plan(story: Story, plan: PlanItem) -> Iterator[Line]:
    """In full only while it is being carried out. Later its steps are enough."""
    is_live = story.is_cut or plan.status is not PlanStatus.APPROVED
    path = story.say("plan_file", path=code(plan.path)) if plan.path and not story.style.shared else ""
    phrase = f"plan_{plan.status}" if is_live else "plan_earlier"
    label = (
        story.say("plan_shared") if story.style.shared else story.say(phrase, day=story.day(plan.source.at))
    )
    texts = [plan_text.steps(plan.text, 700)]
    if is_live:
        texts += [plan_text.steps(plan.text, 1500), clip(plan_text.without_reason(plan.text), 3000)]
    why = "" if plan is story.plan_as_goal else plan_text.reason(plan.text)
    texts = [f"{clip(why, 240 * n)}\n{text}".strip() for n, text in enumerate(sorted(texts, key=len), 1)]
    forms = tuple(f"{label}{path}:\n\n{quote(text)}" for text in texts if text)
    if story.style.dialogue and forms:
        yield Line("plan", forms, (plan,), 3.5 if is_live else 6.5, 2.5, elsewhere=("todos", "state"))


def _client_list(story: Story) -> Iterator[Line]:
    entries = _latest_list(story)
    still_open = [entry for entry in entries if entry.kind is Kind.TODO]
    if not entries or not (still_open or story.is_cut):
        return
    newest = max(entries, key=lambda entry: entry.source.at)
    later = story.requests_since(newest)
    if later and not still_open:
        return
    if later and not story.style.shared:
        note = story.say(
            "list_is_older", time=story.time(newest.source.at), turns=story.count_since("turns", newest)
        )
        yield Line("todos", (note,), (), 4, leads=True)
    yield from _entry_lines(story, entries, later)


def _entry_lines(story: Story, entries: list[StepItem], later: int) -> Iterator[Line]:
    for index, entry in enumerate(entries):
        rank = (4.5 if entry.kind is Kind.TODO else 7) + index * 0.05
        yield Line("todos", (_entry(story, entry),), (entry,), rank + min(later, 5))


def _latest_list(story: Story) -> list[StepItem]:
    """The list of the session that kept one last, unless another has answered since."""
    ticked = [done for done in story.of(DoneItem) if done.ticked]
    entries = [entry for entry in (*story.of(TodoItem), *ticked) if entry.origin is Origin.EXTRACTED]
    owner = _keeper(story, entries)
    if owner is None:
        return []
    return sorted(
        (entry for entry in entries if entry.source.session in (owner, "")), key=lambda entry: entry.position
    )


def _keeper(story: Story, entries: list[StepItem]) -> str | None:
    kept = [entry.source for entry in entries if entry.source.session]
    if not kept:
        return ""
    last = max(kept, key=lambda source: source.at)
    answers = [reply.source for reply in story.of(ReplyItem)[-1:]]
    return (
        None
        if any(answer.session != last.session and answer.at > last.at for answer in answers)
        else last.session
    )


def _entry(story: Story, entry: StepItem) -> str:
    if not isinstance(entry, TodoItem):
        return f"- [x] {unbroken(entry.text)}"
    notes = [story.say("in_progress")] if entry.in_progress else []
    return f"- [ ] {unbroken(entry.text)}{story.tag(entry, *notes)}"
