"""Looking a prompt up in the index of whole topics, which `index` keeps. Hooks import this: standard library only."""

from handover.host import quick_json, terms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

# Of a long prompt, the middle is mostly pasted.
_START, _END = 800, 300
# A term is rare if so many topics have it at most, or this share of them.
_FEW_TOPICS, _SMALL_SHARE = 2, 0.01
_MOST_LINES_OF_A_TERM = 3
_MOST_WORDS, _RAREST = 40, 12
# A topic matches well if its core has so many of the prompt's telling words, and this share of their weight.
# A further one must come near the best in BM25.
_LEAST_WORDS, _LEAST_SHARE, _NEAR_THE_BEST = 2, 0.4, 0.7
_CORE_WEIGHT = 3


def named_items(database: "Connection", prompt: str) -> list[tuple[str, str]]:
    """The topic and id of each decision or failed attempt that is about a term in the prompt, the surest first."""
    if not database.execute("select 1 from term limit 1").fetchall():
        return []
    rows = database.execute(
        "select term, topic, term.id from json_each(?) cross join term on term = value limit 200",
        (quick_json.dump(list(terms.all_of(_typed(prompt)))),),
    ).fetchall()
    if not rows:
        return []
    named = [term for term, _, _ in rows]
    few = int(max(_FEW_TOPICS, _topic_count(database) * _SMALL_SHARE))
    rare = {
        term
        for term in set(named)
        if named.count(term) <= _MOST_LINES_OF_A_TERM and _topics_with(database, term, few + 1) <= few
    }
    items = [(topic, id) for term, topic, id in rows if term in rare]
    return sorted(set(items), key=lambda item: (-items.count(item), item))


def matching_topics(database: "Connection", prompt: str, common: set[str]) -> list[str]:
    """The topics that match a prompt well, the best first. Usually there is none."""
    total = _topic_count(database)
    counts = {word: _topics_with(database, word, total // 2 + 1) for word in _words(prompt, common)}
    weights = {word: weight for word, count in counts.items() if (weight := _weight(count, total)) > 0}
    known = sorted((word for word in weights if counts[word]), key=counts.__getitem__)[:_RAREST]
    if len(known) < _LEAST_WORDS:
        return []
    ranked = database.execute(
        f"select rowid, -bm25(topic_words, {_CORE_WEIGHT}) from topic_words(?) order by 2 desc limit 4",
        (" OR ".join(map(_quoted, known)),),
    ).fetchall()
    least = _LEAST_SHARE * sum(
        weight for word, weight in weights.items() if word in known or not counts[word]
    )
    good = []
    for row, score in ranked:
        if score < _NEAR_THE_BEST * ranked[0][1]:
            continue
        shared = _in_core(database, row, known)
        if len(shared) >= _LEAST_WORDS and sum(map(weights.__getitem__, shared)) >= least:
            good += database.execute("select topic from topic_words where rowid = ?", (row,)).fetchall()[0]
    return good


def _typed(prompt: str) -> str:
    if len(prompt) <= _START + _END:
        return prompt
    return f"{prompt[:_START]}\n{prompt[-_END:]}"


def _weight(count: int, total: int) -> float:
    """As BM25 weighs a word that so many topics have. One that none has counts as much as the rarest."""
    from math import log

    if not total:
        return 0
    count = max(count, 1)
    return log((total - count + 0.5) / (count + 0.5))


def _words(prompt: str, common: set[str]) -> list[str]:
    words = []
    for phrase in terms.phrases(_typed(prompt).lower()):
        words += [word for word in phrase if len(word) > 2 and word not in common and not word.isdigit()]
        words += [" ".join(run) for run in terms.runs(phrase, 2) if terms.is_unspaced(run[0])]
    return list(dict.fromkeys(words))[:_MOST_WORDS]


def _in_core(database: "Connection", row: int, words: list[str]) -> list[str]:
    has = "select 1 from topic_words(?) where rowid = ?"
    return [word for word in words if database.execute(has, (f"core: {_quoted(word)}", row)).fetchall()]


def _topic_count(database: "Connection") -> int:
    return int(database.execute("select count(*) from topic_words_docsize").fetchall()[0][0])


def _topics_with(database: "Connection", term: str, most: int) -> int:
    sql = "select count(*) from (select 1 from topic_words(?) limit ?)"
    return int(database.execute(sql, (_quoted(term), most)).fetchall()[0][0])


def _quoted(term: str) -> str:
    """`terms` lets no quotation mark through."""
    return '"' + term.encode("utf-8", "replace").decode() + '"'
