"""The agent's to-do list and its plan."""

from msgspec.structs import replace

from handover import events
from handover.facts import plan_text
from handover.facts.page import Page
from handover.items import ACTIVE, APPROVED, PROPOSED, TICKED, Item, Kind, Reason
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
        if entry := page.get(Kind.TODO, text) or page.get(Kind.DONE, text):
            _place(page, entry, position, text in active)
    page.progress.todos = list(listed.items())


def _listed(page: Page) -> list[Item]:
    return [*page.own(Kind.TODO), *(done for done in page.own(Kind.DONE) if done.status == TICKED)]


def _change(page: Page, text: str, done: bool) -> None:
    if other := page.get(Kind.TODO if done else Kind.DONE, text):
        page.ledger.close(other, Reason.DONE if done else Reason.REPLACED)
    if done:
        page.add(Kind.DONE, text, status=TICKED)
    else:
        page.add(Kind.TODO, text)


def _place(page: Page, entry: Item, position: int, is_active: bool) -> None:
    if entry.kind is Kind.TODO:
        entry = replace(entry, status=ACTIVE if is_active else "")
    page.ledger.add(replace(entry, runs=position, source=page.source()))


def note_plan(page: Page, event: events.Plan) -> None:
    """An approved plan replaces the last. A proposal stands beside it until it is approved."""
    known = page.of(Kind.PLAN)
    proposals = [plan for plan in known if plan.status == PROPOSED]
    if not (event.text or proposals):
        return
    text = event.text or proposals[0].text
    for plan in known if event.approved else proposals:
        page.ledger.close(plan, Reason.REPLACED)
    _add_plan(page, event, text)


def _add_plan(page: Page, event: events.Plan, text: str) -> None:
    path = event.path and page.paths.relative(event.path)
    page.add(
        Kind.PLAN, page.paths.shortened(text), status=APPROVED if event.approved else PROPOSED, context=path
    )
    if event.approved:
        page.entitle(plan_text.title(text), "plan")
