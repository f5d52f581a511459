"""What a session that is still open is told of the work that others did meanwhile."""

from collections.abc import Iterator, Sequence
from enum import Enum

from msgspec import Struct

from handover.extract import shell
from handover.model.events import Ending
from handover.model.items import DoneItem, FileItem, Item, Kind, Origin, oldest_first, only
from handover.note import brief
from handover.text import ago, clip, clip_middle, code, one_line, plural

LIMIT = 1500
_OPENING = "News since this session was last told. It is a record, not a request."
_ENDINGS: dict[str, str] = {
    Ending.ANSWERED: "answered",
    Ending.WORKING: "has not ended its turn",
    Ending.INTERRUPTED: "was interrupted",
    Ending.LIMIT: "hit its usage limit",
    Ending.ERROR: "was stopped by an error",
}
# From the fullest form to the shortest: characters for a quotation, and entries in a list.
_SIZES = ((500, 12), (320, 8), (220, 5), (140, 3), (90, 2), (50, 1))


class Cut(Enum):
    """What became of the turn at which the listening session was cut off."""

    NONE = ""
    ANSWERED = (
        "{who} took over the request that was cut off in this session, and answered it. "
        "Do not do that work again: look at the files as they are now."
    )
    TAKEN = (
        "{who} took over the request that was cut off in this session, and has not finished it. "
        "Look at the files as they are now before you go on."
    )
    UNKNOWN = (
        "The record does not show whether the work below finished the request that was cut off in this session. "
        "Compare before you go on."
    )


class OtherWork(Struct, frozen=True):
    """What other sessions did in one topic."""

    who: str
    topic: str
    at: float
    ending: str
    items: Sequence[Item]
    # Only if it is another topic than the listener's.
    title: str = ""

    def of(self, *kinds: Kind) -> list[Item]:
        return oldest_first(item for item in self.items if item.kind in kinds)


class News(Struct, frozen=True):
    # The one that bears on the listener's cut turn first, and then the latest.
    work: Sequence[OtherWork]
    rules: Sequence[Item]
    cut: Cut = Cut.NONE
    # The words of the rules and blocks that no longer hold.
    ended: Sequence[str] = ()
    # A sentence about each topic that was pushed or pulled.
    exchanges: Sequence[str] = ()


def compose(news: News) -> str:
    """At most LIMIT characters, or nothing if there is nothing to tell."""
    if not (news.work or news.rules or news.ended or news.exchanges):
        return ""
    forms = (brief.wrap("\n".join(_lines(news, *size)), _OPENING) for size in _SIZES)
    return next(form for form in forms if len(form) <= LIMIT)


def _lines(news: News, length: int, most: int) -> Iterator[str]:
    if news.cut is not Cut.NONE and news.work:
        yield news.cut.value.format(who=news.work[0].who)
    yield from (clip(sentence, max(length, 300)) for sentence in news.exchanges[: max(most // 4, 1)])
    for block in (item for item in news.rules if item.kind is Kind.BLOCK):
        yield f"The user marked this branch as blocked: {clip(one_line(block.text), length)}"
    yield from _rules([item for item in news.rules if item.kind is Kind.RULE], max(length, 120), most)
    yield from (f'No longer holds: "{clip(one_line(text), length)}"' for text in news.ended[:most])
    if news.ended[most:]:
        yield f"{plural(len(news.ended) - most, 'more rule')} ended. `handover rules` lists those that hold."
    told = news.work[: max(most // 2, 1)]
    for work in told:
        about = f', in the topic "{clip(one_line(work.title), min(length, 60))}"' if work.title else ""
        yield f"\n{work.who} {_ENDINGS[work.ending]}, {ago(work.at)}{about} (`handover show {work.topic}`)."
        yield from _what_it_did(work, length, most)
    if rest := len(news.work) - len(told):
        yield f"\nAlso: {plural(rest, 'more session')}. `handover board` lists the work."


def _rules(rules: Sequence[Item], length: int, most: int) -> Iterator[str]:
    """Half a rule can say the opposite, so one that does not fit is only counted."""
    whole = [text for rule in rules if len(text := one_line(rule.text)) <= length][-most:]
    yield from (f'New rule, in the user\'s words: "{text}"' for text in whole)
    if rest := len(rules) - len(whole):
        yield f"{plural(rest, 'new rule')} left out for space: run `handover rules`."


def _what_it_did(work: OtherWork, length: int, most: int) -> Iterator[str]:
    asked = work.of(Kind.REQUEST)
    shown = asked[-max(most // 3, 1) :]
    if len(asked) > len(shown):
        yield f"- Not shown: {plural(len(asked) - len(shown), 'earlier request')}"
    for request in shown:
        yield f"- The user asked: {clip_middle(one_line(request.text), length)}"
    last_asked = max((request.source.at for request in asked), default=0.0)
    for said in [item for item in work.of(Kind.REPLY, Kind.REMARK) if item.source.at > last_asked][-1:]:
        verb = "replied" if said.kind is Kind.REPLY else "last said"
        yield f"- It {verb}: {clip(one_line(said.text), length)}"
    files = []
    for file in oldest_first(only(FileItem, work.items)):
        name = code(clip_middle(one_line(file.text), max(length, 80)))
        if file.deleted:
            name += " (deleted)"
        files.append(name)
    yield from _listed("Files", files, most)
    done = oldest_first(only(DoneItem, work.items))
    commits = [f"{item.commit} {clip(one_line(item.text), length // 3)}" for item in done if item.commit]
    yield from _listed("Commits", commits, most)
    failures = [item for item in work.of(Kind.FAILURE) if item.origin is Origin.EXTRACTED]
    commands = [code(clip(shell.headline(item.text), length)) for item in failures]
    yield from _listed("Failed when last run", commands, most // 2)


def _listed(label: str, entries: list[str], most: int) -> Iterator[str]:
    if not (entries and most):
        return
    line = f"- {label}: {', '.join(entries[-most:])}"
    if len(entries) > most:
        line += f", and {len(entries) - most} more"
    yield line
