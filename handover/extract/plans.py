"""The agent's to-do list and its plan, and what a plan's text says: its title, its reason and its steps."""

import re
from typing import NamedTuple

from msgspec.structs import replace

from handover.extract import prose
from handover.extract.context import SessionContext
from handover.model import events
from handover.model.items import DoneItem, PlanItem, PlanStatus, Reason, TitleSource, TodoItem
from handover.text import clip, lazy_regex, one_line, unbroken

_TITLE = lazy_regex(r"#{1,3} +(?:(?:implementation )?plan\b\W*(?:for |to )?)?(.*)", re.IGNORECASE)
_FENCE = lazy_regex(r"^[ \t]*```.*?^[ \t]*```[ \t]*$", re.DOTALL | re.MULTILINE)
_HEADING = lazy_regex(r"^#{1,6} +(.*)\n?", re.MULTILINE)
_WHY = (
    r"(?:the )?(?:context|why|problem(?: statement)?|background|motivation|goals?|summary|overview|objective|purpose"
    r"|root cause|背景|目的|概要)"
)
_WHY_HEADING = lazy_regex(rf"\W*{_WHY}\W*", re.IGNORECASE)
_WHY_LABEL = lazy_regex(rf"\W*{_WHY}\W*[:：]\W*\w", re.IGNORECASE)
_NUMBERED = lazy_regex(r"\d{1,2}[.)] +\S|[-*] \[[ x]\] ")
_NUMBERED_HEADING = lazy_regex(r"\W*(?:\w+ )?\d")
_LISTED = lazy_regex(r"\s*(?:\d{1,2}[.)]|[-*•]) |\s*\|")
_SHORTEST_STEP = 70


class _PlanSection(NamedTuple):
    heading: str
    paragraphs: list[str]


def list_todos(context: SessionContext, event: events.Todos) -> None:
    """A new list replaces this session's last. An entry that did not change stays as a person may have left it."""
    listed = {one_line(text): done for text, done in event.entries if text.strip()}
    before = dict(context.progress.todos)
    active = set(map(one_line, event.active))
    todos = context.own(TodoItem)
    ticked = [item for item in context.own(DoneItem) if item.ticked]
    for item in (*todos, *ticked):
        if item.text not in listed:
            context.ledger.close(item, Reason.REPLACED)
    for position, (text, done) in enumerate(listed.items()):
        if done != before.get(text):
            _set_done(context, text, done)
        if todo := context.get(TodoItem, text):
            context.ledger.add(
                replace(todo, in_progress=text in active, position=position, source=context.source())
            )
        elif finished := context.get(DoneItem, text):
            context.ledger.add(replace(finished, position=position, source=context.source()))
    context.progress.todos = list(listed.items())


def note_plan(context: SessionContext, event: events.Plan) -> None:
    """An approved plan replaces the last. A proposal stands beside it until it is approved."""
    known = context.of(PlanItem)
    proposals = [plan for plan in known if plan.status is PlanStatus.PROPOSED]
    if not (event.text or proposals):
        return
    text = event.text or proposals[0].text
    replaced, status = proposals, PlanStatus.PROPOSED
    if event.approved:
        replaced, status = known, PlanStatus.APPROVED
    for plan in replaced:
        context.ledger.close(plan, Reason.REPLACED)
    path = event.path and context.paths.relative(event.path)
    context.add(PlanItem, context.paths.shortened(text), status=status, path=path)
    if event.approved:
        context.offer_title(title(text), TitleSource.PLAN)


def title(plan: str) -> str:
    """Its heading, or else the start of its reason or of its steps."""
    heading = _TITLE.match(plan.lstrip())
    if heading and heading[1].strip() and not _WHY_HEADING.fullmatch(heading[1]):
        return clip(one_line(heading[1]), 90)
    start = (reason(plan) or steps(plan, 700)).partition("\n")[0].lstrip("-0123456789.) ")
    return clip(one_line(start.partition(". ")[0]).rstrip("."), 90)


