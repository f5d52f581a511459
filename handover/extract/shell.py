"""What a shell command line does, judged from its text alone.

`calls` reads its syntax, and `parse` goes through those calls as the shell would.
"""

import functools
import posixpath
import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from handover.extract import programs
from handover.extract.programs import Role, Step
from handover.text import lazy_regex, unbroken

if TYPE_CHECKING:
    from tree_sitter import Node


_SCRIPT_WRITE = lazy_regex(
    r"""(?:open\(\s*(["'])([^"'\n]+)\1\s*,\s*["'][wa]|Path\((["'])([^"'\n]+)\3\)\.write_|writeFileSync\((["'])([^"'\n]+)\5)"""
)
_ODD_PATH = lazy_regex(r"[$*?`{}\n]|^-|^/dev/|(?:^|/)\.*$")
_SHELL_CALL = lazy_regex(r"(?:ba|z|da)?sh (?:(?:-[\w-]+|pipefail) )*?-[a-z]*c ")
_MAX_STEPS = 300

# Positions in `Script.steps`.
Steps = frozenset[int]

_LIMIT = 20_000
_MAX_DEPTH = 12
_WORD = r"""(?:[\w./:=,@%+*~-]++|'[^'\n]*+'|"(?:[^"\\$`\n]|\\.)*+")++"""
# A word, an operator or a redirect of output, where bash's grammar has no other reading of it.
_TOKEN = lazy_regex(rf" *+(?:(&&|\|\|?|;)|(?:(?<=[ ;|&])\d)?(>[>&]?)|({_WORD}))")
_HEREDOC = lazy_regex(
    r"(?<!<)<<-?[ \t]*\\?(['\"]?)(\w[\w-]*+)\1([^\n]*+)(?:.*?(\n[ \t]*\2(?![^\n)\"'\r]))|.*)", re.DOTALL
)
_QUOTED = lazy_regex(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.DOTALL)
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


class Flow(NamedTuple):
    """How a step is joined to the others."""

    # It runs only if all of these succeeded.
    needs: Steps = frozenset()
    # It reads the output of the step before.
    piped: bool = False
    # Some of its output goes to a file.
    diverted: bool = False


class Exit(NamedTuple):
    """What an exit code says of the steps."""

    # If it is 0, all of these ran and succeeded.
    proves: Steps = frozenset()
    # If it is not, one of these failed. Empty if that cannot be told.
    blames: Steps = frozenset()

    def __or__(self, other: "Exit") -> "Exit":
        return Exit(self.proves | other.proves, self.blames | other.blames)


class Script(Struct, frozen=True):
    steps: tuple[Step, ...]
    # Each path that the line writes or removes, and whether it removes it.
    changes: tuple[tuple[str, bool], ...]
    # The step that the line was run for: the last of those that matter most.
    main: Step
    # One for each step.
    flows: tuple[Flow, ...] = ()
    exit: Exit = Exit()

    def runs(self, *families: str) -> bool:
        return any(step.family in families for step in self.steps)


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


@functools.lru_cache(maxsize=512)
def parse(line: str) -> Script:
    walk = _Walk()
    result = walk.sequence(calls(line), _Shell(), frozenset())
    changes = [change for change in _script_writes(line) + walk.changes if not _ODD_PATH.search(change[0])]
    main = max(reversed(walk.steps), key=lambda step: step.role, default=Step("", (), Role.SYNTAX))
    return Script(tuple(walk.steps), tuple(changes), main, tuple(walk.flows), result)


def headline(line: str) -> str:
    """The line itself if it is short, and otherwise the step that it was run for."""
    if (len(line) <= 80 and "\n" not in line) or len(parse(line).steps) < 2:
        return unbroken(line.replace("\\\n", "\n"))
    return as_typed(parse(line).main)


def as_typed(step: Step) -> str:
    """A step on one line. The text of a here-document is no part of it, and is marked as left out."""
    return unbroken(" ".join(step.typed)).replace("$(cat )", "$(cat …)")


def unquoted(word: str) -> str:
    if "'" not in word and '"' not in word and "\\" not in word:
        return word
    return _QUOTED.sub(lambda match: match[1] or match[3] or _ESCAPED.sub(r"\1", match[2] or ""), word)


def calls(line: str) -> list[ShellCall]:
    """A line that cannot be read in full gives one CONTROL group, since its order is in doubt."""
    line = _without_heredocs(line)
    return _flat_calls(line.strip()) or _parsed_calls(line)


