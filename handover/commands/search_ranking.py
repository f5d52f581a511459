"""From a user's words to the items that have them, best first and topic by topic."""

import math
from collections.abc import Collection, Iterable
from itertools import islice
from typing import NamedTuple

from handover.extract.search_words import Word
from handover.model.items import Item, Kind, Origin, Provenance, RequestItem, State, make_item
from handover.store.index import Match
from handover.store.rows import Turn
from handover.store.store import Store

# What was decided or asked is wanted more often than a command or a file that has the same words.
_WEIGHTS = {Kind.DECISION: 1.3, Kind.RULE: 1.3, Kind.REQUEST: 1.1, Kind.COMMAND: 0.6, Kind.CHECK: 0.6}
_CANDIDATES = 200
# With this many words, one that is misremembered is likelier than a chance match of the others.
_MANY_WORDS = 3
_SHARE_NEEDED = 0.6


class Hit(NamedTuple):
    item: Item
    score: float
    # The positions of the words that it has.
    words: frozenset[int]
    row: int


class TopicHits(NamedTuple):
    """The hits in one topic, or with no topic one rule or other lasting line."""

    topic: str
    hits: list[Hit]
    # The words that none of its hits has.
    missing: tuple[str, ...]
    # How rare those are. To lack a common word says less.
    lack: float = 0

    @property
    def key(self) -> str | int:
        return self.topic or self.hits[0].row

    def is_exact(self, words: list[Word]) -> bool:
        """Whether one line has all the words. A long topic has most common words somewhere."""
        return len(self.hits[0].words) == len(words)

    @property
    def rank(self) -> tuple[float, ...]:
        best = self.hits[0]
        return len(self.missing), self.lack, -len(best.words), -best.score, -best.item.source.at


def groups(
    store: Store, words: list[Word], limit: int, topics: Collection[str] | None = None
) -> list[TopicHits]:
    """Topics that have all the words, then those that have most, or else those with the words inside others."""
    among = None
    if topics is not None:
        among = store.index.rows_of(topics)
    room = max(_CANDIDATES, 4 * limit)
    found = []
    if all(word.query for word in words):
        found = _by_words(store, words, limit, room, among)
    if not found:
        inside = store.index.holding([word.text for word in words], room, among)
        found = _grouped(_whole_hits(store, inside, words), words)
    lacked = {text for group in found for text in group.missing}
    rarity = {word.text: 1 / (1 + store.index.count(word.query)) for word in words if word.text in lacked}
    weighed = [group._replace(lack=sum(rarity[text] for text in group.missing)) for group in found]
    return sorted(weighed, key=lambda group: group.rank)


def alike(
    store: Store,
    words: list[Word],
    nearest: Iterable[tuple[int, float]],
    known: Collection[str | int],
    limit: int,
) -> list[TopicHits]:
    """The topics of the rows that are nearest in meaning, each with its best row, but for those with a known key."""
    scores = dict(islice(nearest, _CANDIDATES))
    items = store.items.at_rows(list(scores))
    best: dict[str | int, Hit] = {}
    for row, score in scores.items():
        if (item := items.get(row)) and (item.topic or row) not in known:
            best.setdefault(item.topic or row, Hit(item, score, frozenset(), row))
    return [
        TopicHits(hit.item.topic, [hit], _lacked(store, hit, words)) for hit in islice(best.values(), limit)
    ]


def as_request(turn: Turn) -> Item:
    source = Provenance(turn.agent, turn.session, turn.number, turn.at)
    return make_item(
        RequestItem, turn.prompt, turn.branch, Origin.USER, source, state=State.CLOSED, topic=turn.topic
    )


def _lacked(store: Store, hit: Hit, words: list[Word]) -> tuple[str, ...]:
    rows = [hit.row]
    if hit.item.topic:
        rows = store.index.rows_of([hit.item.topic])
    return tuple(word.text for word in words if not (word.query and store.index.matching(word.query, rows)))


def _by_words(
    store: Store, words: list[Word], limit: int, room: int, among: Collection[int] | None
) -> list[TopicHits]:
    query = " AND ".join(word.query for word in words)
    ranked_rows = among
    if among is None:
        ranked_rows = store.index.latest(query)
    whole = store.index.best(query, room, ranked_rows)
    hits = _whole_hits(store, whole, words)
    if len(words) > 1 and (not hits or (len(words) >= _MANY_WORDS and len(hits) < limit)):
        hits = _partial_hits(store, words, whole, room, among)
    most_missing = max(1, len(words) - math.ceil(len(words) * _SHARE_NEEDED))
    return [group for group in _grouped(hits, words) if len(group.missing) <= most_missing]


def _whole_hits(store: Store, matches: list[Match], words: list[Word]) -> list[Hit]:
    all_words = frozenset(range(len(words)))
    return _hits(store, matches, {match.row: all_words for match in matches})


def _partial_hits(
    store: Store, words: list[Word], whole: list[Match], room: int, among: Collection[int] | None
) -> list[Hit]:
    some = store.index.best(" OR ".join(word.query for word in words), room, among)
    matches = {match.row: match for match in (*whole, *some)}
    having = [store.index.matching(word.query, matches) for word in words]
    has = {row: frozenset(index for index, rows in enumerate(having) if row in rows) for row in matches}
    return _hits(store, list(matches.values()), has)


def _hits(store: Store, matches: list[Match], has: dict[int, frozenset[int]]) -> list[Hit]:
    """A prompt counts only where no item of its turn has as many of the words."""
    items = store.items.at_rows([match.row for match in matches if match.row > 0])
    drawn = {(item.source.session, item.source.turn, has[row]) for row, item in items.items()}
    for turn in store.turns.with_ids([-match.row for match in matches if match.row < 0]):
        if (turn.session, turn.number, has[-turn.id]) not in drawn:
            items[-turn.id] = as_request(turn)
    return [
        Hit(item, match.score * _WEIGHTS.get(item.kind, 1), has[match.row], match.row)
        for match in matches
        if (item := items.get(match.row))
    ]


def _grouped(hits: list[Hit], words: list[Word]) -> list[TopicHits]:
    by_topic: dict[str | int, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: (-len(hit.words), -hit.score, -hit.item.source.at)):
        by_topic.setdefault(hit.item.topic or hit.row, []).append(hit)
    grouped = []
    for own in by_topic.values():
        had = {position for hit in own for position in hit.words}
        missing = tuple(word.text for position, word in enumerate(words) if position not in had)
        grouped.append(TopicHits(own[0].item.topic, own, missing))
    return grouped
