"""The agent's to-do list and its plan."""

from msgspec.structs import replace

from handover import events
from handover.facts import plan_text
from handover.facts.page import Page
from handover.items import DoneItem, Item, PlanItem, PlanStatus, Reason, StepItem, TitleSource, TodoItem
from handover.text import one_line


def list_todos(page: Page, event: events.Todos) -> None:
    """A new list replaces this session's last. An entry that did not change stays as a person may have left it."""
    listed = {one_line(text): done for text, done in event.entries if text.strip()}
    before, active = dict(page.progress.todos), set(map(one_line, event.active))
    for item in _listed(page):
        if item.text not in listed:
            page.ledger.close(item, Reason.REPLACED)
    for position, (text, done) in enumerate(listed.items()):
        if done != before.get(text):
            _change(page, text, done)
        if entry := page.get(TodoItem, text) or page.get(DoneItem, text):
            _place(page, entry, position, text in active)
    page.progress.todos = list(listed.items())


def _listed(page: Page) -> list[Item]:
    return [*page.own(TodoItem), *(done for done in page.own(DoneItem) if done.ticked)]


def _change(page: Page, text: str, done: bool) -> None:
    if other := page.get(TodoItem if done else DoneItem, text):
        page.ledger.close(other, Reason.DONE if done else Reason.REPLACED)
    if done:
        page.add(DoneItem, text, ticked=True)
    else:
        page.add(TodoItem, text)


def _place(page: Page, entry: StepItem, position: int, is_active: bool) -> None:
    if isinstance(entry, TodoItem):
        entry = replace(entry, in_progress=is_active)
    page.ledger.add(replace(entry, position=position, source=page.source()))


def note_plan(page: Page, event: events.Plan) -> None:
    """An approved plan replaces the last. A proposal stands beside it until it is approved."""
    known = page.of(PlanItem)
    proposals = [plan for plan in known if plan.status is PlanStatus.PROPOSED]
    if not (event.text or proposals):
        return
    text = event.text or proposals[0].text
    for plan in known if event.approved else proposals:
        page.ledger.close(plan, Reason.REPLACED)
    _add_plan(page, event, text)


def _add_plan(page: Page, event: events.Plan, text: str) -> None:
    path = event.path and page.paths.relative(event.path)
    status = PlanStatus.APPROVED if event.approved else PlanStatus.PROPOSED
    page.add(PlanItem, page.paths.shortened(text), status=status, path=path)
    if event.approved:
        page.entitle(plan_text.title(text), TitleSource.PLAN)