class _Shell(Struct):
    """What a subshell inherits and cannot hand back."""

    folder: str = ""
    previous: str = ""
    errexit: bool = False
    pipefail: bool = False

    def follow(self, command: list[str]) -> None:
        program, *arguments = command
        if program == "popd" or command == ["cd", "-"]:
            self._enter(self.previous)
        elif program in ("cd", "pushd"):
            target = arguments[-1] if arguments else "~"
            if not target.startswith(("~", "$")):
                target = posixpath.join(self.folder, target)
            self._enter(target)
        elif program == "set":
            self.set(arguments)

    def set(self, flags: list[str]) -> None:
        for sign, letters, name in re.findall(r"(?<!\S)([-+])([a-z]+)(?: (\w+))?", " ".join(flags)):
            if "e" in letters or name == "errexit":
                self.errexit = sign == "-"
            if name == "pipefail":
                self.pipefail = sign == "-"

    def _enter(self, folder: str) -> None:
        self.folder, self.previous = folder, self.folder


class _Walk:
    """Goes through the calls as the shell would, and gathers the steps."""

    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.flows: list[Flow] = []
        self.changes: list[tuple[str, bool]] = []

    def sequence(self, calls: list[ShellCall], shell: _Shell, needs: Steps) -> Exit:
        chain = fatal = Exit()
        before = ";"
        for pipeline in _pipelines(calls):
            needed = needs | fatal.proves
            if before == "&&":
                needed |= chain.proves
            last = self._pipeline(pipeline, shell, needed)
            after = pipeline[-1].then
            chain = _joined(chain, before, last)
            if after == "&":
                chain = Exit()
            if shell.errexit and before == after == ";":
                fatal |= last
            before = after
        return chain | fatal

    def _pipeline(self, calls: list[ShellCall], shell: _Shell, needs: Steps) -> Exit:
        result = Exit()
        for position, call in enumerate(calls):
            last = self._call(call, shell, Flow(needs, position > 0, bool(call.writes)))
            if shell.pipefail:
                result |= last
            else:
                result = last
        if calls[0].words[:1] == ["!"]:
            return Exit()
        return result

    def _call(self, call: ShellCall, shell: _Shell, flow: Flow) -> Exit:
        if call.writes:
            self._change(dict.fromkeys(call.writes, False).items(), shell)
        if call.group:
            return self._group(call, shell, flow)
        command = programs.unwrapped(list(map(unquoted, call.words)))
        if not command or len(self.steps) >= _MAX_STEPS:
            return Exit()
        if command[0].endswith("sh") and (nested := _SHELL_CALL.match(" ".join(command[:8]))):
            return self._nested(command, nested[0].count(" "), _Shell(shell.folder), flow)
        return self._step(command, call, shell, flow)

    def _change(self, changes: Iterable[tuple[str, bool]], shell: _Shell) -> None:
        self.changes += [(posixpath.join(shell.folder, path), gone) for path, gone in changes]

    def _group(self, call: ShellCall, shell: _Shell, flow: Flow) -> Exit:
        if call.group is CallGroup.SUBSHELL:
            shell = replace(shell)
        result = self.sequence(call.inner, shell, flow.needs)
        if call.group is CallGroup.CONTROL:
            return Exit()
        return result

    def _nested(self, command: list[str], script: int, shell: _Shell, flow: Flow) -> Exit:
        shell.set(command[1:script])
        return self.sequence(calls("".join(command[script : script + 1])), shell, flow.needs)

    def _step(self, command: list[str], call: ShellCall, shell: _Shell, flow: Flow) -> Exit:
        own = frozenset([len(self.steps)])
        self.steps.append(programs.step_of(command, shell.folder, tuple(call.words)))
        self.flows.append(flow)
        self._change(programs.changes_of(command), shell)
        shell.follow(command)
        return Exit(own, own)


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


def _pipelines(calls: list[ShellCall]) -> Iterator[list[ShellCall]]:
    start = 0
    for end, call in enumerate(calls, 1):
        if call.then != "|" or end == len(calls):
            yield calls[start:end]
            start = end


def _joined(chain: Exit, operator: str, last: Exit) -> Exit:
    if operator == "||":
        return Exit(blames=last.blames)
    if operator != "&&":
        return last
    if chain.blames and last.blames:
        return chain | last
    return Exit(proves=chain.proves | last.proves)


def _script_writes(line: str) -> list[tuple[str, bool]]:
    """The files that an inline Python or Node script names as it writes them."""
    if "open(" not in line and "write" not in line:
        return []
    return [(match[2] or match[4] or match[6], False) for match in _SCRIPT_WRITE.finditer(line)]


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
