"""Items as the body of a brief: all of it that depends on them alone."""

import re

from msgspec.structs import replace

from handover.extract import prose
from handover.model.items import FROM_COLLEAGUE, FROM_GIT, Item, Kind, Origin, is_personal
from handover.note import brief, parts
from handover.note.brief import Body, Line
from handover.note.parts import turn
from handover.note.sheet import Sheet, is_written
from handover.text import clip, one_line, unbroken

_OUTCOME = 260


def body_of(sheet: Sheet) -> Body:
    sheet = replace(sheet, style=replace(sheet.style, terse=True))
    lines = []
    for line in map(_for_a_brief, parts.storable_lines(sheet)):
        is_in_a_request = line.slot == "constraints" and line.items[0].origin is Origin.USER
        if line.slot in brief.HEADINGS and not is_in_a_request:
            lines.append(line)
    title = ""
    if goal := sheet.newest(Kind.GOAL):
        title = clip(one_line(goal.text), 120)
        quoted = [line for line in lines if line.slot == "goal"]
        if len(quoted) == 1 and _says_only(quoted[0], goal):
            lines.remove(quoted[0])
    binding = {}
    for item in sheet.items:
        if item.kind in (Kind.RULE, Kind.BLOCK) and item.is_users:
            binding[item.id] = item.text if is_personal(item) else ""
    written = [line for line in lines if line.slot in brief.RULES or is_written(line)]
    error = sheet.turn[-1].answer if sheet.is_cut else ""
    return Body(
        title=title,
        lines=[_without_items(line) for line in lines],
        written=sum(len(line.forms[-1]) + 2 for line in written),
        edits=sheet.edits,
        commits=sheet.commits,
        has_turn=bool(sheet.turn),
        error=error,
        outcome=_outcome(lines),
        updated=sheet.updated,
        binding=binding,
        origins=sorted(set(map(_origin, sheet.items))),
    )


def _origin(item: Item) -> str:
    if item.origin is not Origin.IMPORTED:
        return "ledger"
    if item.came_from.startswith(FROM_GIT):
        return "git"
    if item.came_from == FROM_COLLEAGUE:
        return "colleague"
    return "file"


def _says_only(line: Line, title: Item) -> bool:
    """Whether a line quotes a first request that the title has in full."""
    asked = [item.in_full for item in line.items if item.kind is Kind.REQUEST]
    return [text.rstrip(".。") for text in asked] == [title.text]


def _for_a_brief(line: Line) -> Line:
    """A brief has some slots that a note lacks."""
    if not line.items:
        return line
    item = line.items[0]
    if item.kind is Kind.BLOCK:
        return line.replace(slot=brief.BLOCKED)
    if item.kind is Kind.REQUEST and line.slot == "cut":
        return line.replace(slot=brief.REQUEST, forms=line.forms[-1:])
    if line.slot in ("rules", "constraints") and not item.is_users:
        return line.replace(slot="hearsay", rank=max(line.rank, 5))
    if item.kind in (Kind.NOTE, Kind.SECTION):
        # Indented, a stranger's text cannot pose as one of the brief's own sections.
        indented = line.forms[0].replace("\n", "\n  ")
        label = ""
        if item.section:
            label = f"- {item.section}:\n  "
        forms = tuple(label + clip(indented, limit) for limit in (600, 3000))
        rank = 5 if item.pinned else 7
        return line.replace(slot="", forms=forms, rank=rank)
    return line


def _without_items(line: Line) -> Line:
    forms = tuple(re.sub(r"(?m)^(?=\s{0,3}#)", r"\\", form) for form in line.forms)
    return Line(line.slot, forms, (), line.rank, line.delay, line.leads, had_items=bool(line.items))


def _outcome(lines: list[Line]) -> str:
    """Where the topic stands, in a few lines."""
    replies = [line for line in lines if line.slot == "reply"]
    for line in replies:
        if line.rank == turn.UNRESOLVED:
            return clip(unbroken(line.forms[0].replace("\n> ", "\n")), _OUTCOME)
    told = [item for line in replies for item in line.items]
    for kind in (Kind.SUMMARY, Kind.REPLY):
        for item in told:
            if item.kind is kind:
                return prose.lead(item.text, _OUTCOME)
    return ""
