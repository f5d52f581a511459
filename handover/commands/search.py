"""`search`: ranked, topic by topic, in one project or in all."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from handover import meaning
from handover.commands import access
from handover.commands.search_ranking import Hit, TopicHits, alike, groups
from handover.errors import HandoverError
from handover.extract import search_words
from handover.model import item_row
from handover.model.items import Item, Kind, RequestItem
from handover.model.topic import Topic
from handover.project import Project
from handover.store.store import Store
from handover.tasks import import_, worker
from handover.text import NEVER, one_line, plural

_EXCERPTS = 3
# In characters: how much an excerpt shows before its first match, and in all.
_BEFORE = 60
_LENGTH = 220
# The cosine below which the model finds as much in unrelated text.
_LEAST_LIKENESS = 0.4
_MOST_BY_MEANING = 5


class Excerpt(NamedTuple):
    item: Item
    text: str
    # Where in that text each matching word starts and ends.
    marks: tuple[tuple[int, int], ...]
    # "reply" or "question" if the text is what the agent said around the user's item.
    part: str = ""


class SearchResult(NamedTuple):
    """One topic that matches, or with no topic one rule or other lasting line."""

    root: Path
    topic: Topic | None
    title: str
    excerpts: tuple[Excerpt, ...]
    # The words that it lacks.
    missing: tuple[str, ...]
    by_meaning: bool = False


class SearchResults(NamedTuple):
    results: list[SearchResult]
    # The single items that have the most words, best first.
    items: list[Item]
    problems: list[str]


class _Ranked(NamedTuple):
    group: TopicHits
    result: SearchResult


class _ProjectResults(NamedTuple):
    """What one project has."""

    by_words: list[_Ranked]
    by_meaning: list[_Ranked]
    # Why it may have more by meaning.
    shortfall: str = ""


def search(
    project: Project, typed: str, limit: int, file: str | None = None, by_meaning: bool = True
) -> SearchResults:
    """With `file`, only in the topics that changed it. Words are then optional."""
    words = _words(typed, file)
    with access.read_up(project, "search") as store:
        phrase = typed if by_meaning else ""
        return _findings([_found(store, words, phrase, limit, file)], words, limit, [])


def search_all(typed: str, limit: int, file: str | None = None) -> SearchResults:
    words = _words(typed, file)
    found, problems = access.in_each_project("search", lambda store: _found(store, words, typed, limit, file))
    if not (found or problems):
        problems = ["No project is on. Run `handover on --history` in a repository."]
    return _findings(found, words, limit, problems)


def _words(typed: str, file: str | None) -> list[search_words.Word]:
    words = search_words.words_of(typed)
    if not (words or file):
        raise HandoverError("Give at least one word.")
    return words


def _findings(
    found: list[_ProjectResults], words: list[search_words.Word], limit: int, problems: list[str]
) -> SearchResults:
    by_words = sorted((one for own in found for one in own.by_words), key=lambda one: one.group.rank)[:limit]
    by_meaning = sorted(
        (one for own in found for one in own.by_meaning), key=lambda one: -one.group.hits[0].score
    )
    hits = [hit for one in by_words for hit in one.group.hits]
    most = max((len(hit.words) for hit in hits), default=0)
    best = sorted((hit for hit in hits if len(hit.words) == most), key=lambda hit: -hit.score)
    shortfalls = dict.fromkeys(own.shortfall for own in found if own.shortfall)
    # Exact matches, then what is near in meaning, then the other matches. Each comes once.
    exact = [one for one in by_words if one.group.is_exact(words)]
    results: dict[tuple[Path, str | int], SearchResult] = {}
    for group, result in (*exact, *by_meaning[:_MOST_BY_MEANING], *by_words):
        results.setdefault((result.root, group.key), result)
    return SearchResults(
        list(results.values())[:limit], [hit.item for hit in best[:limit]], [*problems, *shortfalls]
    )


def _found(
    store: Store, words: list[search_words.Word], phrase: str, limit: int, file: str | None
) -> _ProjectResults:
    """`phrase` is what to look for by meaning, if anything."""
    topics = None
    if file:
        changes = store.items.changes_of(_as_noted(file, store.project))
        if not words:
            return _ProjectResults(_ranked(store, _by_topic(changes)[:limit], words), [])
        topics = {item.topic for item in changes}
    store.index.catch_up()
    matching = groups(store, words, limit, topics)[:limit]
    by_words = _ranked(store, matching, words)
    exact = {group.key for group in matching if group.is_exact(words)}
    if len(exact) == limit or not (store.project.settings.search.meaning and _is_for_the_model(phrase)):
        return _ProjectResults(by_words, [])
    try:
        loaded = meaning.load_encoder()
    except HandoverError as error:
        return _ProjectResults(by_words, [], str(error))
    rows = None if topics is None else store.index.rows_of(topics)
    stored = store.vectors.by_row(rows)
    near = alike(store, words, loaded.nearest(phrase, stored, _LEAST_LIKENESS), exact, _MOST_BY_MEANING)
    by_meaning = [
        _Ranked(group, result._replace(by_meaning=True)) for group, result in _ranked(store, near, words)
    ]
    return _ProjectResults(by_words, by_meaning, _backlog(store))


def _is_for_the_model(phrase: str) -> bool:
    """It knows English. To it, any two texts in another script are alike."""
    letters = [character for character in phrase if character.isalpha()]
    return 2 * sum(map(str.isascii, letters)) > len(letters)


def _backlog(store: Store) -> str:
    """The model has just loaded, so a worker that failed to load it may try again."""
    waiting = store.vectors.waiting()
    if not waiting:
        return ""
    store.flags.drop(import_.FAULT)
    worker.wake_if_due(store)
    return f"Search by meaning has {plural(waiting, 'line')} of {store.project.root.name} still to read."


def _ranked(store: Store, matching: list[TopicHits], words: list[search_words.Word]) -> list[_Ranked]:
    topics = store.topics.with_ids([group.topic for group in matching])
    titles = store.items.titles(topics)
    shown = [_best_hits(group.hits) for group in matching]
    marked = _pattern(store, words, [hit.row for hits in shown for hit in hits])
    ranked = []
    for group, hits in zip(matching, shown, strict=True):
        excerpts = tuple(excerpt for hit in hits for excerpt in _excerpts(hit.item, marked))
        topic, title = topics.get(group.topic), titles.get(group.topic, "")
        ranked.append(_Ranked(group, SearchResult(store.project.root, topic, title, excerpts, group.missing)))
    return ranked


def _as_noted(file: str, project: Project) -> str:
    """A path that exists is taken from the working directory. Any other is taken as the end of a path."""
    path = Path(os.path.realpath(file))
    if (os.path.lexists(file) or os.path.isabs(file)) and path.is_relative_to(project.root):
        return path.relative_to(project.root).as_posix()
    return file.replace("\\", "/").removeprefix("./").rstrip("/")


def _by_topic(items: list[Item]) -> list[TopicHits]:
    hits: dict[str, list[Hit]] = {}
    for item in items:
        hits.setdefault(item.topic, []).append(Hit(item, 0, frozenset(), 0))
    return [TopicHits(topic, own, ()) for topic, own in hits.items()]


def _best_hits(hits: list[Hit]) -> list[Hit]:
    """A few that do not repeat the title or each other. A request also holds the start of its reply."""
    chosen: list[Hit] = []
    for hit in hits:
        adds_words = not any(hit.words <= other.words for other in chosen)
        is_new = not any(_repeats(hit, other) for other in chosen)
        is_as_good = is_new and len(hit.words) == len(hits[0].words)
        if hit.item.kind is not Kind.GOAL and (adds_words or is_as_good):
            chosen.append(hit)
        if len(chosen) == _EXCERPTS:
            break
    return chosen or hits[:1]


def _repeats(hit: Hit, other: Hit) -> bool:
    one, two = hit.item, other.item
    is_same_turn = (one.source.session, one.source.turn) == (two.source.session, two.source.turn)
    answers = {item.answer for item in (one, two) if isinstance(item, RequestItem)}
    # Another session's reply, to a request that it took over.
    if not answers.isdisjoint((one.text, two.text)):
        return True
    return one.text == two.text or (is_same_turn and Kind.REQUEST in (one.kind, two.kind))


def _pattern(store: Store, words: list[search_words.Word], rows: list[int]) -> re.Pattern[str]:
    query = " OR ".join(word.query for word in words if word.query)
    forms = store.index.forms(query, rows) if query and rows else set()
    longest_first = sorted(
        {*map(one_line, forms), *(word.text for word in words)} - {""}, key=len, reverse=True
    )
    return re.compile("|".join(map(re.escape, longest_first)) or NEVER, re.IGNORECASE)


def _parts(item: Item) -> dict[str, str]:
    """The user's words and the agent's never share an excerpt."""
    row = item_row.to_row(item)
    if item.came_from:
        return {"": item.text}
    if item.kind in (Kind.REQUEST, Kind.DECISION):
        return {"question": row.context, "": row.text, "reply": row.outcome}
    return {"": " → ".join(filter(None, (row.text, row.context)))}


def _excerpts(item: Item, marked: re.Pattern[str]) -> list[Excerpt]:
    """A question is of no use without its answer."""
    found = {part: _excerpt(item, part, text, marked) for part, text in _parts(item).items()}
    shown = {part for part, excerpt in found.items() if excerpt.marks}
    if "question" in shown or not shown:
        shown.add("")
    return [excerpt for part, excerpt in found.items() if part in shown]


def _excerpt(item: Item, part: str, source: str, marked: re.Pattern[str]) -> Excerpt:
    """The stretch in which the most different words match."""
    whole = one_line(search_words.normalized(source))
    found = list(marked.finditer(whole))[:50]

    def variety(first: re.Match[str]) -> int:
        near = (match for match in found if 0 <= match.start() - first.start() < _LENGTH - _BEFORE)
        return len({match[0].lower() for match in near})

    position = max(found, key=variety).start() if found else 0
    text = _around(whole, position)
    return Excerpt(item, text, tuple(match.span() for match in marked.finditer(text)), part)


def _around(text: str, position: int) -> str:
    start = max(min(position - _BEFORE, len(text) - _LENGTH), 0)
    if start:
        start = text.find(" ", start, position) + 1 or start
    end = start + _LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), end - 20)
    excerpt = text[start:end]
    if start:
        excerpt = f"…{excerpt}"
    if end < len(text):
        excerpt += "…"
    return excerpt
