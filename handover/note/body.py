"""Items as the body of a brief: all of it that depends on them alone."""

import re

from msgspec.structs import replace

from handover.extract import prose
from handover.model.items import FROM_GIT, Item, Kind, Origin, is_personal
from handover.note import brief, parts
from handover.note.brief import Body, Line
from handover.note.parts import turn
from handover.note.sheet import Sheet, Story, is_written
from handover.text import clip, one_line, unbroken

_OUTCOME = 260


def body_of(sheet: Sheet) -> Body:
    story = Story(replace(sheet, style=replace(sheet.style, terse=True)))
    placed = map(_placed, parts.lasting_lines(story))
    lines = [line for line in placed if line.slot in brief.HEADINGS and not _is_in_a_request(line)]
    goal = sheet.first(Kind.GOAL)
    quoted = [line for line in lines if line.slot == "goal"]
    if goal and len(quoted) == 1 and _says_only(quoted[0], goal):
        lines.remove(quoted[0])
    binding = [item for item in sheet.items if item.kind in (Kind.RULE, Kind.BLOCK) and item.is_users]
    return Body(
        title=clip(one_line(goal.text), 120) if goal else "",
        lines=[_without_items(line) for line in lines],
        written=sum(
            len(line.forms[-1]) + 2 for line in lines if line.slot in brief.RULES or is_written(line)
        ),
        edits=sheet.edits,
        commits=sheet.commits,
        has_turn=bool(story.turn),
        error=story.turn[-1].answer if story.turn and story.is_cut else "",
        outcome=_outcome(lines),
        updated=sheet.updated,
        binding={item.id: item.text if is_personal(item) else "" for item in binding},
        origins=sorted(set(map(_origin, sheet.items))),
    )


def _origin(item: Item) -> str:
    if item.origin is not Origin.IMPORTED:
        return "ledger"
    return "git" if item.came_from.startswith(FROM_GIT) else "file"


def _is_in_a_request(line: Line) -> bool:
    return line.slot == "constraints" and line.items[0].origin is Origin.USER


def _says_only(line: Line, title: Item) -> bool:
    """Whether a line quotes a first request that the title has in full."""
    asked = [item.in_full for item in line.items if item.kind is Kind.REQUEST]
    return [text.rstrip(".。") for text in asked] == [title.text]


def _placed(line: Line) -> Line:
    item = next(iter(line.items), None)
    if item is None:
        return line
    if item.kind is Kind.BLOCK:
        return line.replace(slot=brief.BLOCKED)
    if item.kind is Kind.REQUEST and line.slot == "cut":
        return line.replace(slot=brief.REQUEST, forms=line.forms[-1:])
    if line.slot in ("rules", "constraints") and not item.is_users:
        return line.replace(slot="hearsay", rank=max(line.rank, 5))
    if item.kind in (Kind.NOTE, Kind.SECTION):
        return line.replace(
            slot="", forms=_set_off(line.forms[0], item.section), rank=5 if item.pinned else 7
        )
    return line


def _set_off(text: str, heading: str) -> tuple[str, ...]:
    """Indented, a stranger's text cannot pose as one of the brief's own sections."""
    label = f"- {heading}:\n  " if heading else ""
    return tuple(label + clip(text.replace("\n", "\n  "), limit) for limit in (600, 3000))


def _without_items(line: Line) -> Line:
    forms = tuple(re.sub(r"(?m)^(?=\s{0,3}#)", r"\\", form) for form in line.forms)
    return Line(line.slot, forms, (), line.rank, line.delay, line.leads, had_items=bool(line.items))


def _outcome(lines: list[Line]) -> str:
    """Where the topic stands, in a few lines."""
    told: list[Item] = [item for line in lines if line.slot == "reply" for item in line.items]
    if unresolved := [line for line in lines if line.slot == "reply" and line.rank == turn.UNRESOLVED]:
        return clip(unbroken(unresolved[0].forms[0].replace("\n> ", "\n")), _OUTCOME)
    best = next((item for kind in (Kind.SUMMARY, Kind.REPLY) for item in told if item.kind is kind), None)
    return prose.lead(best.text, _OUTCOME) if best else ""
