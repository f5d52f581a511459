"""Reading back the lines that a tracked note composes: its state, its checks, and the dialogue that it quotes."""

import re
from collections.abc import Sequence

from msgspec import Struct

from handover import agents
from handover.model.events import Ending
from handover.model.items import Kind, Outcome
from handover.model.topic import PLAN, READ_ONLY
from handover.note.markdown import Block
from handover.note.merge_edit import is_phrase
from handover.note.sheet import words_in
from handover.text import lazy_regex, one_line

_LANGUAGES = ("en", "ja")
_RESULT = lazy_regex(r"`([^`]+)`(?:( failed| は失敗)| passed| は成功)(?:: .*|\..*)?[.。]")
_QUOTE_MARK = lazy_regex(r"(?m)^> ?")
_LAST_REMARK = lazy_regex(r" \(([^()]*)\)\Z")
_EARLIER_REQUEST = lazy_regex(r'"(.*?)"(?: \([^()]*\))?(?: → .*)?')
# For each line that introduces a quotation: what that is, and whether it belongs to the latest turn.
_LABELS = {
    "user_asked": (Kind.REQUEST, True),
    "user_added": (Kind.REQUEST, True),
    "last_request": (Kind.REQUEST, True),
    "in_answer": (Kind.REQUEST, True),
    "unresolved": (Kind.REQUEST, False),
    "first_request": (Kind.REQUEST, False),
    "moved_on": (Kind.REQUEST, False),
    "plan_feedback": (Kind.REQUEST, False),
    "replied": (Kind.REPLY, False),
    "had_said": (Kind.REPLY, False),
    "plan_reason": (Kind.NOTE, False),
    "plan_shared": (Kind.PLAN, False),
}
_LEADS = ("remarks", "last_commands", "earlier")


class StatedEnding(Struct, frozen=True):
    """How the latest turn ended. WORKING stands for every way of being cut."""

    ending: Ending
    # Empty if the turn was still going on.
    agent: str
    mode: str = ""


class Claims(Struct):
    """What one version of a tracked note says that a later one can take back."""

    title: str = ""
    ending: StatedEnding | None = None
    # By each command.
    results: dict[str, Outcome] = {}
    # The ids of its rules and open to-dos.
    ids: set[str] = set()
    has_todos: bool = False
    # Whether it had room for every line.
    is_whole: bool = True


class QuotedRequest(Struct, frozen=True):
    kind: Kind
    text: str
    is_current: bool = False


def ending_in(text: str) -> StatedEnding | None:
    for words in map(words_in, _LANGUAGES):
        modes = {PLAN: words.say("mode_plan"), READ_ONLY: words.say("mode_read_only")}
        mode = next((mode for mode, sentence in modes.items() if sentence in text), "")
        for agent in agents.NAMES if is_about_an_ending(text) else ():
            unfinished = words.say("shared_unfinished", agent=agents.title(agent))
            if text.startswith(words.say("stopped", how=unfinished)):
                return StatedEnding(Ending.INTERRUPTED, agent, mode)
            if text.removeprefix(f"{words.say('cut')} ").startswith(unfinished):
                return StatedEnding(Ending.WORKING, agent, mode)
            if text.startswith(words.say("shared_answered", agent=agents.title(agent))):
                return StatedEnding(Ending.ANSWERED, agent, mode)
            if text.startswith(words.say("shared_working", agent=agents.title(agent))):
                return StatedEnding(Ending.ANSWERED, "")
    return None


def is_about_an_ending(text: str) -> bool:
    """A quick look, which spares most lines the loading of every agent's module."""
    phrases = ("shared_unfinished", "shared_answered", "shared_working")
    return any(words_in(name).say(phrase, agent="") in text for name in _LANGUAGES for phrase in phrases)


def result_in(text: str) -> tuple[str, Outcome] | None:
    """A check's line ends with a period, and that of a cut turn's last command does not."""
    found = _RESULT.fullmatch(text)
    if found is None:
        return None
    return found[1], Outcome.FAILED if found[2] else Outcome.PASSED


def split_dialogue(blocks: Sequence[Block]) -> tuple[list[tuple[Block, QuotedRequest]], list[Block]]:
    """A section's quotations, each with its block, and the blocks that are no part of the dialogue."""
    quoted: list[tuple[Block, QuotedRequest]] = []
    others: list[Block] = []
    lead = ""
    for block in blocks:
        text = one_line(block.text)
        if block.markdown.startswith(">"):
            label = _label_of(one_line(others[-1].text)) if others else None
            if label:
                others.pop()
            kind, is_current = _LABELS[label or "first_request"]
            quoted.append((block, QuotedRequest(kind, _unquoted(block.markdown), is_current)))
            lead = ""
        elif opening := next((name for name in _LEADS if _opens_with(text, name)), None):
            lead = opening
        elif lead and block.markdown.startswith("- ") and not _is_about_the_work(text):
            if lead == "remarks":
                quoted.append((block, QuotedRequest(Kind.REMARK, text)))
            elif lead == "earlier" and (request := _EARLIER_REQUEST.fullmatch(text)):
                quoted.append((block, QuotedRequest(Kind.REQUEST, request[1])))
        elif not is_phrase(text, "then_edited"):
            others.append(block)
            lead = ""
    return quoted, others


def _label_of(text: str) -> str | None:
    """It may say in parentheses that the quotation is shortened."""
    bare = re.sub(r" \([^()]*\)(?=:\Z)", "", text)
    return next((name for name in _LABELS if is_phrase(bare, name) or is_phrase(bare[:-1], name)), None)


def _opens_with(text: str, phrase: str) -> bool:
    return any(text.startswith(words_in(language).say(phrase)) for language in _LANGUAGES)


def _is_about_the_work(text: str) -> bool:
    """In a template with one section for both, such a line follows the dialogue's list with no gap."""
    return result_in(text) is not None or is_phrase(text, "committed", "finished", "pr", "issue")


def _unquoted(markdown: str) -> str:
    text = _QUOTE_MARK.sub("", markdown).strip()
    remark = _LAST_REMARK.search(text)
    if remark and is_phrase(remark[1], "followed", "followed_one", "followed_least"):
        return text[: remark.start()]
    return text


def sides_of_conflict(text: str) -> tuple[str, str]:
    """The text as each side has it. What git shows of their common ancestor belongs to neither."""
    ours, theirs = list[str](), list[str]()
    takers = [ours, theirs]
    for line in text.split("\n"):
        marker, is_inside = line.partition(" ")[0], len(takers) < 2
        if marker == "<" * 7:
            takers = [ours]
        elif marker == "|" * 7 and is_inside:
            takers = []
        elif line == "=" * 7 and is_inside:
            takers = [theirs]
        elif marker == ">" * 7:
            takers = [ours, theirs]
        else:
            for side in takers:
                side.append(line)
    return "\n".join(ours), "\n".join(theirs)
