"""Which topic a session's turn belongs to, and when a topic ends."""

import time

from msgspec.structs import replace

from handover.extract import requests, topics
from handover.host import folders, git, merges, reflog
from handover.model import events
from handover.model.items import (
    EVERYWHERE,
    ITEM_TYPES,
    Closed,
    DoneItem,
    FactItem,
    GoalItem,
    Kind,
    PlanItem,
    PlanStatus,
    Reason,
    RequestItem,
    oldest_first,
    only,
)
from handover.model.topic import AT_WORK, CUT, Topic
from handover.store import unread, work
from handover.store.rows import Session
from handover.store.store import Store
from handover.text import digest

# How many of a branch's topics a first request is compared with.
_LOOKED_AT = 5
# Work on the same files after a longer pause is more likely new work.
_SAME_FILES_WITHIN = 86400

_MOST_TOPICS = 200
_LOOKED_AT_FOR_MERGES = "merges"


# MERGED: Which topic a session's turn belongs to.


def topic_for(store: Store, session: Session, request: events.Request, new: Topic) -> Topic:
    """The topic that this request goes on with, or else `new`, stored."""
    prompt = requests.without_our_note(request.text)
    named = store.topics.get(requests.topic_named(request.text)) or store.topics.get(session.next_topic)
    if named and (topic := _brought_along(store, named, session)):
        return topic
    topic = _own(store, session) or _carried_on(store, session, request)
    if topic and is_beside_a_fork(store, session, topic, request):
        topic = None
    if topic and (topic.closed in ("", Closed.HISTORY) or requests.continues(prompt)):
        return _beyond_a_question(store, session, topic, prompt) or topic
    return store.topics.start(new, request.key)


def is_beside_a_fork(store: Store, session: Session, topic: Topic, request: events.Request) -> bool:
    """Whether this is other work, while the session's parent or fork has an unfinished turn in the topic."""
    if topic.session == session.id or not _is_unfinished_by_kin(store, session, topic):
        return False
    prompt = requests.without_our_note(request.text)
    if requests.continues(prompt) or requests.goes_on(prompt):
        return False
    asked = [item for item in only(RequestItem, store.items.own_open(topic.id)) if item.current]
    return not any(requests.says_again(prompt, item.in_full) for item in asked)


def _is_unfinished_by_kin(store: Store, session: Session, topic: Topic) -> bool:
    if not topic.has_unanswered_turn or topic.ending == events.Ending.INTERRUPTED:
        return False
    if topic.session != session.progress.parent:
        other = store.sessions.get(topic.session)
        return bool(other and other.progress.parent == session.id) and topic.ending == events.Ending.WORKING
    # A turn that ends in a plan gets no answer if a fresh session implements that.
    plans = only(PlanItem, store.items.own_open(topic.id))
    return not any(plan.status is PlanStatus.PROPOSED and plan.source.at >= topic.asked for plan in plans)


def _own(store: Store, session: Session) -> Topic | None:
    topic = store.topics.get(session.topic)
    if topic is None:
        return None
    return _brought_along(store, topic, session) or store.topics.of_session(session.id, session.branch)


def _brought_along(store: Store, topic: Topic, session: Session) -> Topic | None:
    """The topic, if the session's turn can be part of it where the session now stands."""
    if topic.branch == session.branch:
        return topic
    if folders.DETACHED in session.branch and not topic.closed and topic.root in ("", session.root):
        return topic  # A look at another commit, such as a bisect, is part of the work on the branch.
    return follow(store, topic, session.branch)


def follow(store: Store, topic: Topic, branch: str) -> Topic | None:
    """Move a topic to the branch that its session is now on, if its work went along."""
    has_no_branch = topic.branch == folders.NO_GIT or folders.DETACHED in topic.branch
    if not (has_no_branch or topic.closed == Closed.HISTORY or _went_along(store, topic, branch)):
        return None
    store.topics.move(topic.id, branch)
    store.topics.change(topic.id, reported=time.time())
    return store.topics.get(topic.id)


def _went_along(store: Store, topic: Topic, branch: str) -> bool:
    worktree = store.project.worktree
    if topic.closed or worktree.is_trunk(branch) or store.knows_branch(branch):
        return False
    if (
        not reflog.was_made_from(worktree, branch, topic.branch)
        or 0 < reflog.made_at(worktree, branch) < topic.began - 1
    ):
        return False
    has_files = bool(work.files_of(store.db.connection(), topic.id))
    if has_files and topic.root not in ("", worktree.root):  # Uncommitted changes stay in their worktree.
        return False
    return not (has_files and reflog.has_stash_from(worktree, topic.branch, topic.began))


def _carried_on(store: Store, session: Session, request: events.Request) -> Topic | None:
    if parent := store.topics.of_session(session.progress.parent):
        return _brought_along(store, parent, session)
    if not request.attended and not store.counts_unattended():
        return None
    prompt, branch = requests.without_our_note(request.text), session.branch
    if requests.goes_on(prompt):
        # No hook saw this prompt, so the agent went on with what it was told at its start.
        offered = store.topics.get(session.offered)
        return (offered and _brought_along(store, offered, session)) or to_go_on_with(store, session)
    for topic in store.assess(store.topics.cut_on(branch, _LOOKED_AT, unattended=True)):
        asked = [item for item in only(RequestItem, store.items.own_open(topic.id)) if item.current]
        if topic.state != AT_WORK and any(requests.says_again(prompt, item.in_full) for item in asked):
            return topic
    earlier = [topic for topic in store.listed_topics(branch, _LOOKED_AT) if not topic.closed]
    wanted = [
        topic for topic in earlier if topics.asks_for_more(prompt, store.items.open_in(branch, topic.id))
    ]
    return next((topic for topic in store.assess(wanted) if topic.state != AT_WORK), None)


