"""Tell whether an English clause binds later turns, and how far the instruction runs."""

from msgspec.structs import replace

from handover.extract.cues import QUOTATION
from handover.extract.english.clauses import (
    Clause,
    Order,
    Words,
    after,
    has,
    has_any,
    holds,
    is_command,
    is_comment_on_policy,
    is_label,
    is_question,
    is_verb,
    looks_ahead,
    opens,
    opens_any,
    phrases,
    starts,
    word_set,
)

_LONGEST_RIDER = 3

_LONGEST_TERSE = 9


def binds(order: Order) -> bool:
    core = order.core
    if not core or _is_no_order(order):
        return False
    if is_direct(order) or _bans_a_thing(order):
        return True
    if is_command(core) and opens("definite", core[1:]):
        return False
    # What binds without being an imperative: obligations, wishes, customs and states.
    tests = (obliges, _prefers, _is_a_lasting_wish, is_custom, _has_status, _is_announced, _is_terse)
    return any(test(order) for test in tests)


def is_direct(order: Order) -> bool:
    """Tell whether it is an imperative that says how to work."""
    core = order.core
    return is_habit(core) or _forbids(core) or _preserves(core) or _sets_policy(order)


def completed(order: Order) -> Order:
    """Add the clauses after it that are more of the same instruction."""
    clauses, last = order.clauses, order.last
    while last + 1 < len(clauses) and _goes_on(clauses[last], clauses[last + 1]):
        last += 1
    return replace(order, last=last)


def is_habit(core: Words) -> bool:
    """Recognize "always sign commits" and "under no circumstances should it leave"."""
    rest = phrases("emphasis").skip(after("habit", core))
    if rest[:1] in (["should"], ["may"], ["are"], ["do"]) and not opens("frequency", core):
        return True
    return is_verb(rest) and (len(rest) > 1 or opens("verb", rest))


def obliges(order: Order) -> bool:
    core = order.core
    found = phrases("modal").find(core)
    if found is None:
        return False
    subject, modal, rest = core[: found[0]], core[found[0] : found[1]], core[found[1] :]
    if not rest or not _can_be_obliged(subject) or has("inference", modal + rest):
        return False
    if modal[0] in ("cant", "cannot", "can", "may"):
        return _restricts(subject, modal, rest)
    return _is_firm(core, subject, rest) or _demands(subject, modal, rest)


def is_bare_plural(subject: Words) -> bool:
    """Tell "comments", which means all of them, from "the comments"."""
    return subject[-1].endswith("s") and not holds("subject", subject)


def is_custom(order: Order) -> bool:
    """Tell "we never rebase" from "we never close the socket"."""
    if order.core[0] != "we":
        return False
    rest = order.core[1:]
    if custom := after("habit", rest) or after("prohibition", rest):
        return opens("custom_verb", custom) and not opens("definite", custom[1:]) and custom[-1] != "yet"
    if rest[:1] == ["only"]:
        rest = rest[1:]
    if not opens_any(("custom_verb", "manner_verb"), rest):
        return False
    said = order.whole + order.following
    return has_any(("project", "lasting", "universal"), said) or "here" in said or "not" in said


def _is_no_order(order: Order) -> bool:
    core, said = order.core, order.clause.said
    # A bare "not" forbids only after "let's" or "can you"; elsewhere it contrasts or reports.
    contrasts = core[0] == "not" and "lets" not in said and not has("request", said)
    return contrasts or starts("idiom", core) or has("choice", core[1:3]) or _shares_subject(order)


def _shares_subject(order: Order) -> bool:
    """Tell "workers open it but never close it" from "open it and always close it"."""
    clause = order.clause
    if not clause.joined or has("request", clause.said) or not opens("bare_verb_opening", clause.core):
        return False
    before = order.clauses[order.index - 1].core
    has_subject = len(before) > 2 and not is_verb(before) and not opens("negation", before)
    return has_subject and not has_any(("wish", "modal", "habit"), before)


