"""A note as front matter and sections of blocks, however an editor has saved it.

Writing a note needs no Markdown parser, so that is loaded only when one is read.
"""

import functools
import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from msgspec import Struct

from handover.text import fold, lazy_regex, one_line

SIZE_LIMIT, LINE_LIMIT = 512 * 1024, 5000
_FRONT_LINE = lazy_regex(r"([\w-]+)\s*:\s*(.*)")
_HEADING = lazy_regex(r"(#{1,2})\s+(.+)")
_BULLET = lazy_regex(r"\s*(?:[-*+•]|\d{1,3}[.)])(?:\s+|$)(?:\\?\[([ xX✓])\\?\]\s*)?")
_CONFLICT = lazy_regex(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
_TITLE_LABEL = lazy_regex(r"^(?:hand(?:over|off)|引き継ぎ)\s*[:：—–-]?\s*", re.IGNORECASE)
_FENCE = lazy_regex(r"^[ \t]*(`{3,}|~{3,}).*?^[ \t]*\1", re.DOTALL | re.MULTILINE)
# Word processors and some keyboards put a no-break space where Markdown needs a plain one.
_STRUCTURE = lazy_regex(
    r"^[^\S\n]*(?:#{1,6}[^\S\n].*|(?:(?:[-*+>]|\d{1,3}[.)]|\[[^\n]\])[^\S\n]+)*)", re.MULTILINE
)
_WIDE_SPACE = lazy_regex("[\u00a0\u2000-\u200a\u202f]")
# Whether these are markup depends on what stands around them, which a formatter may change.
_UNTELLING = lazy_regex(r"^\s*•|^\s*\[[ xX✓]\]|[\s*_\\`]")

_LISTS = ("bullet_list", "ordered_list")
_LITERAL = ("text", "code_inline", "fence", "code_block")
_MOST_MENDS = 20
# Inline markup can take very long to parse, so in a longer block it stays as it is written.
_LONGEST_STYLED = 10_000
_MARKER = lazy_regex(r"^\s*(\d*)")


class Block(Struct, frozen=True):
    """A list entry with all that hangs under it, a paragraph, a quotation, a fenced block or a table."""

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
        """Equal for blocks that differ only as formatters make them differ, or by a tick."""
        return _identity(self.markdown)


@functools.lru_cache(maxsize=4096)
def _identity(markdown: str) -> str:

    return _UNTELLING.sub("", words(markdown))


class Section(Struct, frozen=True):
    """The part before the first heading has an empty one."""

    heading: str
    body: str

    @property
    def name(self) -> str:
        return heading_name(self.heading)

    @property
    def blocks(self) -> list[Block]:
        return blocks(self.body)


class Document(Struct, frozen=True):
    front: dict[str, str]
    title: str
    sections: tuple[Section, ...]


class _Heading(NamedTuple):
    start: int
    end: int
    level: int
    text: str


@functools.lru_cache(maxsize=4096)
def heading_name(heading: str) -> str:
    """Equal for headings that differ only in number, case or decoration."""
    plain = fold(heading[:300].replace("\\", ""))
    return re.sub(r"^\W*(?:\d+[.)]\s*)?|[\s:#*]+$", "", plain) or fold(heading)


def plain_title(title: str) -> str:
    """A title without the "Handover:" before it."""
    return _TITLE_LABEL.sub("", title)


def conflict_line(text: str) -> int | None:
    marks = list(_CONFLICT.finditer(text))
    return text.count("\n", 0, marks[0].start()) + 1 if len(marks) > 1 else None


def split_front(text: str) -> tuple[dict[str, str], str]:
    lines = text.lstrip("\ufeff \t\n").split("\n")
    end = next((n for n, line in enumerate(lines[1:60], 1) if line.strip() == "---"), 0)
    fields = list(filter(None, (_FRONT_LINE.fullmatch(line.strip()) for line in lines[1:end])))
    if lines[0].strip() != "---" or not fields:
        return {}, text
    return {field[1].lower(): _unquoted(field[2]) for field in fields}, "\n".join(lines[end + 1 :])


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

    front, body = split_front(_with_plain_spaces(text))
    pieces = [piece for piece in split_pieces(body) if piece.level in (1, 2)]
    return _document(front, body, [_Heading(p.start, p.end, p.level, one_line(p.written)) for p in pieces])


def _with_plain_spaces(text: str) -> str:
    """In headings, indents and list markers. The words of other lines stay as they were written."""
    return _STRUCTURE.sub(lambda found: _WIDE_SPACE.sub(" ", found[0]), text)


def outline(text: str) -> Document:
    """A template's parts, by its `#` and `##` lines alone."""
    front, body = split_front(_with_plain_spaces(text))
    unfenced = _FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), body)
    found = enumerate(map(_HEADING.match, unfenced.split("\n")))
    return _document(
        front, body, [_Heading(n, n + 1, len(line[1]), line[2].strip()) for n, line in found if line]
    )