def to_go_on_with(store: Store, session: Session) -> Topic | None:
    """What "continue" means in a session with no work of its own. Of several cut topics, the one that it was told of."""
    choice = store.choose(session.branch, session.id)
    return next((topic for topic in choice.cut if topic.id == session.offered), choice.topic)


def _beyond_a_question(store: Store, session: Session, own: Topic, prompt: str) -> Topic | None:
    return cut_work_after_question(store, session, own) if requests.continues(prompt) else None


def cut_work_after_question(store: Store, session: Session, own: Topic) -> Topic | None:
    """After a side question, "continue" means the cut work, unless it answers a question of the agent's."""
    if not store.assess([own])[0].is_question or session.progress.reply.rstrip().endswith(("?", "？")):
        return None
    topic = to_go_on_with(store, session)
    return topic if topic and topic.state == CUT else None


def join_if_same_work(store: Store, topic: Topic) -> None:
    """Join a session's new topic to the one before, once it shows that one's plan or mostly its files."""
    ours = store.items.open_in(topic.branch, topic.id)
    plans = [item.text for item in ours if item.kind is Kind.PLAN]
    for before in store.listed_topics(topic.branch, 3):
        if (
            before.id == topic.id
            or before.closed
            or not 0 <= topic.started - before.updated < _SAME_FILES_WITHIN
        ):
            continue
        theirs = store.items.open_in(topic.branch, before.id)
        is_same = topics.has_same_files(ours, theirs) or any(
            topics.has_same_plan(theirs, plan) for plan in plans
        )
        session = store.sessions.get(topic.session) if is_same else None
        if session and _is_unfinished_by_kin(store, session, before):
            continue
        if is_same and store.assess([before])[0].state != AT_WORK:
            join(store, topic, before)
            return


def join(store: Store, later: Topic, earlier: Topic) -> None:
    """The joined topic keeps the earlier title, unless a person gave a later one, and the later plan and replies."""
    store.topics.join(later, earlier)
    with store.items.editing(earlier.branch, earlier.id) as ledger:
        goals = sorted(oldest_first(ledger.of(GoalItem, earlier.branch)), key=lambda goal: not goal.pinned)
        for goal in goals[1:]:
            ledger.close(goal, Reason.REPLACED)
        for kind in (Kind.PLAN, Kind.PR, Kind.SUMMARY):
            for item in oldest_first(ledger.of(ITEM_TYPES[kind], earlier.branch))[:-1]:
                ledger.close(item, Reason.REPLACED)


def part_from_namesake(store: Store, branch: str) -> None:
    """A new branch inherits nothing from a deleted one of the same name."""
    worktree = store.project.worktree
    made = 0.0 if worktree.is_trunk(branch) or not worktree.git else reflog.made_at(worktree, branch)
    earlier = store.topics.reported_before(branch, made) if made else []
    if not earlier or store.rebuilding:
        return
    former = branch + folders.DELETED
    with store.transaction():
        for topic in earlier:
            store.topics.move(topic.id, former)
        with store.items.editing(branch) as ledger:
            for item in ledger.all():
                if item.branch == branch and item.source.at < made:
                    ledger.drop(item)
                    ledger.put(replace(item, branch=former))
        store.worktrees.outdate_all()


# MERGED: The end of a topic: the user says so, its branch is merged, or it is resolved.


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
    looked_at = " ".join(unread.trunk_tips(worktree)) if worktree.git else ""
    if worktree.git and (topics or with_facts):
        _close_merged(store, topics, with_facts)
    if (store.flags.get(unread.TRUNK_TIPS) or "") != looked_at:
        store.flags.put(unread.TRUNK_TIPS, looked_at)


def _close_merged(store: Store, topics: list[Topic], with_facts: set[str]) -> None:
    worktree = store.project.worktree
    known = merges.tips(worktree)
    trunks = merges.trunk_tips(worktree, known)
    branches = {*with_facts, *(topic.branch for topic in topics)}
    tips = {branch: _tip_of(store, branch, known) for branch in sorted(branches)}
    grounds = digest(*trunks, repr(tips), *(f"{topic.id} {topic.received}" for topic in topics))
    if store.flags.get(_LOOKED_AT_FOR_MERGES) == grounds:
        return
    # The branch may have gone on since a topic's own commits were merged.
    committed = {topic.id: topic.commit for topic in topics if _has_committed(store, topic)}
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
        store.flags.put(_LOOKED_AT_FOR_MERGES, grounds)


def _tip_of(store: Store, branch: str, known: dict[str, str]) -> tuple[str, bool]:
    """A branch's last commit, even if it was deleted since, and whether that is known to be its own."""
    if branch in known:
        return known[branch], git.was_committed_on(store.project.worktree, branch)
    tip, has_committed = reflog.last_visit(store.project.worktree, branch)
    return tip or known.get(f"origin/{branch}", "") or store.turns.last_commit(branch), has_committed


def _has_committed(store: Store, topic: Topic) -> bool:
    return bool(topic.commit) and any(done.commit for done in only(DoneItem, store.items.own_open(topic.id)))


def _is_all_in(store: Store, topic: Topic, merged_at: float) -> bool:
    """Whether the topic made no change after the merge, and left none behind. git's times are whole seconds."""
    changes = [item.source.at for item in store.items.own_open(topic.id) if item.kind is Kind.FILE]
    if max(changes, default=topic.started) >= merged_at + 1:
        return False
    if changes and reflog.has_stash_from(store.project.worktree, topic.branch, topic.began):
        return False
    return not work.has_uncommitted(store.db.connection(), store.project.worktree, topic)
