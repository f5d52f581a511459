"""The end of a topic: the user says so, or its branch is merged, resolved or deleted."""

import time

from msgspec.structs import replace

from handover.host import folders, git, merges, reflog
from handover.model.items import EVERYWHERE, Closed, DoneItem, FactItem, Kind, only
from handover.model.topic import Topic
from handover.store import topic_ranking, unread
from handover.store.store import Store
from handover.text import digest

_MOST_TOPICS = 200
# Holds the fingerprint of the branches and topics that were last searched for merges.
_MERGES_FLAG = "merges"


def close_topic(store: Store, topics: list[Topic], how: Closed) -> None:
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
    worktree = store.project.worktree
    topics = [topic for topic in store.topics.answered(_MOST_TOPICS) if not worktree.is_trunk(topic.branch)]
    with_facts = {
        fact.branch for fact in store.items.open_of_kind(Kind.FACT) if not worktree.is_trunk(fact.branch)
    }
    with_facts.discard(EVERYWHERE)
    looked_at = ""
    if worktree.git:
        looked_at = " ".join(unread.trunk_tips(worktree))
        if topics or with_facts:
            _close_merged(store, topics, with_facts)
    if (store.flags.get(unread.TRUNK_TIPS) or "") != looked_at:
        store.flags.put(unread.TRUNK_TIPS, looked_at)


def detach_deleted_branch(store: Store, branch: str) -> None:
    """A new branch inherits nothing from a deleted one of the same name."""
    worktree = store.project.worktree
    if worktree.is_trunk(branch) or not worktree.git:
        return
    made = reflog.made_at(worktree, branch)
    if not made:
        return
    older = store.topics.reported_before(branch, made)
    if not older or store.rebuilding:
        return
    former = branch + folders.DELETED
    with store.transaction():
        for topic in older:
            store.topics.move(topic.id, former)
        with store.items.editing(branch) as ledger:
            for item in ledger.all():
                if item.branch == branch and item.source.at < made:
                    ledger.drop(item)
                    ledger.put(replace(item, branch=former))
        store.worktrees.outdate_all()


def _close_merged(store: Store, topics: list[Topic], with_facts: set[str]) -> None:
    worktree = store.project.worktree
    known = merges.tips(worktree)
    trunks = merges.trunk_tips(worktree, known)
    branches = {*with_facts, *(topic.branch for topic in topics)}
    tips = {branch: _tip_of(store, branch, known) for branch in sorted(branches)}
    fingerprint = digest(*trunks, repr(tips), *(f"{topic.id} {topic.received}" for topic in topics))
    if store.flags.get(_MERGES_FLAG) == fingerprint:
        return
    # The branch may have gone on since a topic's own commits were merged.
    committed = {}
    for topic in topics:
        if topic.commit and any(done.commit for done in only(DoneItem, store.items.own_open(topic.id))):
            committed[topic.id] = topic.commit
    worked = {*committed.values(), *(tip for tip, has_own in tips.values() if has_own)}
    landed = merges.landings(worktree, {*worked, *(tip for tip, _ in tips.values())} - {""}, worked, trunks)
    with store.transaction():
        for topic in topics:
            merged_at = max(landed.get(tips[topic.branch][0], 0), landed.get(committed.get(topic.id, ""), 0))
            if merged_at and _is_all_in(store, topic, merged_at):
                close_topic(store, [topic], Closed.MERGED)
        for branch in with_facts:
            if tips[branch][0] in landed:
                share_facts(store, branch)
        store.flags.put(_MERGES_FLAG, fingerprint)


def _tip_of(store: Store, branch: str, known: dict[str, str]) -> tuple[str, bool]:
    """A branch's last commit, even if it was deleted since, and whether that is known to be its own."""
    if branch in known:
        return known[branch], git.was_committed_on(store.project.worktree, branch)
    tip, has_committed = reflog.last_visit(store.project.worktree, branch)
    return tip or known.get(f"origin/{branch}", "") or store.turns.last_commit(branch), has_committed


def _is_all_in(store: Store, topic: Topic, merged_at: float) -> bool:
    """Whether the topic made no change after the merge, and left none behind. git's times are whole seconds."""
    changes = [item.source.at for item in store.items.own_open(topic.id) if item.kind is Kind.FILE]
    if max(changes, default=topic.started) >= merged_at + 1:
        return False
    if changes and reflog.has_stash_from(store.project.worktree, topic.branch, topic.began):
        return False
    return not topic_ranking.has_uncommitted(store.db.connection(), store.project.worktree, topic)