def _forbids(core: Words) -> bool:
    if rest := after("prohibition", core):
        return is_verb(phrases("emphasis").skip(rest))
    if core[0] in ("stop", "quit") and len(core) > 1:
        return core[1].endswith("ing") or core[1] == "with"
    return bool(after("avoidance", core))


def _bans_a_thing(order: Order) -> bool:
    """Recognize "no GIFs". After a description, as in "it hangs, no prompt", the same words report."""
    earlier = order.clauses[: order.first]
    return _is_ban(order.core) and not any(_describes(clause.core) for clause in earlier)


def _describes(core: Words) -> bool:
    return not is_command(core) and (opens("subject", core) or holds("finite", core))


def _is_ban(core: Words) -> bool:
    rest = after("ban", core)
    if not rest or _is_observation(rest) or opens_any(("subject", "question", "after_no"), rest):
        return False
    answers_then_orders = is_command(rest) and (opens("subject", rest[1:]) or rest[0] == "use")
    return not answers_then_orders


def _is_observation(said: Words) -> bool:
    ends_in_participle = said[-1].endswith("ed") or opens("participle", said[-1:])
    return ends_in_participle or holds("observation", said[:2] + said[-1:]) or holds("finite", said)


def _preserves(core: Words) -> bool:
    if rest := after("preserving", core):
        goes_on_doing = core[0] == "keep" and rest[0].endswith("ing")
        return not goes_on_doing or rest[0] in word_set("kept_up")
    if core[0] == "only":
        return is_command(core[1:])
    return core[0] == "leave" and has("untouched", core)


def _sets_policy(order: Order) -> bool:
    """Tell a command that says how to work from one that is done once and is then over."""
    if not (is_command(order.core) or starts("consult", order.core)):
        return False
    return _is_lasting(order) or _recurs(order) or _names_a_manner(order)


def _is_lasting(order: Order) -> bool:
    said = order.setting + order.core
    is_commented = is_comment_on_policy(order.following) or said[-1] == "always"
    return (
        is_commented or looks_ahead(said) or is_label(order.setting) or has_any(("standing", "manner"), said)
    )


def _recurs(order: Order) -> bool:
    """Recognize "ask before deleting" and "when you add a route, document it"."""
    addressed = has("occasion", order.setting)
    if starts("consult", order.core):
        return addressed or has("condition", order.core)
    return addressed and holds("indefinite", order.setting)


def _names_a_manner(order: Order) -> bool:
    """Recognize "use uv, not pip" and "write dates in UTC everywhere"."""
    core = order.core
    if not opens("policy_verb", core) or len(core) < 2 or opens("question", core[1:]):
        return False
    if _has_definite_object(core):
        is_scoped = has("universal", core) or has("project", order.setting)
        return opens("manner_verb", core) and (_contrasts(order) or is_scoped)
    return _contrasts(order) or _is_general(order)


def _has_definite_object(core: Words) -> bool:
    """Quoted code, which is masked, names a tool as often as one thing."""
    return opens("definite", core[1:]) and core[1] != QUOTATION


def _contrasts(order: Order) -> bool:
    return order.following[:1] in (["not"], ["never"]) or has("contrast", order.core)


def _is_general(order: Order) -> bool:
    core = order.core
    everywhere = has("universal", core) and "the" not in core
    marked = "only" in core or has_any(("project", "convention"), order.whole)
    has_general_object = opens("manner_verb", core) and len(core) > 2 and not holds("definite", core[2:])
    return everywhere or marked or has_general_object


def _goes_on(clause: Clause, following: Clause) -> bool:
    """Tell whether the next clause is more of the same instruction, rather than a reason or a new request."""
    core = following.core
    if not core:
        return has("request", following.said)
    if has("sequel", following.said[:2]) or is_question(core, asks=False):
        return False
    if _is_rider(core):
        return True
    if is_command(core):
        return _offers_alternative(clause, following)
    return _extends_list(following)


def _is_rider(core: Words) -> bool:
    return (
        starts("rider", core)
        or opens("frequency", core)
        or _forbids(core)
        or _is_ban(core)
        or _preserves(core)
    )


