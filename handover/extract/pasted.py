"""Tell what the user typed from what they pasted, and from a prompt's layout whose words each line holds."""

import functools
import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import groupby
from typing import NamedTuple

from handover.extract import cues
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

# People seldom type more than this, so a longer prompt may hold a paste that nothing marks.
_LONGEST_TYPED = 1200
_HEADING_REACH = 200
_COLONS = (":", "：")
_HEADING = lazy_regex(r"#{1,6}\s")
_NUMBERED = lazy_regex(r"\s*\d{1,2}[.)]\s")

_LOGGED = lazy_regex(
    r"""\s*(?:[\w.-]+\ +\|\ )?
    (?:\[?(?:\d{4}[-/]\d\d[-/]\d\d[ T])?\d\d:\d\d:\d\d|[A-Z][a-z]{2}\ [ \d]\d\ \d\d:\d\d:\d\d|\[\ *\d+\.\d{3,}\]
    |\[?(?:ERROR|WARN|WARNING|INFO|DEBUG|TRACE|FATAL|FAILED|PASSED|FAIL|PASS)\b(?!\ *[=(,])
    |npm\ (?:ERR|WARN|warn|error|notice|http)|at\ \S+\ ?\(\S*[:)]|at\ \S+:\d|File\ ".+",\ line\ \d
    |\S+::\S+\ (?:PASSED|FAILED|SKIPPED|ERROR)|(?:\d{1,3}\.){3}\d{1,3}\ -\ |\{"(?:level|time|ts|timestamp)":)""",
    re.VERBOSE,
)
_FIRST, _LAST, _SHORTEST = 6, 14, 40


class Voice(Enum):
    OWN = auto()
    RULES = auto()  # under a heading such as "Ground rules:"
    UNSURE = auto()  # perhaps pasted, or one step among others
    DOCUMENT = auto()  # a plan, a skill or a review, whose "always" and "never" describe the program
    BORROWED = auto()  # introduced as someone else's


class PromptLine(NamedTuple):
    text: str
    voice: Voice


_HEADING_VOICES = (
    ("borrowed", Voice.BORROWED),
    ("rule_heading", Voice.RULES),
    ("spec_heading", Voice.DOCUMENT),
)


@functools.lru_cache(maxsize=64)  # A note asks this of each request several times.
def own_words(prompt: str) -> str:
    """Return the prompt less what was pasted into it. The remaining lines are verbatim and in order."""
    kept: list[str] = []
    for line in own_lines(prompt):
        if line is not None and (line.strip() or (kept and kept[-1].strip())):
            kept.append(line)
    return "\n".join(kept).strip("\r\n")


def own_lines(prompt: str) -> Iterator[str | None]:
    """Yield each line that the user wrote, and None for each pasted one."""
    lines = _with_pastes_apart(prompt).split("\n")
    tracker = _PasteTracker()
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        if tracker.is_own(line, following):
            yield line
        else:
            yield None


def unmarked(prompt: str) -> str:
    """The prompt without the tags that a client put around each paste."""
    if "</pasted_content" not in prompt:
        return prompt
    return _PASTE_LINE.sub("", _with_pastes_apart(prompt)).strip()


def within_reach(lines: list[str | None]) -> list[str | None]:
    """Leave out the middle of a huge text. Nobody typed it, and people write before or after a paste."""
    text = "\n".join(_GAP if line is None else line for line in lines)
    if len(text) <= 2 * _REACH:
        return lines
    # A cut through a sentence could turn its meaning around, so the cut sentence goes too.
    head_end = max(text.rfind(mark, 0, _REACH) for mark in _BREAKS) + 1
    breaks = (text.find(mark, -_REACH) for mark in _BREAKS)
    tail_start = min((at for at in breaks if at >= 0), default=len(text)) + 1
    kept = (*text[:head_end].split("\n"), _GAP, *text[tail_start:].split("\n"))
    return [None if line == _GAP else line for line in kept]


def voiced_lines(prompt: str) -> Iterator[PromptLine]:
    """Yield the lines that are neither pasted nor introduced as someone else's."""
    lines = within_reach(list(own_lines(prompt)))
    overall = _overall_voice([line for line in lines if line])
    for text, voice in _under_headings(lines):
        if voice is not Voice.BORROWED:
            yield PromptLine(text, _within(overall, voice, text))
        elif overall is Voice.OWN:
            # Where the borrowed text ends is a guess, so what follows may be more of it.
            overall = Voice.UNSURE


