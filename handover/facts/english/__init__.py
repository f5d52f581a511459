"""Find the clauses of an English sentence that bind, by their grammar. The words are in `cues/en`."""

import re
from collections.abc import Iterator

from handover.facts.english import lifetime, orders
from handover.facts.english.clauses import Clause, Order, asserted
from handover.facts.english.lexicon import has, has_cue, looks_ahead
from handover.facts.sentences import Sentence, Span, words
from handover.text import lazy_regex

__all__ = ["bind", "has_cue", "looks_ahead"]

_LEAD = lazy_regex(r"(?:\W*(?:and|but|so|also|ok|okay|oh|btw|then)\s+)*", re.I)


def bind(sentence: Sentence) -> Iterator[Span]:
    if not has_cue(words(sentence.masked)):
        return
    for order in _orders(asserted(sentence)):
        if not has("once", order.whole):
            yield _span(sentence, order)


def _orders(clauses: list[Clause]) -> Iterator[Order]:
    index = taken = 0
    while index < len(clauses):
        order = Order.at(clauses, index, taken)
        if orders.binds(order):
            order = orders.completed(order)
            yield order
            index = taken = order.last + 1
        else:
            index += 1


def _span(sentence: Sentence, order: Order) -> Span:
    start, end = order.clauses[order.first].start, order.clauses[order.last].end
    lead = _LEAD.match(sentence.masked, start)
    sounds_lasting = lifetime.sounds_lasting(order)
    lasting = sounds_lasting and lifetime.is_sure(order)
    return Span(
        lead.end() if lead else start,
        end,
        lasting,
        candidate=sounds_lasting and not lasting,
        direct=orders.is_direct(order),
    )
