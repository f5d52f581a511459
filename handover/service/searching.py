"""`search`: ranked, topic by topic, in one project or in all."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from handover.errors import HandoverError
from handover.items import Item, Kind
from handover.project import Project
from handover.service import access
from handover.store import finding, wording
from handover.store.finding import Group, Hit
from handover.store.handle import Store
from handover.text import one_line
from handover.topic import Topic

_EXCERPTS, _BEFORE, _LENGTH = 3, 60, 220


class Excerpt(NamedTuple):
    item: Item
    text: str
    # Where in that text each matching word starts and ends.
    marks: tuple[tuple[int, int], ...]
    # "reply" or "question" if the text is what the agent said around the user's item.
    part: str = ""


class Result(NamedTuple):
    """One topic that matches, or with no topic one rule or other lasting line."""

    root: Path
    topic: Topic | None
    title: str
    excerpts: tuple[Excerpt, ...]
    # The words that it lacks.
    missing: tuple[str, ...]


class Findings(NamedTuple):
    results: list[Result]
    # The single items that have the most words, best first.
    items: list[Item]
    problems: list[str]


class _Ranked(NamedTuple):
    group: Group
    result: Result


def search(project: Project, typed: str, limit: int, file: str | None = None) -> Findings:
    """With `file`, only in the topics that changed it. Words are then optional."""
    words = _words(typed, file)
    with access.read_up(project, "search") as store:
        return _findings(_ranked(store, words, limit, file), limit, [])


def search_all(typed: str, limit: int, file: str | None = None) -> Findings:
    words = _words(typed, file)
    found, problems = access.in_each_project("search", lambda store: _ranked(store, words, limit, file))
    return _findings([ranked for own in found for ranked in own], limit, problems)


def _words(typed: str, file: str | None) -> list[wording.Word]:
    words = wording.words_of(typed)
    if not (words or file):
        raise HandoverError("Give at least one word.")
    return words


def _findings(ranked: list[_Ranked], limit: int, problems: list[str]) -> Findings:
    ranked = sorted(ranked, key=lambda one: one.group.rank)[:limit]
    hits = [hit for one in ranked for hit in one.group.hits]
    most = max((len(hit.words) for hit in hits), default=0)
    best = sorted((hit for hit in hits if len(hit.words) == most), key=lambda hit: -hit.score)
    return Findings([one.result for one in ranked], [hit.item for hit in best[:limit]], problems)


def _ranked(store: Store, words: list[wording.Word], limit: int, file: str | None) -> list[_Ranked]:
    groups = _groups(store, words, limit, file)[:limit]
    topics = store.topics.with_ids([group.topic for group in groups])
    titles = store.items.titles(topics)
    shown = [_telling(group.hits) for group in groups]
    marked = _pattern(store, words, [hit.row for hits in shown for hit in hits])
    ranked = []
    for group, hits in zip(groups, shown, strict=True):
        excerpts = tuple(excerpt for hit in hits for excerpt in _excerpts(hit.item, marked))
        topic, title = topics.get(group.topic), titles.get(group.topic, "")
        ranked.append(_Ranked(group, Result(store.project.root, topic, title, excerpts, group.missing)))
    return ranked


def _groups(store: Store, words: list[wording.Word], limit: int, file: str | None) -> list[Group]:
    changes = store.items.changes_of(_as_noted(file, store.project)) if file else None
    if changes is not None and not words:
        return _by_topic(changes)
    store.index.catch_up()
    return finding.groups(store, words, limit, None if changes is None else {item.topic for item in changes})


def _as_noted(file: str, project: Project) -> str:
    """A path that exists is taken from the working directory. Any other is taken as the end of a path."""
    path = Path(os.path.realpath(file))
    if (os.path.lexists(file) or os.path.isabs(file)) and path.is_relative_to(project.root):
        return path.relative_to(project.root).as_posix()
    return file.replace("\\", "/").removeprefix("./").rstrip("/")


def _by_topic(items: list[Item]) -> list[Group]:
    hits: dict[str, list[Hit]] = {}
    for item in items:
        hits.setdefault(item.topic, []).append(Hit(item, 0, frozenset(), 0))
    return [Group(topic, own, ()) for topic, own in hits.items()]


def _telling(hits: list[Hit]) -> list[Hit]:
    """A few that do not repeat the title or each other. A request also holds the start of its reply."""
    chosen: list[Hit] = []
    for hit in hits:
        adds_words = not any(hit.words <= other.words for other in chosen)
        is_as_good = len(hit.words) == len(hits[0].words) and not any(
            _repeats(hit, other) for other in chosen
        )
        if hit.item.kind is not Kind.GOAL and (adds_words or is_as_good):
            chosen.append(hit)
        if len(chosen) == _EXCERPTS:
            break
    return chosen or hits[:1]


def _repeats(hit: Hit, other: Hit) -> bool:
    one, two = hit.item, other.item
    is_same_turn = (one.source.session, one.source.turn) == (two.source.session, two.source.turn)
    return one.text == two.text or (is_same_turn and Kind.REQUEST in (one.kind, two.kind))


def _pattern(store: Store, words: list[wording.Word], rows: list[int]) -> re.Pattern[str]:
    query = " OR ".join(word.query for word in words if word.query)
    forms = store.index.forms(query, rows) if query and rows else set()
    longest_first = sorted(
        {*map(one_line, forms), *(word.text for word in words)} - {""}, key=len, reverse=True
    )
    return re.compile("|".join(map(re.escape, longest_first)) or "(?!)", re.IGNORECASE)


def _parts(item: Item) -> dict[str, str]:
    """The user's words and the agent's never share an excerpt."""
    if item.kind in (Kind.REQUEST, Kind.DECISION):
        return {"question": item.context, "": item.text, "reply": item.outcome}
    return {"": " → ".join(filter(None, (item.text, item.context)))}


def _excerpts(item: Item, marked: re.Pattern[str]) -> list[Excerpt]:
    """A question is of no use without its answer."""
    found = {part: _excerpt(item, part, text, marked) for part, text in _parts(item).items()}
    shown = {part for part, excerpt in found.items() if excerpt.marks}
    if "question" in shown or not shown:
        shown.add("")
    return [excerpt for part, excerpt in found.items() if part in shown]


def _excerpt(item: Item, part: str, source: str, marked: re.Pattern[str]) -> Excerpt:
    """The stretch in which the most different words match."""
    whole = one_line(wording.normal(source))
    found = list(marked.finditer(whole))[:50]

    def variety(first: re.Match[str]) -> int:
        near = (match for match in found if 0 <= match.start() - first.start() < _LENGTH - _BEFORE)
        return len({match[0].lower() for match in near})

    text = _around(whole, max(found, key=variety).start() if found else 0)
    return Excerpt(item, text, tuple(match.span() for match in marked.finditer(text)), part)


def _around(text: str, position: int) -> str:
    start = max(min(position - _BEFORE, len(text) - _LENGTH), 0)
    if start:
        start = text.find(" ", start, position) + 1 or start
    end = start + _LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), end - 20)
    return ("…" if start else "") + text[start:end] + ("…" if end < len(text) else "")
