"""English clauses that bind without being imperatives: obligations, wishes, customs and states."""

from handover.facts.english.clauses import Order
from handover.facts.english.lexicon import (
    Words,
    after,
    has,
    has_any,
    holds,
    is_comment_on_policy,
    is_label,
    looks_ahead,
    opens,
    opens_any,
    phrases,
)

_LONGEST_TERSE = 9


def binds(order: Order) -> bool:
    return any(
        test(order) for test in (obliges, _prefers, _wishes, is_custom, _has_status, _is_announced, _is_terse)
    )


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


def is_bare_plural(subject: Words) -> bool:
    """Tell "comments", which means all of them, from "the comments"."""
    return subject[-1].endswith("s") and not holds("subject", subject)


def _prefers(order: Order) -> bool:
    rest = after("preference", order.core)
    chooses_one = opens("definite", rest) and len(rest) <= 3
    return bool(rest) and not chooses_one


def _wishes(order: Order) -> bool:
    """A wish is a request like any other, unless it is for something that goes on."""
    rest = after("wish", order.core)
    if not rest:
        return False
    of_the_agent = rest[0] == "you" and (has("condition", rest) or "stop" in rest)
    return of_the_agent or _is_ongoing(rest) or looks_ahead(order.whole + order.following)


def _is_ongoing(said: Words) -> bool:
    return has_any(("standing", "project", "invariant", "universal", "untouched"), said) or holds(
        "frequency", said
    )


def is_custom(order: Order) -> bool:
    """Tell "we never rebase" from "we never close the socket"."""
    if order.core[0] != "we":
        return False
    rest = order.core[1:]
    if custom := after("habit", rest) or after("prohibition", rest):
        return _is_way_of_working(custom)
    verb = rest[1:] if rest[:1] == ["only"] else rest
    return opens_any(("custom_verb", "manner_verb"), verb) and _is_marked(order.whole + order.following)


def _is_way_of_working(said: Words) -> bool:
    return opens("custom_verb", said) and not opens("definite", said[1:]) and said[-1] != "yet"


def _is_marked(said: Words) -> bool:
    return has_any(("project", "lasting", "universal"), said) or "here" in said or "not" in said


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
    if len(core) > _LONGEST_TERSE or opens_any(
        ("subject", "negation", "frequency", "no_action", "verb"), core
    ):
        return False
    return not (holds("finite", core) or holds("trouble", core) or any(word.endswith("ed") for word in core))
