"""What other sessions did on a branch since a session was last told."""

import json
import time

from msgspec.structs import replace

from handover import agents
from handover.extract import rule_changes
from handover.host.json_decoder import decode_json
from handover.ingest import bodies
from handover.model.events import UNFINISHED, Ending
from handover.model.items import (
    BindingItem,
    Item,
    Kind,
    Origin,
    Reason,
    RequestItem,
    RuleItem,
    State,
    is_personal,
    oldest_first,
    only,
)
from handover.model.topic import Topic
from handover.note import header
from handover.note.news import Cut, News, OtherWork, compose
from handover.note.sheet import words_in
from handover.store.rows import Session
from handover.store.store import Store
from handover.text import code

_MOST_TOPICS = 20
# A turn that has written nothing for this long is no longer waited for.
_STALLED_SECONDS = 900


def since(store: Store, listener: Session, moment: float) -> News:
    branch = store.project.worktree.branch()
    listed = store.listed_topics(branch, _MOST_TOPICS)
    topics = [topic for topic in listed if topic.updated > moment]
    work = {}
    for topic in reversed(topics):
        for name in store.topics.sessions_of(topic.id):
            if name == listener.id:
                continue
            other = store.sessions.get(name)
            if other and (found := _work(store, topic, other, moment)):
                work[name] = found
    successor = _successor(store, listener, list(work))
    order = sorted(work, key=lambda name: (successor is None or name != successor.id, -work[name].at))

    holding, told = _binding(store), _told(store, listener, moment)
    new = [item for id, item in holding.items() if id not in told and item.source.session != listener.id]
    ended = [words or _ended(store, listener, id) for id, words in told.items() if id not in holding]
    cut = _state_of_cut_turn(store, listener, successor)
    others = _by_topic([work[name] for name in order])
    if cut is Cut.UNKNOWN and (by_note := _work_in_another_clone(store, listener, moment)):
        cut = Cut.ANSWERED if by_note.ending == Ending.ANSWERED else Cut.TAKEN
        others.insert(0, by_note)

    # The listener's own topic may have moved to another worktree's branch with a pull.
    known = {topic.id: topic for topic in (store.topics.get(listener.topic), *listed) if topic}
    exchanged = [topic for topic in known.values() if max(topic.sent_at, topic.pulled_at) > moment]
    arrived = (topic for topic in exchanged if not topic.is_pull_undone)
    pulled = [each for topic in arrived for each in _pulled_work(store, topic, moment)]
    if pulled and cut is Cut.UNKNOWN and (went_on := _cut_turn_elsewhere(store, listener, moment)):
        cut, others = went_on, [*pulled, *others]
    else:
        others += pulled
    if cut is Cut.UNKNOWN and not any(each.ending == Ending.ANSWERED for each in others):
        cut = Cut.NONE
    titles = store.items.titles({each.topic for each in others} - {listener.topic})
    others = [replace(each, title=titles.get(each.topic, "")) for each in others]
    sentences = [_about_exchange(store, topic) for topic in exchanged]
    return News(others, new, cut, list(filter(None, ended)), sentences)


def remember_told(store: Store, session: str) -> None:
    binding = _binding(store)
    personal = {id: item.text for id, item in binding.items() if is_personal(item)}
    store.flags.put(f"told {session}", json.dumps(dict.fromkeys(binding, "") | personal))


def remember_typed(store: Store, session: Session, rules: list[RuleItem]) -> None:
    """A session knows the rules that were typed in it, and so must hear of their end."""
    if rules:
        told = _told(store, session, session.briefed) | {rule.id: "" for rule in rules}
        store.flags.put(f"told {session.id}", json.dumps(told))


def tell(store: Store, session: Session) -> str:
    with store.transaction():  # A second copy of the hook then finds nothing left to tell.
        listener = store.sessions.get(session.id) or session
        found = since(store, listener, listener.briefed or listener.progress.started or time.time())
        told = [work.at for work in found.work]
        if (
            found.exchanges
        ):  # Pulled turns are news by when they arrived, which is later than when they happened.
            told.append(time.time())
        store.sessions.change(session.id, briefed=max([listener.briefed or time.time(), *told]))
        remember_told(store, session.id)
    expect_more(store, session.id)
    return compose(found)


def expect_more(store: Store, name: str) -> None:
    """A turn that is under way may end with no hook, as Codex's does at its limit."""
    branch, stalled = store.project.worktree.branch(), time.time() - _STALLED_SECONDS
    for other in store.sessions.recent(stalled, 20):
        is_working = other.progress.ending == Ending.WORKING and other.progress.at > stalled
        if is_working and other.id != name and other.branch == branch:
            store.flags.expect_news(name)


def _binding(store: Store) -> dict[str, Item]:
    """The user's rules that hold here, and the reason why the branch is blocked, by their ids."""
    items = oldest_first(store.items.open_in(store.project.worktree.branch()))
    own = [item for item in items if item.kind in (Kind.RULE, Kind.BLOCK) and item.is_users]
    return {item.id: item for item in (*bodies.personal_rules(store.project), *own)}


def _told(store: Store, listener: Session, moment: float) -> dict[str, str]:
    """The rules and blocks that the session knows of. A personal rule has its words here: it leaves none when it ends."""
    stored = store.flags.get(f"told {listener.id}")
    if stored is None:
        return {id: "" for id, item in _binding(store).items() if item.source.at <= moment}
    return dict(decode_json(stored))


