"""The end of a topic: the user says so, its branch is merged, or it is resolved."""

import time

from handover.host import git, merges
from handover.items import EVERYWHERE, Closed, Kind, Topic
from handover.store.handle import Store


def close(store: Store, topics: list[Topic], how: Closed) -> None:
    for topic in topics:
        store.topics.set_closed(topic.id, how, max(time.time(), topic.updated))
    store.worktrees.outdate_all()


def share_facts(store: Store, branch: str) -> None:
    """What was learned about the project on a branch now holds on all."""
    with store.items.editing(branch) as ledger:
        for fact in ledger.of(Kind.FACT, branch):
            if fact.branch != EVERYWHERE:
                ledger.move(fact, EVERYWHERE)


def follow_merge(store: Store, branch: str, merged_by: float) -> None:
    """Close the topics from before a branch's merge. Later ones are new work on the same branch."""
    with store.transaction():
        if ended := [t for t in store.topics.unresolved(branch) if not t.closed and t.updated <= merged_by]:
            close(store, ended, Closed.MERGED)
        share_facts(store, branch)


def look_for_merges(store: Store) -> None:
    """Of the branches that a note here depends on: the current one, and those that hold facts."""
    project = store.project
    branches = {fact.branch for fact in store.items.open_of_kind(Kind.FACT)} - {EVERYWHERE}
    if store.shown_topic(project.place.branch()):
        branches.add(project.place.branch())
    if names := {branch for branch in branches if not git.is_trunk(project.place, branch)}:
        for branch, at in merges.merged_branches(project.place, names).items():
            follow_merge(store, branch, at)
