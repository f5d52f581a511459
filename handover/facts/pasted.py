"""Tell what the user typed from what they pasted."""

import re
from collections.abc import Iterator

from handover.text import lazy_regex

# Each shape is anchored at the start of a line, so a line is read once however long it is.
_SHELL = lazy_regex(r"[$❯➜λ] |>>> |PS [A-Z]:|\S{1,60}@\S{1,80}[$#] |diff --git |@@ -\d|Traceback \(")
# A browser's console puts a message's source before it, or after it, and the message may go on for lines.
_CONSOLE = lazy_regex(
    r"""(?:[\w./@-]{1,120}\.(?:[cm]?[jt]sx?|html|vue)(?:\?\S{1,60})?|VM\d+(?:\ \S+)?):\d+\ (?![a-z]+\ )
    |(?:\(index\)|localhost/\S{0,80}):\d+\ |Uncaught\ |Unchecked\ runtime\.|DevTools\ failed|⚠(?!\ufe0f)
    |\[(?:Violation|Deprecation|Intervention|DOM|Vue\ warn)\]|.{1,600}\.\ \S{1,120}\.[cm]?js:\d+:\d+$""",
    re.VERBOSE,
)
_MACHINE = lazy_regex(
    r"""[>⎿│┃✗✘✖✓✔]|/\*|//|\*/|<!--|[{}\]]|={3}|-{3}|\+{3}
    |\[(?!Image|Pasted|P\d\])[^\]]{2,60}\](?!\()
    |\d{4}[-/]\d\d[-/]\d\d[ T]\d|\d\d:\d\d:\d\d|\d+\ *[|│→]|E\ {2}
    |(?:ERROR|WARN|WARNING|INFO|DEBUG|TRACE|FATAL|FAIL|FAILED|PASS|PASSED)\b
    |(?:npm|yarn)\ (?:ERR|WARN|warn|error|notice)
    |(?:[Ee]rror|[Ww]arning|fatal|hint|remote|panic|[Uu]sage|help|Caused\ by)(?:\[\w+\]|\ TS\d+)?:
    |[\w.]*(?:Error|Exception|Warning):|[A-Z]{1,4}\d{3,5}:|[\w./\\-]+\.\w+[:(]\d+[:,)]
    |[a-z]+:\ {3}|File\ "|at\ \S+\ ?\(|at\ \S+:\d|[a-z_]+=\S+\ [a-z_]+=|exit\ (?:status|code)\ \d+$
    |\((?:[Nn]o|[Ee]mpty)\ \w+\)$""",
    re.VERBOSE,
)
_ITEM = lazy_regex(r"(?:[-*•]|\d{1,2}[.)])\s")
_SETTING = lazy_regex(r"\s+[\w.-]+ ?[:=] ?\S*$")
_FENCE = lazy_regex(r"(`{3,})[^`]*$|(~{3,})")
_TAG = lazy_regex(r"<([a-z][\w-]*)[^<>]*>$")
_PASTE_TAG = lazy_regex(r"\n?(</?pasted_content(?: [^<>\n]{0,200})?>)[ \t]*\n?")
_PASTE_LINE = lazy_regex(r"^</?pasted_content(?: [^<>\n]{0,200})?>$\n?", re.MULTILINE)
_ASKS = ("?", "？")
_REACH = 20_000
_GAP = "\0"
_BREAKS = ("\n", ". ", "。")


def own_words(prompt: str) -> str:
    """Return the prompt less what was pasted into it. The remaining lines are verbatim and in order."""
    kept: list[str] = []
    for line in own_lines(prompt):
        if line is not None and (line.strip() or (kept and kept[-1].strip())):
            kept.append(line)
    return "\n".join(kept).strip("\r\n")


def own_lines(prompt: str) -> Iterator[str | None]:
    """Yield each line that the user wrote, and None in place of each pasted one."""
    lines = _with_pastes_apart(prompt).split("\n")
    reader = _Reader()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        yield line if reader.is_own(line, following) else None


