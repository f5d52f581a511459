"""A topic from its first turn to its last: who worked on it, where it was cut off, and who took it over."""

from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable
from enum import StrEnum
from operator import attrgetter
from typing import TypeVar

from msgspec import Struct

from handover.errors import HandoverError
from handover.extract import requests
from handover.install import templates
from handover.model.events import UNFINISHED, Ending
from handover.model.items import (
    EVERYWHERE,
    FileItem,
    Item,
    Kind,
    Origin,
    Provenance,
    Reason,
    RequestItem,
    State,
    make_item,
    only,
)
from handover.model.topic import Topic
from handover.note import markdown, render
from handover.note.sheet import Sheet, Style
from handover.note.template import Template
from handover.project import Project
from handover.store import database
from handover.store.rows import Turn
from handover.store.store import Store

# These are shown as the turn itself, or as the title.
_DIALOGUE = (Kind.REQUEST, Kind.REPLY, Kind.GOAL)

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class InferredCut(StrEnum):
    """What can still be known of a turn that has no ending on record, and whose request was taken up."""

    # It was handed on as unfinished.
    HANDED_ON = "handed on"
    # The user said to go on before any closing reply.
    UNANSWERED = "unanswered"


class TimelineTurn(Struct, frozen=True):
    turn: Turn
    replies: tuple[str, ...]
    # What else the turn left in the ledger, oldest first.
    items: tuple[Item, ...]
    # How it was cut off, if it was: an `Ending` or an `InferredCut`.
    cut: str


class SessionSpan(Struct, frozen=True):
    """One session's unbroken run of turns, which a cut ends."""

    exchanges: tuple[TimelineTurn, ...]
    # The agent of the span before, if that was another.
    taken_from: str

    @property
    def first(self) -> Turn:
        return self.exchanges[0].turn

    @property
    def cut(self) -> str:
        return self.exchanges[-1].cut


class Timeline(Struct, frozen=True):
    topic: Topic
    # The note's Markdown, without the project's rules.
    note: str
    spans: tuple[SessionSpan, ...]
    # What belongs to none of its turns.
    loose: tuple[Item, ...]
    todos: int
    failures: int


def grouped(values: Iterable[Value], key: Callable[[Value], Key]) -> defaultdict[Key, list[Value]]:
    groups = defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return groups


def is_shown(item: Item) -> bool:
    return item.state is not State.DISMISSED and item.reason != Reason.WRONG


def of_topics(project: Project, titles: dict[Topic, str], unfinished: Container[str]) -> list[Timeline]:
    """Only the notes of the `unfinished` ones list the earlier requests, which the turns have too."""
    ids = [topic.id for topic in titles]
    try:
        with Store.open(project) as store, store.snapshot():
            turns, items = store.turns.in_topics(ids), store.items.in_topics([*ids, ""])
    except (HandoverError, OSError, *database.ERRORS) as error:
        return [_timeline(topic, f"This topic could not be read: {error}", [], []) for topic in titles]
    turns_of = grouped(turns, lambda turn: turn.topic)
    items_of = grouped(filter(is_shown, reversed(items)), lambda item: item.topic)
    on_branch = grouped(filter(_is_of_a_branch, items_of[""]), lambda item: item.branch)
    template, budget = templates.load(project)[0], project.settings.note.budget
    timelines = []
    for topic, title in titles.items():
        own, style = items_of[topic.id], Style(earlier_requests=topic.id in unfinished)
        shown = [item for item in reversed(own + on_branch[topic.branch]) if item.state is State.OPEN]
        sheet = Sheet(shown, topic.branch, title, topic.commit, style, budget=budget, topic=topic)
        timelines.append(_timeline(topic, _note(sheet, template), turns_of[topic.id], own))
    return timelines


def _is_of_a_branch(item: Item) -> bool:
    return item.branch != EVERYWHERE and item.kind not in (Kind.RULE, Kind.FACT)


def _note(sheet: Sheet, template: Template) -> str:
    if not sheet.items:
        return ""
    return markdown.split_front(render.render(sheet, template).text)[1].strip()


def _timeline(topic: Topic, note: str, turns: list[Turn], items: list[Item]) -> Timeline:
    """Turns and items come oldest first."""
    by_turn = grouped(items, attrgetter("source.session", "source.turn"))
    exchanges = [
        _exchange(topic, turn, following, by_turn.pop((turn.session, turn.number), []))
        for turn, following in zip(turns, [*turns[1:], None], strict=False)
    ]
    loose = tuple(item for rest in by_turn.values() for item in rest if item.kind is not Kind.GOAL)
    still_open = [item.kind for item in items if item.state is State.OPEN]
    counts = still_open.count(Kind.TODO), still_open.count(Kind.FAILURE)
    return Timeline(topic, note, _spans(exchanges), loose, *counts)


def _exchange(topic: Topic, turn: Turn, following: Turn | None, items: list[Item]) -> TimelineTurn:
    asked = only(RequestItem, items)
    replies = tuple(item.text for item in items if item.kind is Kind.REPLY)
    named = {item.text for item in only(FileItem, items)}
    source = Provenance(turn.agent, turn.session, turn.number, turn.at)
    changed_again = (
        make_item(FileItem, name, turn.branch, Origin.EXTRACTED, source)
        for name in turn.files.splitlines()
        if name not in named
    )
    others = (*changed_again, *(item for item in items if item.kind not in _DIALOGUE))
    cut = ""
    if not turn.ending:
        cut = _inferred_cut(topic, turn, following, asked, replies)
    elif turn.ending in UNFINISHED:
        cut = turn.ending
    # A reply that a later turn repeats word for word moves there, and only its request still has it.
    if not (replies or cut) and asked and asked[-1].answer:
        replies = (asked[-1].answer,)
    return TimelineTurn(turn, replies, others, cut)


def _inferred_cut(
    topic: Topic, turn: Turn, following: Turn | None, asked: list[RequestItem], replies: tuple[str, ...]
) -> str:
    if following is None:
        if not asked and _goes_on(turn) and topic.ending != Ending.ANSWERED:
            return topic.ending
    elif following.prompt.startswith(requests.CONTINUE):
        return InferredCut.HANDED_ON
    elif _goes_on(following):
        return "" if replies else InferredCut.UNANSWERED
    if asked and (ending := asked[-1].ending) and ending in UNFINISHED:
        return ending
    return ""


def _goes_on(turn: Turn) -> bool:
    return turn.prompt.startswith(requests.CONTINUE) or requests.continues(turn.prompt)


def _spans(exchanges: list[TimelineTurn]) -> tuple[SessionSpan, ...]:
    runs: list[list[TimelineTurn]] = []
    for exchange in exchanges:
        if not runs or runs[-1][-1].cut or runs[-1][-1].turn.session != exchange.turn.session:
            runs.append([])
        runs[-1].append(exchange)
    spans, agent_before = [], ""
    for run in runs:
        agent = run[0].turn.agent
        taken_from = "" if agent == agent_before else agent_before
        spans.append(SessionSpan(tuple(run), taken_from))
        agent_before = agent
    return tuple(spans)
