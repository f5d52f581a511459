"""Markdown as its readers see it: blocks, each with its source and with what it says however it is styled."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from handover.text import lazy_regex

_LISTS = ("bullet_list", "ordered_list")
_LITERAL = ("text", "code_inline", "fence", "code_block")
_MOST_MENDS = 20
# Inline markup can take very long to parse, so in a longer block it stays as it is written.
_LONGEST_STYLED = 10_000
_MARKER = lazy_regex(r"^\s*(\d*)")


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


def pieces(text: str) -> list[Piece]:
    found = []
    for node in _blocks(_tree(text.split("\n"), inline=False)):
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


def _blocks(tree: SyntaxTreeNode) -> Iterator[SyntaxTreeNode]:
    for node in tree.children:
        yield from node.children if node.type in _LISTS else [node]


def _words(node: SyntaxTreeNode) -> Iterator[str]:
    for inner in node.walk():
        if inner.type in _LITERAL or (inner.type == "inline" and not inner.children):
            yield inner.content
        elif inner.type in ("link", "image") and inner.markup != "autolink":
            yield str(inner.attrs.get("href") or inner.attrs.get("src"))
