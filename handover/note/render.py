"""From a sheet and a template to the note's text."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from handover import agents
from handover.model.items import Item, Kind, RequestItem, only
from handover.note import brief, markdown, parts
from handover.note.brief import Line
from handover.note.merge_edit import record_source
from handover.note.sheet import Sheet, is_written
from handover.note.template import PLACEHOLDER, Template
from handover.text import digest, iso

# What a tracked note has in place of a revision. Nothing in its front matter may differ between two clones.
SHARED = "shared"
# Commands, for one, are not missed from a note that has no slot for them.
_COUNTED = ("rules", "constraints", "todos", "failures", "decisions", "requests")
# Characters for each level of depth, and for what is around the lines.
_BUDGETS = {1: 2000, 2: 4000, 3: 6000}
_FRAME = 200
_RULES_IN_ANY_NOTE = 40
_MUCH_WORK, _MANY_FILES = 25, 10
# The position of a line that comes after those of all its section's slots.
_LAST = 99


class Note(Struct, frozen=True):
    text: str
    revision: str
    # For the text of each line, the ids of the items that it shows: how an edit finds its items.
    sources: dict[str, list[str]]


def render(sheet: Sheet, template: Template, keep_written: bool = True) -> Note:
    """Render a note. With `keep_written`, what people wrote is shown even beyond the budget."""
    favored = ""
    if (goal := sheet.newest(Kind.GOAL)) and goal.pinned:
        favored = goal.text
    sheet = replace(sheet, style=replace(sheet.style, language=template.language, favored=favored))
    lines = [line for line in parts.lines_of(sheet) if _has_a_section(line, sheet, template)]
    free: set[int] = set()
    if keep_written or not sheet.budget:  # A level never drops what people wrote, or the newest rules.
        rules = [index for index, line in enumerate(lines) if line.slot == "rules"]
        written = [index for index, line in enumerate(lines) if is_written(line)]
        free = {*rules[:_RULES_IN_ANY_NOTE], *written}
    budget = sheet.budget or _BUDGETS[sheet.level or _level_of(sheet.items)]
    limit = budget + sum(len(lines[index].forms[0]) + 30 for index in free)
    room = budget - _FRAME
    while True:
        note = _assemble(sheet, template, brief.fit(lines, room, free=free))
        if len(note.text) <= limit or room <= 0:
            return note
        room -= max(len(note.text) - limit, 20)


def shared_revision(text: str) -> str:
    """The name of a tracked note's revision, which the file does not hold."""
    return digest(*text.lstrip("\ufeff").split(), length=12)


def _level_of(items: list[Item]) -> int:
    """Depth follows the work, and a turn that was cut off gets the most."""
    kinds = [item.kind for item in items]
    work = sum(map(kinds.count, (Kind.REQUEST, Kind.COMMAND, Kind.FILE)))
    is_cut = any(request.awaits_answer for request in only(RequestItem, items))
    if is_cut or work > _MUCH_WORK or kinds.count(Kind.FILE) > _MANY_FILES:
        return 3
    return 2


def _has_a_section(line: Line, sheet: Sheet, template: Template) -> bool:
    """A note that quotes no requests would lose their constraints, so those get a heading of their own."""
    is_orphan = line.slot == "constraints" and not sheet.style.dialogue
    return _part_for(line, template) is not None or is_written(line) or is_orphan


def _part_for(line: Line, template: Template) -> tuple[str, int] | None:
    """The name of the template's part that takes a line, and the line's position among that part's slots."""
    for slot in (line.slot, *line.elsewhere):
        for part in template.parts:
            if slot in part.slots:
                return part.name, 2 * part.slots.index(slot) + (slot != line.slot)
    return None


def _section_for(line: Line, template: Template) -> tuple[str, str, int]:
    """A line's section, as name and heading, and its position there. A line that was written under a heading stays."""
    part = _part_for(line, template)
    if line.items and line.items[0].section:
        item = line.items[0]
        name = markdown.heading_name(item.section)
        if part and part[0] == name:
            return name, item.section, part[1]
        if not part or template.part(name) or item.kind in (Kind.NOTE, Kind.SECTION):
            return name, item.section, _LAST
    if part:
        return part[0], "", part[1]
    return line.slot, line.slot.capitalize(), _LAST


