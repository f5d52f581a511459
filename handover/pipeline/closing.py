"""The end of a topic: the user says so, its branch is merged, or it is resolved."""

import time

from handover.host import git, merges, reflog
from handover.items import EVERYWHERE, Closed, DoneItem, FactItem, Kind, only
from handover.store import unread, work
from handover.store.handle import Store
from handover.text import digest
from handover.topic import Topic

_MOST_TOPICS = 200
_LOOKED_AT = "merges"


def close(store: Store, topics: list[Topic], how: Closed) -> None:
    for topic in topics:
        store.topics.set_closed(topic.id, how, max(time.time(), topic.updated))
    store.worktrees.outdate_all()


def share_facts(store: Store, branch: str) -> None:
    """What was learned about the project on a branch now holds on all."""
    with store.items.editing(branch) as ledger:
        for fact in ledger.of(FactItem, branch):
            if fact.branch != EVERYWHERE:
                ledger.move(fact, EVERYWHERE)


def look_for_merges(store: Store) -> None:
    """Close the answered topics whose own last changes have reached the default branch."""
    place = store.project.place
    topics = [topic for topic in store.topics.answered(_MOST_TOPICS) if not place.is_trunk(topic.branch)]
    with_facts = {
        fact.branch for fact in store.items.open_of_kind(Kind.FACT) if not place.is_trunk(fact.branch)
    }
    with_facts.discard(EVERYWHERE)
    looked_at = " ".join(unread.trunk_tips(place)) if place.git else ""
    if place.git and (topics or with_facts):
        _close_merged(store, topics, with_facts)
    if (store.flags.get(unread.TRUNK_TIPS) or "") != looked_at:
        store.flags.put(unread.TRUNK_TIPS, looked_at)


def _close_merged(store: Store, topics: list[Topic], with_facts: set[str]) -> None:
    place = store.project.place
    known = merges.tips(place)
    trunks = merges.trunk_tips(place, known)
    branches = {*with_facts, *(topic.branch for topic in topics)}
    tips = {branch: _tip_of(store, branch, known) for branch in sorted(branches)}
    grounds = digest(*trunks, repr(tips), *(f"{topic.id} {topic.received}" for topic in topics))
    if store.flags.get(_LOOKED_AT) == grounds:
        return
    # The branch may have gone on since a topic's own commits were merged.
    committed = {topic.id: topic.commit for topic in topics if _has_committed(store, topic)}
    worked = {*committed.values(), *(tip for tip, has_own in tips.values() if has_own)}
    landed = merges.landings(place, {*worked, *(tip for tip, _ in tips.values())} - {""}, worked, trunks)
    with store.transaction():
        for topic in topics:
            merged_at = max(landed.get(tips[topic.branch][0], 0), landed.get(committed.get(topic.id, ""), 0))
            if merged_at and _is_all_in(store, topic, merged_at):
                close(store, [topic], Closed.MERGED)
        for branch in with_facts:
            if tips[branch][0] in landed:
                share_facts(store, branch)
        store.flags.put(_LOOKED_AT, grounds)


def _tip_of(store: Store, branch: str, known: dict[str, str]) -> tuple[str, bool]:
    """A branch's last commit, even if it was deleted since, and whether that is known to be its own."""
    if branch in known:
        return known[branch], git.was_committed_on(store.project.place, branch)
    tip, has_committed = reflog.last_visit(store.project.place, branch)
    return tip or known.get(f"origin/{branch}", "") or store.turns.last_commit(branch), has_committed


def _has_committed(store: Store, topic: Topic) -> bool:
    return bool(topic.commit) and any(done.commit for done in only(DoneItem, store.items.own_open(topic.id)))


def _is_all_in(store: Store, topic: Topic, merged_at: float) -> bool:
    """Whether the topic made no change after the merge, and left none behind. git's times are whole seconds."""
    changes = [item.source.at for item in store.items.own_open(topic.id) if item.kind is Kind.FILE]
    if max(changes, default=topic.started) >= merged_at + 1:
        return False
    if changes and reflog.has_stash_from(store.project.place, topic.branch, topic.began):
        return False
    return not work.has_uncommitted(store.db.connection(), store.project.place, topic)
