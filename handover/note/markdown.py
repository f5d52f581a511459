"""A note as front matter and sections of blocks, however an editor has saved it.

Writing a note needs no Markdown parser, so that is loaded only when one is read.
"""

import functools
import itertools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from handover.text import fold, lazy_regex, one_line

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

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
        """The words without the bullet or checkbox."""
        if bullet := _BULLET.match(self.markdown):
            return self.markdown[bullet.end() :].strip()
        return self.markdown.strip()

    @property
    def checkbox(self) -> bool | None:
        """Whether the checkbox is ticked, or None if there is none."""
        bullet = _BULLET.match(self.markdown)
        if bullet and bullet[1]:
            return bullet[1] != " "
        return None

    @property
    def identity(self) -> str:
        """Equal for blocks that differ only as formatters make them differ, or by a tick."""
        return _identity(self.markdown)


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
    # Its lines, counted from 0, without the last.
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
    markers = list(_CONFLICT.finditer(text))
    if len(markers) < 2:
        return None
    return text.count("\n", 0, markers[0].start()) + 1


def split_front(text: str) -> tuple[dict[str, str], str]:
    lines = text.lstrip("\ufeff \t\n").split("\n")
    end = next((n for n, line in enumerate(lines[1:60], 1) if line.strip() == "---"), 0)
    fields = list(filter(None, (_FRONT_LINE.fullmatch(line.strip()) for line in lines[1:end])))
    if lines[0].strip() != "---" or not fields:
        return {}, text
    return {field[1].lower(): _unquoted(field[2]) for field in fields}, "\n".join(lines[end + 1 :])


def join_front(front: dict[str, str], body: str) -> str:
    lines = []
    for key, value in front.items():
        if re.search(r"^[^\w(]|: | #", value):  # YAML would read it as something else.
            value = "'" + value.replace("'", "''") + "'"
        if value:
            lines.append(f"{key}: {value}")
    return "\n".join(["---", *lines, "---", "", body])


def parse(text: str) -> Document:
    front, body = split_front(_with_plain_spaces(text))
    headings = []
    for node in _block_nodes(body):
        if node.type == "heading" and node.tag in ("h1", "h2"):
            start, end = node.map or (0, 0)
            headings.append(_Heading(start, end, int(node.tag[1]), one_line(node.children[0].content)))
    return _document(front, body, headings)


def outline(text: str) -> Document:
    """A template's parts, by its `#` and `##` lines alone."""
    front, body = split_front(_with_plain_spaces(text))
    unfenced = _FENCE.sub(lambda fence: "\n" * fence[0].count("\n"), body)
    headings = []
    for number, line in enumerate(unfenced.split("\n")):
        if match := _HEADING.match(line):
            headings.append(_Heading(number, number + 1, len(match[1]), match[2].strip()))
    return _document(front, body, headings)


def blocks(body: str) -> list[Block]:
    return list(_blocks(body))


@functools.lru_cache(maxsize=4096)
def _identity(markdown: str) -> str:
    """What a block says, without any markup."""
    words = []
    for node in _tree(markdown, inline=len(markdown) <= _LONGEST_STYLED).walk():
        if node.type in _LITERAL or (node.type == "inline" and not node.children):
            words.append(node.content)
        elif node.type in ("link", "image") and node.markup != "autolink":
            words.append(str(node.attrs.get("href") or node.attrs.get("src")))
    return _UNTELLING.sub("", " ".join(words))


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace(value[0] * 2, value[0])
    return value


def _with_plain_spaces(text: str) -> str:
    """In headings, indents and list markers. The words of other lines stay as they were written."""
    return _STRUCTURE.sub(lambda found: _WIDE_SPACE.sub(" ", found[0]), text)


def _document(front: dict[str, str], body: str, headings: list[_Heading]) -> Document:
    lines = body.split("\n")
    title = ""
    if headings and headings[0].level == 1:
        first, *headings = headings
        title = first.text
        lines[first.start : first.end] = [""] * (first.end - first.start)
    ends = [*(heading.start for heading in headings), len(lines)]
    sections = []
    for heading, end in zip([_Heading(0, 0, 0, ""), *headings], ends, strict=True):
        text = "\n".join(line.rstrip() for line in lines[heading.end : end])
        sections.append(Section(heading.text, text.strip("\n")))
    return Document(front, title, tuple(sections))


@functools.lru_cache(maxsize=256)
def _blocks(body: str) -> list[Block]:
    """Comparing two revisions asks for each section's blocks several times, and most sections are in both."""
    lines = body.split("\n")
    found = []
    for node in _block_nodes(body):
        start, end = node.map or (0, 0)
        text = "\n".join(lines[start:end]).rstrip()
        if text.startswith("•"):  # Word processors make bullets that Markdown does not know.
            found += [Block(entry) for entry in re.split(r"\n(?=•)", text)]
        else:
            found.append(Block(text))
    return [block for block in found if block.text]


@functools.cache
def _parser(inline: bool) -> "Callable[[str], SyntaxTreeNode]":
    """HTML and link definitions stay text: they could swallow or hide the lines after them."""
    from markdown_it import MarkdownIt, tree

    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
    if not inline:
        parser.disable("inline")
    return lambda text: tree.SyntaxTreeNode(parser.parse(text))


def _block_nodes(text: str) -> "list[SyntaxTreeNode]":
    """Each top-level block, and each entry of a top-level list."""
    nodes = []
    for node in _tree(text, inline=False).children:
        if node.type in _LISTS:
            nodes += node.children
        else:
            nodes.append(node)
    return nodes


def _tree(text: str, inline: bool) -> "SyntaxTreeNode":
    """Parse, with those markers escaped that nobody meant as such."""
    lines = text.split("\n")
    for _ in range(_MOST_MENDS):
        tree = _parser(inline)("\n".join(lines) + "\n")
        number = _wrapped_number(tree, lines) or _unclosed_fence(tree, lines)
        if number is None:
            break
        lines[number] = _MARKER.sub(r"\1\\", lines[number], count=1)
    return tree


def _wrapped_number(tree: "SyntaxTreeNode", lines: list[str]) -> int | None:
    """A bullet that was wrapped inside "(May 25)" leaves a line that looks like a list starting at 25."""
    for before, node in itertools.pairwise(tree.children):
        start = node.map[0] if node.map else 0
        if before.type == "bullet_list" and "start" in node.attrs and lines[start - 1].strip():
            return start
    return None


def _unclosed_fence(tree: "SyntaxTreeNode", lines: list[str]) -> int | None:
    """It would swallow the rest of the note."""
    if not tree.children:
        return None
    last = tree.children[-1]
    if last.type != "fence" or last.map is None:
        return None
    start, end = last.map
    if end - start > 1 and lines[end - 1].strip().startswith(last.markup):
        return None
    return start
