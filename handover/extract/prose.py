"""Picking the telling parts of an agent's reply."""

import operator
import re
import textwrap
from itertools import islice

from handover.extract import programs, shell
from handover.extract.context import SessionContext
from handover.model.items import CommandItem, Outcome
from handover.text import clip, code, lazy_regex, unbroken

_FENCE = lazy_regex(r"^[ \t]*```[^\n]*\n(.*?)^[ \t]*```[ \t]*$", re.DOTALL | re.MULTILINE)
_LOCAL_LINK = lazy_regex(r"\[([^\[\]\n]{1,200})\]\((?!https?:)[^()\n]{1,400}\)")
_LINK = lazy_regex(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,400}\)")
# The patterns for the start of a line begin with its line break, which is found much faster than `^`.
_DECORATION = lazy_regex(r"\n[ \t]*(?:#{1,6} +|[-*_]{3,}[ \t]*$|\|?[ :|-]*-{3}[ :|-]*$)", re.MULTILINE)
_TICK = lazy_regex("[✅✓✔🎉] ?")
# Only a pair that stands clear of names and paths is emphasis: not that of `**/x/**`, `f(**a, **b)` or `2**3`.
_BOLD = lazy_regex(
    r"\*\*(?<![A-Za-z0-9_*/\\=]..)(?![\s*/,)])([^\n]{1,400}?)(?<![\s*/(,])\*\*(?![A-Za-z0-9_*/])"
)
_SPAN = lazy_regex(r"`(?<!``)(`?+)(?!`)[^\n]{1,600}?(?<!`)`\1(?!`)")
_SET_ASIDE = lazy_regex(r"\0(\d+)\0")
_BULLET = lazy_regex(r"\n[ \t]*[-*•] +")
_CHEER = lazy_regex(
    r"\A(?:(?:Perfect|Great|Excellent|Done|Good (?:point|catch|idea|call)|You're (?:absolutely )?right)[!.]\s+)+"
)
_QUESTION = lazy_regex(r"(?:[^.!?。！？\n]|[.!?](?=[^\s]))++[?？]|(?:[^.!?。！？\n]|[.!](?=[^\s]))++")
_SENTENCE_END = lazy_regex(r"([.!?。！？])(?:(?<=[^\d][.!?])\s+|(?<=[。！？]))")
_STOPS = (".", "!", "?", ":", "。", "！", "？", "：")
_CAVEAT = lazy_regex(
    r"\b(?:I|[Ww]e) (?:have ?n[o'’]t|did ?n[o'’]t|could ?n[o'’]t|was ?n[o'’]t able)|\bnot yet\b|\buntested\b"
    r"|\bstill (?:needs?|fails?|failing|requires?)\b|尚未|還沒|还没|未実行|未確認|아직"
)
# Every caveat holds one of these, which spares other sentences the search.
_CAVEAT_HINTS = ("not", "n't", "n’t", "untested", "still ", "未", "沒", "没", "아직")
_MOSTLY_CODE, _SHORT_BLOCK = 120, 160
_CHOICE = lazy_regex(r"(?<![\w'’])(\d|[A-Za-z])(?![\w'’])")

_LONGEST, _OPENING = 900, 100
_CONFIRMS = lazy_regex(
    r"commit|push|amend|\bPR\b|pull request|\b[0-9a-f]{7,12}\b|コミット|プッシュ|提交|推送|커밋|푸시",
    re.IGNORECASE,
)
_RESERVATION = lazy_regex(
    r"\b(?:but|however|note|fail\w*|reject\w*|conflicts?|remain\w*|still|cannot|unable)\b", re.IGNORECASE
)


def plain(reply: str) -> str:
    """A reply without its Markdown decoration, and with long code blocks left out, unless they are all that it says.

    Code is set aside meanwhile, so that it stays as it was typed.
    """
    aside: list[str] = []

    def set_aside(text: str) -> str:
        aside.append(text)
        return f"\0{len(aside) - 1}\0"

    def set_span_aside(span: re.Match[str]) -> str:
        if "\0" in span[0]:  # It holds a block that is set aside already.
            return span[0]
        return set_aside(span[0])

    text = reply.replace("\0", "")
    if "```" in text:
        is_mostly_code = len(_FENCE.sub("", text)) < _MOSTLY_CODE
        text = _FENCE.sub(lambda block: set_aside(_block(block[1], is_mostly_code)), text)
    if "`" in text:
        text = _SPAN.sub(set_span_aside, text)
    if "](" in text:
        text = _LOCAL_LINK.sub(r"\1", text)
    text = _TICK.sub("", _DECORATION.sub("\n", "\n" + text))
    if "**" in text:
        text = _BOLD.sub(r"\1", text)
    text = _BULLET.sub("\n- ", text)
    text = _SET_ASIDE.sub(lambda mark: aside[int(mark[1])], text)
    return "\n".join(line.rstrip() for line in text.split("\n") if line.strip())


