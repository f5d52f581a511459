"""Find the clauses of an English sentence that bind, by their grammar. The words are in `cues/en`.

A false rule misleads every later session, so sounding lasting makes only a candidate. A rule must also be
put to the agent, and stand on its own.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from handover.extract.cues import Sentence, Span, words
from handover.extract.english import orders
from handover.extract.english.clauses import (
    Clause,
    Order,
    Words,
    after,
    asserted,
    has,
    has_any,
    has_cue,
    holds,
    is_command,
    is_label,
    looks_ahead,
    opens,
    phrases,
    starts,
)
from handover.text import lazy_regex

_LEAD = lazy_regex(r"(?:\W*(?:and|but|so|also|ok|okay|oh|btw|then)\s+)*", re.I)

_LONGEST_ASIDE = 3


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
    if lead := _LEAD.match(sentence.masked, start):
        start = lead.end()
    sounds_lasting = _seems_lasting(order)
    lasting = sounds_lasting and _is_sure(order)
    return Span(
        start,
        end,
        lasting,
        candidate=sounds_lasting and not lasting,
        direct=orders.is_direct(order),
    )


def _seems_lasting(order: Order) -> bool:
    """Tell whether an instruction is meant to hold beyond its task."""
    if _is_temporary(order):
        return False
    if _is_express(order):
        return True
    return not _describes_program(order.whole) and (_is_emphatic(order) or _is_general(order))


def _is_sure(order: Order) -> bool:
    """Tell whether an instruction that sounds lasting is a rule."""
    if not _stands_alone(order):
        return False
    if _is_express(order) and _is_decreed(order):
        return True
    return _is_emphatic(order) and _is_for_the_agent(order) and _needs_no_context(order)


def _is_decreed(order: Order) -> bool:
    """Tell "from now on use tabs" from a forecast, "from now on the app freezes", and from one more proposal."""
    if is_label(order.setting):
        return True
    if "lets" in order.clause.said:
        return looks_ahead(order.setting)
    return _is_for_the_agent(order) or not opens("subject", order.core)


def _is_temporary(order: Order) -> bool:
    said = order.whole
    if _is_express(order) or has("project", said):
        said = [word for word in said if word != "here"]
    return has("temporary", said)


def _is_express(order: Order) -> bool:
    """Recognize "from now on" and "house rule". "At all times" may as well be said of the program."""
    return is_label(order.setting) or (looks_ahead(order.whole) and not has("at_all_times", order.whole))


def _is_emphatic(order: Order) -> bool:
    return _names_the_project(order) or _says_always(order)


def _names_the_project(order: Order) -> bool:
    """In "keep the images in this repo" the project only says where."""
    return has("project", order.setting) or (
        has("project", order.whole) and not opens("definite", order.core[1:])
    )


def _says_always(order: Order) -> bool:
    core, whole = order.core, order.whole
    if orders.is_habit(core) or has("at_all_times", whole) or whole[-1] in ("always", "ever"):
        return True
    return has("every_time", core) and _is_for_the_agent(order)


def _is_general(order: Order) -> bool:
    """Recognize a taste, a custom, or a ban on a whole kind of thing: "don't amend commits"."""
    core = order.core
    banned = after("prohibition", core) or after("avoidance", core)
    bans_a_kind = len(banned) == 2 and orders.is_bare_plural(banned[1:])
    return bans_a_kind or orders.is_custom(order) or has_any(("taste", "wherever"), order.whole)


def _describes_program(said: Words) -> bool:
    """Tell "always refetch when the cache is empty" from "always ask when you are unsure"."""
    if holds("interface", said):
        return True
    on_a_state = any(
        word in ("when", "if", "while") and opens("state_subject", [following])
        for word, following in pairwise(said)
    )
    return on_a_state and {"me", "you", "even"}.isdisjoint(said)


def _is_for_the_agent(order: Order) -> bool:
    core = order.core
    if orders.is_direct(order) or starts("preference", core) or orders.is_custom(order):
        return True
    if orders.obliges(order):
        return core[0] in ("you", "we") or _binds_a_whole_kind(core)
    return starts("wish", core) and "you" in core


def _binds_a_whole_kind(core: Words) -> bool:
    """Tell "secrets must never ..." from "the timer must never ..." and from the name of a function."""
    is_kind = core[0].isalpha() and orders.is_bare_plural(core[:1])
    return (is_kind or opens("universal_subject", core)) and "must" in core


def _needs_no_context(order: Order) -> bool:
    """Tell "never force-push" from "never call it twice" and "on a timeout, always retry"."""
    if order.setting:
        return has_any(("project", "work_step"), order.setting)
    order_proper = phrases("emphasis").skip(after("habit", order.core))
    return not opens("back_reference", order_proper[1:])


def _stands_alone(order: Order) -> bool:
    """Tell whether only requests and asides come before it in its sentence."""
    return all(map(_is_request_or_aside, order.clauses[: order.first]))


def _is_request_or_aside(clause: Clause) -> bool:
    core = clause.core
    is_aside = len(core) <= _LONGEST_ASIDE and not holds("trouble", core)
    return is_aside or is_command(core) or starts("prohibition", core) or orders.is_habit(core)