def _ended(store: Store, listener: Session, id: str) -> str:
    """The words of a rule or block that has ended, unless this session's own user ended it there."""
    ended = next((item for item in store.items.with_id(id) if item.state is not State.OPEN), None)
    if ended is None:
        return ""
    if isinstance(ended, BindingItem) and ended.reason is Reason.WITHDRAWN:
        if ended.withdrawal.startswith(rule_changes.withdrawal_in(listener.id)):
            return ""
    if ended.reason is Reason.REWOUND and ended.source.session == listener.id:
        return ""
    if ended.kind is Kind.BLOCK:
        return f"The branch is blocked: {ended.text}"
    return ended.text


def _work(store: Store, topic: Topic, other: Session, moment: float) -> OtherWork | None:
    items = [item for item in store.items.open_in(topic.branch, topic.id) if item.source.session == other.id]
    new = [item for item in items if item.source.at > moment and item.origin is not Origin.MODEL]
    # A turn that had begun when the listener was last told still needs its request.
    requests = [item for item in only(RequestItem, items) if item.current and item not in new]
    who, told = agents.title(other.agent), [*requests, *new]
    if topic.session == other.id:
        return OtherWork(who, topic.id, topic.updated, topic.ending, told)
    if not new:
        return None
    return OtherWork(who, topic.id, max(item.source.at for item in new), other.progress.ending, told)


def _by_topic(work: list[OtherWork]) -> list[OtherWork]:
    """Where one session went on with another's work, the later one tells how it stands."""
    merged: dict[str, OtherWork] = {}
    for each in work:
        known = merged.get(each.topic, replace(each, items=()))
        latest = max(known, each, key=lambda one: one.at)
        merged[each.topic] = replace(latest, items=[*known.items, *each.items])
    return list(merged.values())


def _work_in_another_clone(store: Store, listener: Session, moment: float) -> OtherWork | None:
    """A tracked note has no turns, and tells only how the last one ended."""
    topic = store.topics.get(listener.topic)
    if topic is None or not topic.is_told_by_note or topic.updated <= moment:
        return None
    return OtherWork(
        f"{agents.title(topic.agent)}, in another clone,", topic.id, topic.updated, topic.ending, ()
    )


def _pulled_work(store: Store, topic: Topic, moment: float) -> list[OtherWork]:
    """What each session on the other machine did in the turns that have arrived since, the latest session first."""
    arrived = [turn for turn in store.turns.of_topic(topic.id) if turn.pulled_at > moment]
    items = [item for item in store.items.open_in(topic.branch, topic.id) if item.origin is not Origin.MODEL]
    found = []
    for session in dict.fromkeys(turn.session for turn in reversed(arrived)):
        turns = {turn.number: turn for turn in arrived if turn.session == session}
        last = turns[max(turns)]
        told = [item for item in items if item.source.session == session and item.source.turn in turns]
        at = max([last.at, *(item.source.at for item in told)])
        who = f"{agents.title(last.agent)}, on another machine,"
        found.append(OtherWork(who, topic.id, at, last.ending or Ending.ANSWERED, told))
    return found


def _cut_turn_elsewhere(store: Store, listener: Session, moment: float) -> Cut | None:
    """What a pulled turn made of the listener's cut one. A turn that only goes on has no request of its own."""
    topic = store.topics.get(listener.topic)
    if topic is None or not any(turn.pulled_at > moment for turn in store.turns.of_topic(topic.id)):
        return None
    cut = _cut_requests(store, listener)
    if all(request.ending is Ending.ANSWERED for request in cut):
        return Cut.ANSWERED
    if any(request.current for request in cut) and topic.session != listener.id:
        return Cut.TAKEN
    return None


def _about_exchange(store: Store, topic: Topic) -> str:
    sentence = f"Topic {topic.id}: {header.last_exchange(words_in('en'), topic)}"
    if topic.is_sent_away or topic.pulled_into:
        return sentence
    if topic.root != store.project.worktree.root:
        return f"{sentence} It is now in the worktree {code(topic.root)}."
    return f"{sentence} The files here are now as they were there."


def _successor(store: Store, listener: Session, names: list[str]) -> Session | None:
    """The last of these sessions that was told to go on with the listener's cut turn."""
    cut = _cut_requests(store, listener)
    ids = {request.id for request in cut}
    # Once a later request has come, only the cut request's own state still shows that it was taken over.
    is_answered = any(request.ending is Ending.ANSWERED for request in cut)
    successors = [
        other
        for other in filter(None, map(store.sessions.get, names))
        if ids.intersection(other.progress.taken) or (is_answered and other.topic == listener.topic)
    ]
    return max(successors, key=lambda other: other.progress.at, default=None)


def _cut_requests(store: Store, listener: Session) -> list[RequestItem]:
    topic = store.topics.get(listener.topic)
    if topic is None or listener.progress.ending not in UNFINISHED:
        return []
    asked = only(RequestItem, store.items.open_in(topic.branch, topic.id))
    own = (listener.id, listener.progress.turn)
    return [r for r in asked if (r.source.session, r.source.turn) == own or r.id in listener.progress.taken]


def _state_of_cut_turn(store: Store, listener: Session, successor: Session | None) -> Cut:
    cut = _cut_requests(store, listener)
    if not cut:
        return Cut.NONE
    if successor is None:
        return Cut.UNKNOWN
    if all(request.ending is Ending.ANSWERED for request in cut):
        return Cut.ANSWERED
    return Cut.TAKEN
