"""Which topic a request belongs to, such as the one that "continue" gets.

Where the request itself does not settle that, `store/topic_ranking.py` ranks the branch's topics, as it does for a brief.
"""

import time

from handover.extract import requests, topics
from handover.host import folders, reflog
from handover.model import events
from handover.model.items import (
    ITEM_TYPES,
    Closed,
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
from handover.store import topic_ranking
from handover.store.rows import Session
from handover.store.store import Store

# How many of a branch's topics a first request is compared with.
_LOOKED_AT = 5
# Work on the same files after a longer pause is more likely new work.
_SAME_FILES_WITHIN = 86400


def topic_for(store: Store, session: Session, request: events.Request, new: Topic) -> Topic:
    """The topic that this request goes on with, or else `new`, stored."""
    prompt = requests.without_our_note(request.text)
    named = store.topics.get(requests.topic_named(request.text)) or store.topics.get(session.next_topic)
    if named and (topic := _brought_along(store, named, session)):
        return topic
    topic = None
    if own := store.topics.get(session.topic):
        topic = _brought_along(store, own, session) or store.topics.of_session(session.id, session.branch)
    if topic is None:
        topic = _carried_on(store, session, request)
    if topic and not is_beside_a_fork(store, session, topic, request):
        if requests.continues(prompt):
            return cut_work_after_question(store, session, topic) or topic
        if topic.closed in ("", Closed.HISTORY):
            return topic
    return store.topics.start(new, request.key)


def is_beside_a_fork(store: Store, session: Session, topic: Topic, request: events.Request) -> bool:
    """Whether this is other work, while the session's parent or fork has an unfinished turn in the topic."""
    if topic.session == session.id or not _is_unfinished_by_parent_or_fork(store, session, topic):
        return False
    prompt = requests.without_our_note(request.text)
    if requests.continues(prompt) or requests.goes_on(prompt):
        return False
    return not _repeats_request(store, topic, prompt)


def follow(store: Store, topic: Topic, branch: str) -> Topic | None:
    """Move a topic to the branch that its session is now on, if its work went along."""
    has_no_branch = topic.branch == folders.NO_GIT or folders.DETACHED in topic.branch
    if not (has_no_branch or topic.closed == Closed.HISTORY or _went_along(store, topic, branch)):
        return None
    store.topics.move(topic.id, branch)
    store.topics.change(topic.id, reported=time.time())
    return store.topics.get(topic.id)


def to_go_on_with(store: Store, session: Session) -> Topic | None:
    """What "continue" means in a session with no work of its own. Of several cut topics, the one that it was told of."""
    choice = store.choose(session.branch, session.id)
    return next((topic for topic in choice.cut if topic.id == session.offered), choice.topic)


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
        if before.id == topic.id or before.closed:
            continue
        if not 0 <= topic.started - before.updated < _SAME_FILES_WITHIN:
            continue
        theirs = store.items.open_in(topic.branch, before.id)
        has_same_plan = any(topics.has_same_plan(theirs, plan) for plan in plans)
        if not (has_same_plan or topics.has_same_files(ours, theirs)):
            continue
        session = store.sessions.get(topic.session)
        if session and _is_unfinished_by_parent_or_fork(store, session, before):
            continue
        if store.assess([before])[0].state != AT_WORK:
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


def _is_unfinished_by_parent_or_fork(store: Store, session: Session, topic: Topic) -> bool:
    if not topic.has_unanswered_turn or topic.ending == events.Ending.INTERRUPTED:
        return False
    if topic.session != session.progress.parent:
        other = store.sessions.get(topic.session)
        return bool(other and other.progress.parent == session.id) and topic.ending == events.Ending.WORKING
    # A turn that ends in a plan gets no answer if a fresh session implements that.
    plans = only(PlanItem, store.items.own_open(topic.id))
    return not any(plan.status is PlanStatus.PROPOSED and plan.source.at >= topic.asked for plan in plans)


def _brought_along(store: Store, topic: Topic, session: Session) -> Topic | None:
    """The topic, if the session's turn can be part of it where the session now stands."""
    if topic.branch == session.branch:
        return topic
    if folders.DETACHED in session.branch and not topic.closed and topic.root in ("", session.root):
        return topic  # A look at another commit, such as a bisect, is part of the work on the branch.
    return follow(store, topic, session.branch)


def _went_along(store: Store, topic: Topic, branch: str) -> bool:
    worktree = store.project.worktree
    if topic.closed or worktree.is_trunk(branch) or store.knows_branch(branch):
        return False
    if not reflog.was_made_from(worktree, branch, topic.branch):
        return False
    if 0 < reflog.made_at(worktree, branch) < topic.began - 1:
        return False
    has_files = bool(topic_ranking.files_of(store.db.connection(), topic.id))
    if has_files and topic.root not in ("", worktree.root):  # Uncommitted changes stay in their worktree.
        return False
    return not (has_files and reflog.has_stash_from(worktree, topic.branch, topic.began))


def _carried_on(store: Store, session: Session, request: events.Request) -> Topic | None:
    """Another session's topic that this request goes on with."""
    if parent := store.topics.of_session(session.progress.parent):
        return _brought_along(store, parent, session)
    if not request.attended and not store.counts_unattended():
        return None
    prompt, branch = requests.without_our_note(request.text), session.branch
    if requests.goes_on(prompt):
        # No hook saw this prompt, so the agent went on with what it was told at its start.
        offered = store.topics.get(session.offered)
        if offered and (topic := _brought_along(store, offered, session)):
            return topic
        return to_go_on_with(store, session)
    for topic in store.assess(store.topics.cut_on(branch, _LOOKED_AT, unattended=True)):
        if topic.state != AT_WORK and _repeats_request(store, topic, prompt):
            return topic
    wanted = [
        topic
        for topic in store.listed_topics(branch, _LOOKED_AT)
        if not topic.closed and topics.asks_for_more(prompt, store.items.open_in(branch, topic.id))
    ]
    return next((topic for topic in store.assess(wanted) if topic.state != AT_WORK), None)


def _repeats_request(store: Store, topic: Topic, prompt: str) -> bool:
    asked = only(RequestItem, store.items.own_open(topic.id))
    return any(item.current and requests.says_again(prompt, item.in_full) for item in asked)
