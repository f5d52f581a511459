"""A note as front matter and sections of blocks, however an editor has saved it."""

import re
from dataclasses import dataclass

from handover.text import fold, one_line

SIZE_LIMIT, LINE_LIMIT = 512 * 1024, 5000
_FRONT_LINE = re.compile(r"([\w-]+)\s*:\s*(.*)")
_HEADING = re.compile(r"#{1,2}\s+(.+)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)(?:\[([ xX✓])\]\s*)?")
_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_TITLE_LABEL = re.compile(r"^(?:hand(?:over|off)|引き継ぎ)\s*[:：—–-]?\s*", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([^\w\s])")


@dataclass(frozen=True, slots=True)
class Block:
    """A list entry, a quotation, a fenced block, a table or a line of prose."""

    markdown: str

    @property
    def text(self) -> str:
        """The words without the bullet or box."""
        bullet = _BULLET.match(self.markdown)
        return self.markdown[bullet.end() if bullet else 0 :].strip()

    @property
    def box(self) -> bool | None:
        """Whether the box is ticked, or None if there is none."""
        bullet = _BULLET.match(self.markdown)
        return bullet[1] != " " if bullet and bullet[1] else None

    @property
    def identity(self) -> str:
        """Equal for blocks that differ only as formatters make them differ."""
        return one_line(_ESCAPE.sub(r"\1", re.sub(r"(?m)^\s*>", "", self.text)))


@dataclass(frozen=True, slots=True)
class Section:
    """The part before the first heading has an empty one."""

    heading: str
    body: str

    @property
    def name(self) -> str:
        return heading_name(self.heading)

    @property
    def blocks(self) -> list[Block]:
        return blocks(self.body)


@dataclass(frozen=True, slots=True)
class Document:
    front: dict[str, str]
    title: str
    sections: tuple[Section, ...]


def heading_name(heading: str) -> str:
    """Equal for headings that differ only in number, case or decoration."""
    return re.sub(r"^\W*(?:\d+[.)]\s*)?|[\s:#*]+$", "", fold(heading[:300])) or fold(heading)


def conflict_line(text: str) -> int | None:
    marks = list(_CONFLICT.finditer(text))
    return text.count("\n", 0, marks[0].start()) + 1 if len(marks) > 1 else None


def split_front(text: str) -> tuple[dict[str, str], str]:
    lines = text.lstrip("\ufeff \t\n").split("\n")
    end = next((n for n, line in enumerate(lines[1:60], 1) if line.strip() == "---"), 0)
    fields = [_FRONT_LINE.fullmatch(line.strip()) for line in lines[1:end]]
    if lines[0].strip() != "---" or not any(fields):
        return {}, text
    return {field[1].lower(): _unquoted(field[2]) for field in fields if field}, "\n".join(lines[end + 1 :])


def _unquoted(value: str) -> str:
    quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
    return value[1:-1].replace(value[0] * 2, value[0]) if quoted else value


def join_front(front: dict[str, str], body: str) -> str:
    def scalar(value: str) -> str:
        return "'" + value.replace("'", "''") + "'" if re.search(r"^[^\w(]|: | #", value) else value

    return "\n".join(
        ["---", *(f"{key}: {scalar(value)}" for key, value in front.items() if value), "---", "", body]
    )


def parse(text: str) -> Document:
    front, body = split_front(text)
    title = ""
    parts: list[tuple[str, list[str]]] = [("", [])]
    lines = body.split("\n")
    for line, fenced in zip(lines, _fenced(lines), strict=True):
        heading = None if fenced else _HEADING.match(line)
        if heading and line[1] != "#" and not title and len(parts) == 1:
            title = heading[1].strip()
        elif heading:
            parts.append((heading[1].strip(), []))
        else:
            parts[-1][1].append(line.rstrip())
    return Document(
        front, title, tuple(Section(heading, "\n".join(lines).strip("\n")) for heading, lines in parts)
    )


def _fenced(lines: list[str]) -> list[bool]:
    """Mark the lines of closed code fences. An unclosed fence must not swallow the rest of the note."""
    marks = [False] * len(lines)
    start, fence = 0, ""
    for number, line in enumerate(lines):
        text = line.strip()
        if fence and text.startswith(fence) and not text.strip(fence[0]):
            marks[start : number + 1] = [True] * (number + 1 - start)
            fence = ""
        elif not fence and (opening := re.match(r"`{3,}(?!.*`)|~{3,}", text)):
            start, fence = number, opening[0]
    return marks


def blocks(body: str) -> list[Block]:
    found: list[list[str]] = []
    lines, previous, was_fenced = body.split("\n"), "", False
    for line, fenced in zip(lines, _fenced(lines), strict=True):
        same_run = line[:1] in (">", "|") and line[:1] == previous[:1]
        hangs = line[:1].isspace() and previous.strip() and line.strip() and not _BULLET.match(line)
        if (fenced and was_fenced) or (not fenced and not was_fenced and (same_run or hangs)):
            found[-1].append(line)
        elif line.strip():
            found.append([line])
        previous, was_fenced = line, fenced
    return [block for lines in found if (block := Block("\n".join(lines))).text]


def is_list_entry(markdown: str) -> bool:
    return _BULLET.match(markdown) is not None


def plain_title(title: str) -> str:
    """A title without the "Handover:" before it."""
    return _TITLE_LABEL.sub("", title)