def _offers_alternative(clause: Clause, following: Clause) -> bool:
    core = following.core
    alternative = has("contrast", core) or not {"instead", "one", "only"}.isdisjoint(core)
    return following.joined or alternative or holds("negation", clause.said) or opens("policy_verb", core)


def _extends_list(following: Clause) -> bool:
    core = following.core
    if holds("finite", core):
        return False
    if following.joined and following.said[0] == "and":
        return True
    return len(core) <= _LONGEST_RIDER and not opens("subject", core) and not core[-1].endswith("ed")


def _can_be_obliged(subject: Words) -> bool:
    if not subject or "i" in subject:
        return False
    # A finite verb before the modal makes it part of a report: "that means it must wait".
    return not (has("guess", subject) or holds("question", subject) or holds("finite", subject))


def _restricts(subject: Words, modal: Words, rest: Words) -> bool:
    if modal[-1] == "only":
        return subject == ["you"] or rest[0] == "be"
    if modal[-1] == "never":
        return subject in (["you"], ["we"])
    return has("limit", rest[:3]) or (opens("universal_subject", subject) and rest[0] == "be")


def _is_firm(core: Words, subject: Words, rest: Words) -> bool:
    if has_any(("lasting", "project", "wherever"), core):
        return True
    general = (
        opens("universal_subject", subject) or has("firm", subject[-1:] + rest[:2]) or has("invariant", rest)
    )
    return general and subject[0] != "there"


def _demands(subject: Words, modal: Words, rest: Words) -> bool:
    if modal[0] in ("must", "mustnt", "shall"):
        return True
    if modal[0] in ("should", "shouldnt") and is_bare_plural(subject):
        return True
    if modal[0] == "shouldnt" or rest[0] == "not":
        return _rules_out(subject, rest)
    return modal[0] in ("has", "have") and subject[-1] not in ("we", "you", "there")


def _rules_out(subject: Words, rest: Words) -> bool:
    """Tell "a retry shouldn't charge twice" from "that shouldn't matter"."""
    return subject[-1] not in ("it", "that", "this") and not opens("no_action", rest[-1:])


def _prefers(order: Order) -> bool:
    rest = after("preference", order.core)
    chooses_one = opens("definite", rest) and len(rest) <= 3
    return bool(rest) and not chooses_one


def _is_a_lasting_wish(order: Order) -> bool:
    """A wish is a request like any other, unless it is for something that goes on."""
    rest = after("wish", order.core)
    if not rest:
        return False
    of_the_agent = rest[0] == "you" and (has("condition", rest) or "stop" in rest)
    is_ongoing = has_any(("standing", "project", "invariant", "universal", "untouched"), rest)
    return (
        of_the_agent or is_ongoing or holds("frequency", rest) or looks_ahead(order.whole + order.following)
    )


def _has_status(order: Order) -> bool:
    """Recognize "vendor/ is off limits", but not "the window is frozen"."""
    return has("status", order.core) and not has("observed_status", order.core)


def _is_announced(order: Order) -> bool:
    """Recognize what follows "house rule:" or "from now on", unless it is the user's own plan or a complaint."""
    setting, core = order.setting, order.core
    if len(core) < 2 or opens("speaker_or_thing", core):
        return False
    from_now_on = looks_ahead(setting) and not has("trigger", setting)
    return is_label(setting) or (from_now_on and not holds("finite", core))


def _is_terse(order: Order) -> bool:
    """Recognize a policy with no verb: "stdlib only", "tabs please, not spaces"."""
    core, following = order.core, order.following
    if not _is_noun_phrase(core):
        return False
    if is_comment_on_policy(following) or has("lasting", core[1:]):
        return True
    if has("request", order.clause.said + following[:1]):
        return following[:1] == ["not"] or has_any(("universal", "project", "contrast"), core)
    return len(core) > 1 and core[-1] in ("only", "everywhere") and order.index == 0


def _is_noun_phrase(core: Words) -> bool:
    if len(core) > _LONGEST_TERSE:
        return False
    if opens_any(("subject", "negation", "frequency", "no_action", "verb"), core):
        return False
    return not (holds("finite", core) or holds("trouble", core) or any(word.endswith("ed") for word in core))