def _sections(template: Template, shown: list[tuple[Line, str]]) -> list[str]:
    headings = {part.name: part.heading for part in template.parts}
    bodies: dict[str, list[tuple[int, Line, str]]] = defaultdict(list)
    for line, text in shown:
        name, heading, position = _section_for(line, template)
        headings.setdefault(name, heading)
        bodies[name].append((position, line, text))
    return [_section(heading, bodies[name]) for name, heading in headings.items() if bodies[name]]


def _section(heading: str, entries: list[tuple[int, Line, str]]) -> str:
    by_position = sorted(entries, key=lambda entry: entry[0])
    ordered = _after_their_neighbors([(line, text) for _, line, text in by_position])
    body = brief.joined([text for _, text in ordered])
    if not heading:
        return body
    return f"## {heading}\n\n{body}"


def _after_their_neighbors(entries: list[tuple[Line, str]]) -> list[tuple[Line, str]]:
    """A line that someone wrote follows the one that they put it after, for as long as that is shown."""
    followers: dict[str, list[int]] = defaultdict(list)
    for index, (line, _) in enumerate(entries):
        anchor = line.items[0].after if line.items else ""
        followers[anchor].append(index)
    waiting = set(range(len(entries)))

    def from_each(stack: list[int]) -> Iterator[int]:
        while stack:
            if (index := stack.pop()) in waiting:
                waiting.remove(index)
                yield index
                stack += (other for item in entries[index][0].items for other in followers.pop(item.id, ()))

    order = list(from_each(followers.pop("", [])[::-1]))
    for orphan in sorted(waiting):
        order[:0] = from_each([orphan])
    return [entries[index] for index in order]


def _head(sheet: Sheet, template: Template) -> list[str]:
    updated = ""
    if sheet.updated and not sheet.style.shared:
        updated = iso(sheet.updated)
    values = {
        "title": sheet.title,
        "updated": updated,
        "agent": agents.title(sheet.agent),
        "branch": sheet.branch,
    }

    def filled(text: str) -> str:
        return PLACEHOLDER.sub(lambda match: values.get(match[1].lower(), ""), text).strip()

    goal = sheet.newest(Kind.GOAL)
    title = (goal and goal.markdown) or filled(template.title)
    return [title and f"# {title}", filled(template.parts[0].text)]


def _assemble(sheet: Sheet, template: Template, fitted: brief.Fitted) -> Note:
    pieces = [*_head(sheet, template), *_sections(template, fitted.shown)]
    if missing := sum(line.slot in _COUNTED for line in fitted.left_out if line.items):
        pieces.append(sheet.say("left_out", count=missing))
    body = "\n\n".join(filter(None, pieces)) + "\n"
    links = {kind.value: link.text for kind in (Kind.ISSUE, Kind.PR) if (link := sheet.newest(kind))}
    front = {"branch": sheet.branch, "status": sheet.status}
    if sheet.style.shared:
        text = markdown.join_front({**front, **links, "revision": SHARED}, body)
        return Note(text, shared_revision(text), _sources(fitted))
    revision = digest(sheet.branch, sheet.status, body, *links.values())
    if sheet.updated:
        front["updated"] = iso(sheet.updated)
    front |= {
        **links,
        "agent": sheet.agent,
        "commit": sheet.commit[:7],
        "topic": sheet.topic_id,
        "writer": sheet.writer,
        "revision": revision,
    }
    return Note(markdown.join_front(front, body), revision, _sources(fitted))


def _sources(fitted: brief.Fitted) -> dict[str, list[str]]:
    """A line that only introduces a quotation stands for no item."""
    sources: dict[str, list[str]] = {}
    for line, text in fitted.shown:
        if not is_written(line):
            text = text.rpartition("\n\n")[2]
        record_source(sources, text, [item.id for item in line.items])
    return sources