def reason(plan: str) -> str:
    """The plan's own statement of why, if it makes one."""
    return prose.plain("\n".join(_reason_in(_sections(plan))))


def without_reason(plan: str) -> str:
    """All the rest, as plain text. A heading that this leaves empty goes too."""
    sections = _sections(plan, code="[code]")
    why, rows = _reason_in(sections), []
    for heading, paragraphs in sections:
        rest = [paragraph for paragraph in paragraphs if paragraph not in why]
        if rest or _NUMBERED_HEADING.match(heading):
            rows += [heading, *rest]
    return prose.plain("\n".join(rows))


def steps(plan: str, limit: int) -> str:
    """Each step in a line, within about `limit` characters. A heading comes with what stands under it."""
    sections = _sections(plan)
    why = _reason_in(sections)
    found = []
    for heading, paragraphs in sections:
        if not _WHY_HEADING.fullmatch(heading):
            rest = "\n".join(paragraph for paragraph in paragraphs if paragraph not in why)
            found += _steps_in(prose.plain(heading), prose.plain(rest).splitlines())
    if not found:
        return clip(without_reason(plan), limit)
    each = max(limit // len(found) - 1, _SHORTEST_STEP)
    return clip("\n".join(clip(step, each) for step in found), limit)


def _set_done(context: SessionContext, text: str, done: bool) -> None:
    if done:
        if todo := context.get(TodoItem, text):
            context.ledger.close(todo, Reason.DONE)
        context.add(DoneItem, text, ticked=True)
    else:
        if finished := context.get(DoneItem, text):
            context.ledger.close(finished, Reason.REPLACED)
        context.add(TodoItem, text)


def _steps_in(heading: str, rows: list[str]) -> list[str]:
    is_step = bool(_NUMBERED_HEADING.match(heading))
    numbered = [index for index, row in enumerate(rows) if _NUMBERED.match(row)]
    if numbered and not is_step:
        ends = [*numbered[1:], len(rows)]
        listed = [_joined(rows[start:end]) for start, end in zip(numbered, ends, strict=True)]
        if heading:
            listed[0] = f"{heading.rstrip(':')}:\n{listed[0]}"
        return listed
    if not rows:
        return [heading] if is_step else []
    if not heading:
        return rows
    return [f"{heading.rstrip(':')}: {_joined(rows).removeprefix('- ')}"]


def _joined(rows: list[str]) -> str:
    return unbroken("\n".join(rows))


def _sections(plan: str, code: str = "") -> list[_PlanSection]:
    """The plan's own title heads no step, so its section has no heading."""
    pieces = _HEADING.split(_FENCE.sub(code, plan.strip()))
    headings, bodies = ["", *pieces[1::2]], pieces[::2]
    is_title = len(headings) > 1 and not bodies[0] and not _WHY_HEADING.fullmatch(headings[1])
    if is_title and not _NUMBERED_HEADING.match(headings[1].removeprefix("Plan")[:8]):
        headings[1] = ""
    return [
        _PlanSection(
            heading.strip(), [part.strip("\n") for part in re.split(r"\n\s*\n", body) if part.strip()]
        )
        for heading, body in zip(headings, bodies, strict=True)
    ]


def _reason_in(sections: list[_PlanSection]) -> list[str]:
    for heading, paragraphs in sections:
        if paragraphs and _WHY_HEADING.fullmatch(heading):
            return paragraphs[:3]
    opening = [paragraph for heading, paragraphs in sections if not heading for paragraph in paragraphs]
    worded = [text for text in opening if not any(map(_LISTED.match, text.split("\n")))]
    labeled = list(filter(_WHY_LABEL.match, worded))
    has_more = sum(len(section.paragraphs) for section in sections) > 1
    return labeled[:1] or [text for text in opening[:1] if text in worded and has_more]