def unmarked(prompt: str) -> str:
    """The prompt without the tags that a client put around each paste."""
    if "</pasted_content" not in prompt:
        return prompt
    return _PASTE_LINE.sub("", _with_pastes_apart(prompt)).strip()


def _with_pastes_apart(prompt: str) -> str:
    """A client marks a paste wherever the cursor was, which may be inside a line."""
    return _PASTE_TAG.sub(r"\n\1\n", prompt) if "<pasted_content" in prompt else prompt


class _Reader:
    """Remembers what kind of paste, if any, the lines so far have begun."""

    def __init__(self) -> None:
        self.closer = ""
        self.in_output = self.in_diff = self.after_paste = False

    def is_own(self, line: str, following: str) -> bool:
        own = self._reads_as_own(line, line.strip(), following)
        self.after_paste = not own
        return own

    def _reads_as_own(self, line: str, text: str, following: str) -> bool:
        if self._is_in_block(text):
            return False
        if not text:
            self.in_output = self.in_output and _resumes_output(following)
            return True
        if self._continues_paste(line, text) or self._begins_output(text) or self._is_output(line, text):
            return False
        self._leave_paste(text)
        return True

    def _leave_paste(self, text: str) -> None:
        self.in_output = self.in_diff = False
        if text.endswith("```") and text.count("```") == 1:
            self.closer = "```"

    def _is_in_block(self, text: str) -> bool:
        if self.closer:
            if text.startswith(self.closer) or text.endswith(self.closer):
                self.closer = ""
            return True
        self.closer = _closer(text)
        self.in_output = self.in_output and not self.closer
        return bool(self.closer)

    def _continues_paste(self, line: str, text: str) -> bool:
        if self.in_diff and line.startswith(("+", "-", " ", "@@", "index ", "\\")):
            return True
        # A log's message often hangs under its timestamp or its first line.
        return self.after_paste and line[0].isspace() and not _ITEM.match(text)

    def _begins_output(self, text: str) -> bool:
        if not (_SHELL.match(text) or _CONSOLE.match(text)):
            return False
        self.in_diff = text.startswith(("diff ", "@@"))
        self.in_output = not self.in_diff
        return True

    def _is_output(self, line: str, text: str) -> bool:
        return (self.in_output and not text.endswith(_ASKS)) or _is_machine_line(line, text)


def within_reach(lines: list[str | None]) -> list[str | None]:
    """Leave out the middle of a huge text. Nobody typed it, and people write before or after a paste."""
    text = "\n".join(_GAP if line is None else line for line in lines)
    if len(text) <= 2 * _REACH:
        return lines
    kept = (*_head(text).split("\n"), _GAP, *_tail(text).split("\n"))
    return [None if line == _GAP else line for line in kept]


def _head(text: str) -> str:
    """A cut through a sentence could turn its meaning around, so the cut sentence goes too."""
    return text[: max(text.rfind(mark, 0, _REACH) for mark in _BREAKS) + 1]


def _tail(text: str) -> str:
    breaks = (text.find(mark, -_REACH) for mark in _BREAKS)
    return text[min((at for at in breaks if at >= 0), default=len(text)) + 1 :]


def _closer(text: str) -> str:
    """Return what ends the block that this line opens, if it opens one."""
    if fence := _FENCE.match(text):
        return fence[1] or fence[2]
    if text.startswith("/*") and "*/" not in text:
        return "*/"
    if text == '"""':
        return text
    return _closing_tag(text)


def _closing_tag(text: str) -> str:
    tag = _TAG.match(text)
    if tag is None:
        return ""
    # The closing tag of a marked paste may repeat the attributes.
    return "</pasted_content" if tag[1] == "pasted_content" else f"</{tag[1]}>"


def _resumes_output(following: str) -> bool:
    """Tell a blank line inside a command's output from the one that people leave after it."""
    return following.startswith((" ", "\t")) or following.rstrip().endswith(":")


def _is_machine_line(line: str, text: str) -> bool:
    if _SETTING.match(line) or (line.startswith(("    ", "\t")) and not _ITEM.match(text)):
        return True
    return text.endswith(("{", ");", " \\")) or _MACHINE.match(text) is not None