def _document(front: dict[str, str], body: str, headings: list[_Heading]) -> Document:
    lines, title = body.split("\n"), ""
    if headings and headings[0].level == 1:
        first, *headings = headings
        title, lines[first.start : first.end] = first.text, [""] * (first.end - first.start)
    parts = [_Heading(0, 0, 0, ""), *headings]
    ends = [*(heading.start for heading in headings), len(lines)]
    bodies = (
        "\n".join(map(str.rstrip, lines[part.end : end])).strip("\n")
        for part, end in zip(parts, ends, strict=True)
    )
    return Document(front, title, tuple(map(Section, (part.text for part in parts), bodies)))


def blocks(body: str) -> list[Block]:
    return list(_blocks(body))


@functools.lru_cache(maxsize=256)
def _blocks(body: str) -> list[Block]:
    """Comparing two versions asks for each section's blocks several times, and most sections are in both."""

    lines = body.split("\n")
    written = ("\n".join(lines[piece.start : piece.end]).rstrip() for piece in split_pieces(body))
    # Word processors make bullets that Markdown does not know.
    found = (
        Block(entry)
        for text in written
        for entry in (re.split(r"\n(?=•)", text) if text[:1] == "•" else [text])
    )
    return [block for block in found if block.text]


def is_list_entry(markdown: str) -> bool:
    return _BULLET.match(markdown) is not None


# MERGED: Markdown as its readers see it: blocks, each with its source and with what it says however it is styled.


class Piece(NamedTuple):
    """A top-level block, or one entry of a top-level list."""

    # Its lines, counted from 0, without the last.
    start: int
    end: int
    # A heading's level, or 0.
    level: int
    # A heading's words, as they were written.
    written: str


@functools.cache
def _parser(inline: bool) -> MarkdownIt:
    """HTML and link definitions stay text: they could swallow or hide the lines after them."""
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable("table")
        .disable(["reference"] if inline else ["reference", "inline"])
    )


def split_pieces(text: str) -> list[Piece]:
    found = []
    for node in _token_blocks(_tree(text.split("\n"), inline=False)):
        start, end = node.map or (0, 0)
        is_heading = node.type == "heading"
        level, written = (int(node.tag[1]), node.children[0].content) if is_heading else (0, "")
        found.append(Piece(start, end, level, written))
    return found


def words(text: str) -> str:
    """What a text says, without any markup."""
    return " ".join(_words(_tree(text.split("\n"), inline=len(text) <= _LONGEST_STYLED)))


def _tree(lines: list[str], inline: bool) -> SyntaxTreeNode:
    """Parse, with those markers escaped that nobody meant as such."""
    for _ in range(_MOST_MENDS):
        tree = SyntaxTreeNode(_parser(inline).parse("\n".join(lines) + "\n"))
        number = _wrapped_number(tree, lines) or _unclosed_fence(tree, lines)
        if number is None:
            break
        lines[number] = _MARKER.sub(r"\1\\", lines[number], count=1)
    return tree


def _wrapped_number(tree: SyntaxTreeNode, lines: list[str]) -> int | None:
    """A bullet that was wrapped inside "(May 25)" leaves a line that looks like a list starting at 25."""
    for before, node in itertools.pairwise(tree.children):
        start = node.map[0] if node.map else 0
        if before.type == "bullet_list" and "start" in node.attrs and lines[start - 1].strip():
            return start
    return None


def _unclosed_fence(tree: SyntaxTreeNode, lines: list[str]) -> int | None:
    """It would swallow the rest of the note."""
    last = tree.children[-1] if tree.children else None
    if last is None or last.type != "fence" or last.map is None or _is_closed(last, lines):
        return None
    return last.map[0]


def _is_closed(fence: SyntaxTreeNode, lines: list[str]) -> bool:
    start, end = fence.map or (0, 0)
    return end - start > 1 and lines[end - 1].strip().startswith(fence.markup)


def _token_blocks(tree: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    for node in tree.children:
        yield from node.children if node.type in _LISTS else [node]


def _words(node: SyntaxTreeNode) -> Iterator[str]:
    for inner in node.walk():
        if inner.type in _LITERAL or (inner.type == "inline" and not inner.children):
            yield inner.content
        elif inner.type in ("link", "image") and inner.markup != "autolink":
            yield str(inner.attrs.get("href") or inner.attrs.get("src"))