def with_ends_only(text: str) -> str:
    """The text with the middle of each long log left out. A specification or code is no log: every line may matter."""
    lines = text.split("\n")
    logged = [_LOGGED.match(line) is not None for line in lines]
    for index, line in enumerate(lines[1:], 1):  # A stack frame may be followed by its line of code.
        logged[index] |= line.startswith("    ") and lines[index - 1].lstrip().startswith('File "')
    kept: list[str] = []
    for is_log, pairs in groupby(zip(logged, lines, strict=True), key=lambda pair: pair[0]):
        run = [line for _, line in pairs]
        if is_log and len(run) >= _SHORTEST:
            run[_FIRST:-_LAST] = [f"[… {len(run) - _FIRST - _LAST:,} lines of log …]"]
        kept += run
    return "\n".join(kept)


class _PasteTracker:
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
        if self._continues_paste(line, text):
            return False
        if _SHELL.match(text) or _CONSOLE.match(text):
            self.in_diff = text.startswith(("diff ", "@@"))
            self.in_output = not self.in_diff
            return False
        if (self.in_output and not text.endswith(_ASKS)) or _is_machine_line(line, text):
            return False
        self.in_output = self.in_diff = False
        if text.endswith("```") and text.count("```") == 1:
            self.closer = "```"
        return True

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


def _with_pastes_apart(prompt: str) -> str:
    """A client marks a paste wherever the cursor was, which may be inside a line."""
    if "<pasted_content" not in prompt:
        return prompt
    return _PASTE_TAG.sub(r"\n\1\n", prompt)


def _closer(text: str) -> str:
    """Return what ends the block that this line opens, if it opens one."""
    if fence := _FENCE.match(text):
        return fence[1] or fence[2]
    if text.startswith("/*") and "*/" not in text:
        return "*/"
    if text == '"""':
        return text
    tag = _TAG.match(text)
    if tag is None:
        return ""
    if tag[1] == "pasted_content":  # Its closing tag may repeat the attributes.
        return "</pasted_content"
    return f"</{tag[1]}>"


def _resumes_output(following: str) -> bool:
    """Tell a blank line inside a command's output from the one that people leave after it."""
    return following.startswith((" ", "\t")) or following.rstrip().endswith(":")


def _is_machine_line(line: str, text: str) -> bool:
    if _SETTING.match(line) or (line.startswith(("    ", "\t")) and not _ITEM.match(text)):
        return True
    return text.endswith(("{", ");", " \\")) or _MACHINE.match(text) is not None


def _within(overall: Voice, voice: Voice, text: str) -> Voice:
    if Voice.DOCUMENT in (overall, voice):
        return Voice.DOCUMENT
    is_step = voice is Voice.OWN and _NUMBERED.match(text)
    if is_step or overall is Voice.UNSURE:
        return Voice.UNSURE
    return voice


def _overall_voice(lines: list[str]) -> Voice:
    if any(map(_marks_document, lines)):
        return Voice.DOCUMENT
    if sum(map(len, lines)) > _LONGEST_TYPED:
        return Voice.UNSURE
    return Voice.OWN


def _marks_document(line: str) -> bool:
    text = line.strip()[:_HEADING_REACH]
    if _HEADING.match(text):
        return _voice_under(text) is not Voice.RULES
    # The test spares most prompts the cost of compiling the pattern.
    is_label = any(mark in text for mark in (*_COLONS, "]")) or text.startswith("You are")
    return is_label and cues.pattern(cues.language_of(text), "document").search(text) is not None


def _under_headings(lines: list[str | None]) -> Iterator[PromptLine]:
    """Give each line the voice of the line that introduces its paragraph or section."""
    section = paragraph = Voice.OWN
    begun = False
    for line in lines:
        text = (line or "").strip(" \t\r*")
        if _HEADING.match(text):
            section = paragraph = _voice_under(text)
        elif line and text:
            yield PromptLine(line, paragraph)
            begun = not text.endswith(_COLONS)
            if not begun and paragraph is not Voice.BORROWED:
                paragraph = _voice_under(text)
                if paragraph is Voice.OWN:
                    paragraph = section
        elif begun or line is None:
            paragraph = section


def _voice_under(heading: str) -> Voice:
    heading = heading[-_HEADING_REACH:]
    language = cues.language_of(heading)
    for name, voice in _HEADING_VOICES:
        if cues.pattern(language, name).search(heading):
            return voice
    return Voice.OWN
