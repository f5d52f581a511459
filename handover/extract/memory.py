"""Whether the user asked an agent to remember something, and the passages that it wrote for that."""

import re

from handover import config
from handover.extract import pasted, requests, terms
from handover.model import events
from handover.text import lazy_regex

_CLAUSE_END = lazy_regex(r"[.!?;]\s|[。！？\n]")
_FRONT_MATTER = lazy_regex(r"\A---\n.*?\n---$", re.DOTALL | re.MULTILINE)
_BULLET = lazy_regex(r"(?:[-*+]|\d+[.)])\s")
_WORD = lazy_regex(r"[a-z0-9à-ÿ]{3,}|[ぁ-힣]{2}")
_HEREDOC = lazy_regex(r"<<-?\s*\\?['\"]?(\w+)[^\n]*\n(.*?)\n\s*\1\b", re.DOTALL)
_PRINTED = lazy_regex(
    r"""\b(?:echo|printf)\s+(?:-\w+\s+)*((?:(?:'[^']*'|"(?:[^"\\]|\\.)*")\s*)+)""", re.DOTALL
)
_QUOTED = lazy_regex(r"""'([^']*)'|"((?:[^"\\]|\\.)*)\"""", re.DOTALL)
_APPENDS = lazy_regex(r">>|\btee\s+(?:-a|--append)")
# More passages than this at once are a document, of which only a part was asked for.
_MOST_PASSAGES, _LONGEST = 8, 700


def is_file(name: str) -> bool:
    return name.endswith(".md") and re.search(config.load("memory")["files"], name) is not None


def is_asked(request: events.Request, reply: str, was_asked: bool) -> bool:
    """Whether the turn asks for a line, now that it has this request. `reply` is the one before it."""
    prompt = requests.without_our_note(request.text)
    if not request.attended or request.doubtful or _has("init", prompt):
        return False
    if was_asked and carries_on(request):
        return True
    if reply.rstrip().endswith(("?", "？")) and requests.is_short_answer(prompt):
        return _asks(_CLAUSE_END.split(reply.rstrip()[:-1])[-1])
    return _asks(pasted.own_words(prompt[:20_000]))


def carries_on(request: events.Request) -> bool:
    """Whether what was asked before this request still counts."""
    return not request.key or requests.continues(requests.without_our_note(request.text))


def printed_by(command: str) -> list[str]:
    """The texts that a shell command spells out, as they stand in it."""
    texts = [match[2] for match in _HEREDOC.finditer(command)]
    for arguments in _PRINTED.findall(_HEREDOC.sub("", command)):
        texts += [single or double for single, double in _QUOTED.findall(arguments)]
    return [text for text in texts if "%s" not in text and text.replace("\\n", "").strip()]


def by_command(command: str) -> tuple[str, bool]:
    """The text that a command writes, and whether some of it may have been there before."""
    text = "\n\n".join(printed_by(command)).replace("\\n", "\n")
    return re.sub(r'\\(["$`])', r"\1", text), not _APPENDS.search(command)


def passages(change: events.FileChange, prompt: str) -> list[str]:
    found = [passage for passage in _split(_FRONT_MATTER.sub("", change.added)) if len(passage) <= _LONGEST]
    if change.is_rewrite or len(found) > _MOST_PASSAGES:
        asked = _words(prompt)
        found = [passage for passage in found if len(_words(passage) & asked) >= 2]
    return found[:_MOST_PASSAGES]


def _has(cue: str, text: str) -> bool:
    return re.search(config.load("memory")["cues"][cue], text, re.IGNORECASE) is not None


def _asks(text: str) -> bool:
    for clause in _CLAUSE_END.split(text):
        is_asked = _has("remember", clause) or (_has("file", clause) and _has("write", clause))
        if is_asked and not _has("declines", clause):
            return True
    return False


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower())) - terms.common_words()


def _split(text: str) -> list[str]:
    """Paragraphs and list entries, each with its heading and with what a colon or a fence ties to it."""
    found: list[list[str]] = []
    heading: list[str] = []
    is_open = in_fence = False
    for raw in text.split("\n"):
        line = raw.strip()
        is_tied = bool(found) and found[-1][-1].endswith(":")
        if line.startswith("```"):
            in_fence, is_open = not in_fence, bool(found) and not in_fence
        elif not line:
            is_open = is_open and in_fence
        elif line.startswith("#") and not in_fence:
            heading, is_open = [line], False
        elif is_tied or (is_open and (in_fence or not _BULLET.match(raw) or _leads_a_list(found[-1]))):
            found[-1].append(line)
            is_open = True
        else:
            found.append([*heading, line])
            is_open = True
    return ["\n".join(lines) for lines in found]


def _leads_a_list(lines: list[str]) -> bool:
    return any(line.endswith(":") and not _BULLET.match(line) for line in lines)
