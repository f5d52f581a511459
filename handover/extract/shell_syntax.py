"""A shell command line as calls: its words, operators, redirects and groups."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING

from msgspec import Struct

from handover.text import lazy_regex

if TYPE_CHECKING:
    from tree_sitter import Node


_LIMIT = 20_000
_MAX_DEPTH = 12
_WORD = r"""(?:[\w./:=,@%+*~-]++|'[^'\n]*+'|"(?:[^"\\$`\n]++|\\.)*+")++"""
# A word, an operator or a redirect of output, where bash's grammar has no other reading of it.
_TOKEN = lazy_regex(rf" *+(?:(&&|\|\|?|;)|(?:(?<=[ ;|&])\d)?(>[>&]?)|({_WORD}))")
_HEREDOC = lazy_regex(
    r"(?<!<)<<-?[ \t]*\\?(['\"]?)(\w[\w-]*+)\1([^\n]*+)(?:.*?(\n[ \t]*\2(?![^\n)\"'\r]))|.*)", re.DOTALL
)
_QUOTED = lazy_regex(r"""'([^']*)'|"((?:[^"\\]++|\\.)*+)"|\\(.)""", re.DOTALL)
_ESCAPED = lazy_regex(r'\\(["\\$`])')
_OPERATORS = {"&&": "&&", "||": "||", "|": "|", "|&": "|", "&": "&"}
_KEYWORDS = frozenset(
    ("if", "then", "elif", "else", "fi", "while", "until", "do", "done", "{", "}", "(", ")")
)
_RESERVED = _KEYWORDS | {"for", "select", "case", "esac", "function"}
_SEPARATORS = _KEYWORDS | {";", ";;", "\n", *_OPERATORS}
_SKIPPED = frozenset(
    ("comment", "file_descriptor", "heredoc_start", "heredoc_body", "heredoc_end", "<<", "<<-")
)
_CONTAINERS = frozenset(
    (
        *("list", "pipeline", "command", "redirected_statement", "negated_command", "declaration_command"),
        *("unset_command", "test_command", "variable_assignments", "file_redirect", "heredoc_redirect"),
        *("herestring_redirect", "do_group", "elif_clause", "else_clause", "ERROR"),
    )
)


class CallGroup(Enum):
    SUBSHELL = auto()
    BRACES = auto()
    # A loop or a choice: its calls may run any number of times.
    CONTROL = auto()


class ShellCall(Struct):
    """A simple command with its words as they were typed, or a group of calls."""

    words: list[str] = []
    writes: list[str] = []
    group: CallGroup | None = None
    inner: list["ShellCall"] = []
    # The operator that follows: ";", "&", "&&", "||" or "|".
    then: str = ";"


_GROUPS = {
    "subshell": CallGroup.SUBSHELL,
    "compound_statement": CallGroup.BRACES,
    "if_statement": CallGroup.CONTROL,
    "while_statement": CallGroup.CONTROL,
    "for_statement": CallGroup.CONTROL,
    "c_style_for_statement": CallGroup.CONTROL,
    "case_statement": CallGroup.CONTROL,
    "case_item": CallGroup.CONTROL,
    "function_definition": CallGroup.CONTROL,
}


def unquoted(word: str) -> str:
    if "'" not in word and '"' not in word and "\\" not in word:
        return word
    return _QUOTED.sub(lambda match: match[1] or match[3] or _ESCAPED.sub(r"\1", match[2] or ""), word)


def calls(line: str) -> list[ShellCall]:
    """A line that cannot be read in full gives one CONTROL group, since its order is in doubt."""
    line = _without_heredocs(line)
    return _flat_calls(line.strip()) or _parsed_calls(line)


class _CallReader:
    def __init__(self, source: bytes, depth: int) -> None:
        self.source, self.depth = source, depth
        self.done: list[ShellCall] = []
        self.call = ShellCall()
        self.redirect = ""

    def read(self, nodes: list["Node"]) -> list[ShellCall]:
        position = nodes[0].start_byte if nodes else 0
        for node in _tokens(nodes):
            # After some pipelines the grammar takes the next line for more arguments.
            if b"\n" in self.source[position : node.start_byte + 1]:
                self._end(";")
            self._take(node)
            position = node.end_byte
        self._end(";")
        return self.done

    def take_flat(self, operator: str | None, redirect: str | None, word: str | None) -> bool:
        """Take a token, and tell whether it can stand there in a simple command."""
        if word:
            self._word(word)
            return self.call.words[0] not in _RESERVED
        if self.redirect or not self.call.words:
            return False
        if operator:
            self._end(_OPERATORS.get(operator, ";"))
        self.redirect = redirect or ""
        return True

    def _take(self, node: "Node") -> None:
        kind = node.type
        if kind in _SEPARATORS:
            self._end(_OPERATORS.get(kind, ";"))
        elif kind in _GROUPS:
            self._group(node)
        elif "<" in kind or ">" in kind:
            self.redirect = kind
        else:
            self._word(self.source[node.start_byte : node.end_byte].decode("utf-8", "replace").strip())

    def _group(self, node: "Node") -> None:
        self.call.group = _GROUPS[node.type]
        if self.depth < _MAX_DEPTH:
            self.call.inner = _CallReader(self.source, self.depth + 1).read(_body(node))

    def _word(self, word: str) -> None:
        if self.redirect.endswith((">", ">|")):
            self.call.writes.append(unquoted(word))
        elif word and not self.redirect:
            self.call.words.append(word)
        self.redirect = ""

    def _end(self, operator: str) -> None:
        if self.call.words or self.call.group or self.call.writes:
            self.call.then = operator
            self.done.append(self.call)
        self.call, self.redirect = ShellCall(), ""


def _flat_calls(line: str) -> list[ShellCall]:
    """Most lines are only words and operators, and spare the parser, which is slow to load. Others give nothing."""
    reader, position = _CallReader(b"", 0), 0
    while token := _TOKEN.match(line, position, _LIMIT):
        if not reader.take_flat(*token.groups()):
            return []
        position = token.end()
    if position == len(line) and reader.take_flat(";", None, None):
        return reader.done
    return []


def _parsed_calls(line: str) -> list[ShellCall]:
    source = line[:_LIMIT].replace("\\\n", " ").encode("utf-8", "replace")
    root = _syntax_tree(source)
    found = _CallReader(source, 0).read(root.children)
    if root.has_error or len(line) > _LIMIT:
        return [ShellCall(group=CallGroup.CONTROL, inner=found)]
    return found


def _without_heredocs(line: str) -> str:
    """The grammar fails on common forms such as `<<EOF 2>&1 | tail`, and then takes the body for code."""
    if "<<" not in line:
        return line
    return _HEREDOC.sub(lambda match: match[3] if match[4] else match[0], line)


def _syntax_tree(source: bytes) -> "Node":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language())).parse(source).root_node


def _tokens(nodes: list["Node"]) -> Iterator["Node"]:
    """The words, operators and groups in order. The grammar's own nesting of `&&`, `|` and `>` is not bash's."""
    stack = nodes[::-1]
    while stack:
        node = stack.pop()
        if node.type in _CONTAINERS:
            stack += node.children[::-1]
        elif node.type not in _SKIPPED:
            yield node


def _body(group: "Node") -> list["Node"]:
    """A group's parts without its header, such as the values of a loop."""
    if group.type in ("for_statement", "c_style_for_statement"):
        return group.children_by_field_name("body")
    if group.type in ("case_statement", "case_item"):
        header = group.children_by_field_name("value")
        return [child for child in group.named_children if child not in header]
    if group.type == "function_definition":
        return []
    return group.children
