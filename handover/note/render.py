"""From a sheet and a template to the note's text."""

from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from handover import agents
from handover.model.items import Kind
from handover.note import brief, markdown, parts
from handover.note.brief import Line
from handover.note.edits import note_source
from handover.note.sheet import BUDGETS, Sheet, is_written, lasting, level_of, say
from handover.note.template import PLACEHOLDER, Template
from handover.text import digest, iso

# What a tracked note has in place of a revision. Nothing in its front matter may differ between two clones.
SHARED = "shared"
# Commands, for one, are not missed from a note that has no place for them.
_COUNTED = ("rules", "constraints", "todos", "failures", "decisions", "requests")
_FRAME = 200


class Note(Struct, frozen=True):
    text: str
    revision: str
    # For the text of each line, the ids of the items that it shows: how an edit finds its items.
    sources: dict[str, list[str]]


def render(sheet: Sheet, template: Template, keep_written: bool = True) -> Note:
    """Render a note. With `keep_written`, what people wrote is shown even beyond the budget."""
    sheet = _styled(sheet, template)
    lines = [line for line in parts.lines_of(sheet) if _has_a_place(line, sheet, template)]
    free = lasting(lines) if keep_written or not sheet.budget else set()
    budget = sheet.budget or BUDGETS[sheet.level or level_of(sheet.items)]
    limit, room = budget + sum(len(lines[index].forms[0]) + 30 for index in free), budget - _FRAME
    while (
        len((note := _assemble(sheet, template, brief.fit(lines, room, free=free))).text) > limit and room > 0
    ):
        room -= max(len(note.text) - limit, 20)
    return note


def _styled(sheet: Sheet, template: Template) -> Sheet:
    goal = sheet.first(Kind.GOAL)
    wanted = goal.text if goal and goal.pinned else ""
    return replace(sheet, style=replace(sheet.style, language=template.language, topic=wanted))


def _has_a_place(line: Line, sheet: Sheet, template: Template) -> bool:
    """A note that quotes no requests would lose their constraints, so those get a heading of their own."""
    is_orphan = line.slot == "constraints" and not sheet.style.dialogue
    return _home(line, template) is not None or is_written(line) or is_orphan


def _home(line: Line, template: Template) -> tuple[str, int] | None:
    """The name of the template's part that takes a line, and the line's place among that part's slots."""
    for slot in (line.slot, *line.elsewhere):
        for part in template.parts:
            if slot in part.slots:
                return part.name, 2 * part.slots.index(slot) + (slot != line.slot)
    return None


def _placed(line: Line, template: Template) -> tuple[str, str, int]:
    """A line's section, as name and heading, and its place there. A line that was written under a heading stays."""
    home, item = _home(line, template), next(iter(line.items), None)
    section = item.section if item else ""
    name = markdown.heading_name(section)
    stays = (
        item is not None
        and section
        and (template.part(name) or item.kind in (Kind.NOTE, Kind.SECTION) or not home)
    )
    if stays:
        return name, section, home[1] if home and home[0] == name else 99
    return (home[0], "", home[1]) if home else (line.slot, line.slot.capitalize(), 99)


def _sections(template: Template, shown: list[tuple[Line, str]]) -> list[str]:
    headings = {part.name: part.heading for part in template.parts}
    bodies: dict[str, list[tuple[int, Line, str]]] = defaultdict(list)
    for line, text in shown:
        name, heading, position = _placed(line, template)
        headings.setdefault(name, heading)
        bodies[name].append((position, line, text))
    return [_section(heading, bodies[name]) for name, heading in headings.items() if bodies[name]]


def _section(heading: str, entries: list[tuple[int, Line, str]]) -> str:
    ordered = _after_their_neighbors(
        [(line, text) for _, line, text in sorted(entries, key=lambda entry: entry[0])]
    )
    body = brief.joined([text for _, text in ordered])
    return f"## {heading}\n\n{body}" if heading else body


def _after_their_neighbors(entries: list[tuple[Line, str]]) -> list[tuple[Line, str]]:
    """A line that someone wrote follows the one that they put it after, for as long as that is shown."""
    anchors = [line.items[0].after if line.items else "" for line, _ in entries]
    followers: dict[str, list[int]] = defaultdict(list)
    for index, anchor in enumerate(anchors):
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
    updated = iso(sheet.updated) if sheet.updated and not sheet.style.shared else ""
    values = {
        "title": sheet.title,
        "updated": updated,
        "agent": agents.title(sheet.agent),
        "branch": sheet.branch,
    }

    def filled(text: str) -> str:
        return PLACEHOLDER.sub(lambda match: values.get(match[1].lower(), ""), text).strip()

    goal = sheet.first(Kind.GOAL)
    title = (goal and goal.markdown) or filled(template.title)
    return [title and f"# {title}", filled(template.parts[0].text)]


def _assemble(sheet: Sheet, template: Template, fitted: brief.Fitted) -> Note:
    pieces = [*_head(sheet, template), *_sections(template, fitted.shown)]
    if missing := sum(line.slot in _COUNTED for line in fitted.left_out if line.items):
        pieces.append(say(template.language, "left_out", count=missing))
    body = "\n\n".join(filter(None, pieces)) + "\n"
    links = {kind.value: link.text for kind in (Kind.ISSUE, Kind.PR) if (link := sheet.first(kind))}
    if sheet.style.shared:
        text = markdown.join_front(
            {"branch": sheet.branch, "status": sheet.status, **links, "revision": SHARED}, body
        )
        return Note(text, shared_revision(text), _sources(fitted))
    revision = digest(sheet.branch, sheet.status, body, *links.values())
    return Note(markdown.join_front(_front(sheet, links, revision), body), revision, _sources(fitted))


def _front(sheet: Sheet, links: dict[str, str], revision: str) -> dict[str, str]:
    front = {
        "branch": sheet.branch,
        "status": sheet.status,
        "updated": iso(sheet.updated) if sheet.updated else "",
    }
    front |= {
        **links,
        "agent": sheet.agent,
        "commit": sheet.commit[:7],
        "topic": sheet.topic_id,
        "writer": sheet.writer,
    }
    return {**front, "revision": revision}


def shared_revision(text: str) -> str:
    """The name of a tracked note's version, which the file does not hold."""
    return digest(*text.lstrip("\ufeff").split(), length=12)


def _sources(fitted: brief.Fitted) -> dict[str, list[str]]:
    """A line that only introduces a quotation stands for no item."""
    sources: dict[str, list[str]] = {}
    for line, text in fitted.shown:
        shown = text if is_written(line) else text.rpartition("\n\n")[2]
        note_source(sources, shown, [item.id for item in line.items])
    return sources