def without_links(text: str) -> str:
    if "](" not in text:
        return text
    return _LINK.sub(r"\1", text)


def lead(reply: str, limit: int) -> str:
    """The gist of a plain reply in one line: its first sentence, what it admits is open, then the rest."""
    lines = _CHEER.sub("", without_links(reply)).split("\n")
    # A few words with no full stop are a heading, which says nothing once the layout is gone.
    told = [line for line in lines if not _is_heading(line)] or lines
    sentences = [part for line in told for part in _sentences(line.strip().removeprefix("- ")) if part]
    caveats = list(islice(filter(_has_caveat, sentences[1:]), 1))
    ordered = [
        *sentences[:1],
        *caveats,
        *(sentence for sentence in sentences[1:30] if sentence not in caveats),
    ]
    punctuated = []
    for sentence in ordered:
        if not (sentence.endswith(_STOPS) or sentence is ordered[-1]):
            sentence += ";"
        punctuated.append(sentence)
    return clip(unbroken(" ".join(punctuated)), limit)


def question_before(answer: str, reply: str) -> str:
    """What a short answer responds to: the reply's last question or offer, and the option that it picks."""
    tail = reply[-1200:]
    sentences = [match[0].strip(" -") for match in _QUESTION.finditer(tail) if match[0].strip(" -")]
    asked = [sentence for sentence in sentences if sentence.endswith(("?", "？"))]
    if option := _chosen_option(answer, reply):
        return f"{clip(''.join(asked[-1:]), 160)} ({option})".strip()
    return clip(_in_context((asked or sentences or [""])[-1], sentences), 260)


def is_receipt(context: SessionContext, reply: str) -> bool:
    """Whether a reply only confirms a commit, a push or a pull request, and so does not say where the work stands."""
    if len(reply) > _LONGEST or not _CONFIRMS.search(reply, 0, _OPENING):
        return False
    if _has_caveat(reply) or _RESERVATION.search(_SPAN.sub("", reply)):
        return False
    ran = [item for item in context.own(CommandItem) if item.source.turn == context.progress.turn]
    went_well = (command for command in ran if command.outcome in (Outcome.PASSED, Outcome.UNKNOWN))
    return any(shell.parse(command.text).runs(*programs.DELIVERING) for command in went_well)


def _block(text: str, is_all_there_is: bool) -> str:
    """Each line of a short block is a span of its own: joined, two commands would read as one."""
    lines = textwrap.dedent(re.sub(r" *\\\n\s*", " ", text)).split("\n")
    if 0 < len(unbroken(text)) <= _SHORT_BLOCK:
        return "\n".join(code(line.rstrip()) for line in lines if line.strip())
    return text if is_all_there_is else "[code]"


def _sentences(line: str) -> list[str]:
    parts = _SENTENCE_END.split(line)
    return [*map(operator.add, parts[::2], parts[1::2]), parts[-1]]


def _has_caveat(sentence: str) -> bool:
    return any(map(sentence.__contains__, _CAVEAT_HINTS)) and _CAVEAT.search(sentence) is not None


def _is_heading(line: str) -> bool:
    short = len(line) < 24 and line.isascii() and not line.startswith("- ")
    return short and not line.endswith((".", "!", "?", "`", "]"))


def _in_context(question: str, sentences: list[str]) -> str:
    """A question as short as "Want me to do that?" says nothing without the sentence before it."""
    if question and len(question) < 50 and (index := sentences.index(question)):
        before = sentences[index - 1]
        if not re.match(r"\W*(?:\d|[A-Za-z])\W*$", before):
            return f"{before}. {question}"
    return question


def _chosen_option(answer: str, reply: str) -> str:
    for choice in _CHOICE.findall(answer):
        if option := re.search(rf"^\W*(?:option )?{choice}[.):] *(.+)$", reply, re.MULTILINE | re.IGNORECASE):
            return f"{choice}: {clip(option[1], 160)}"
    return ""
