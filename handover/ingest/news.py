"""Finding what other sessions did on a branch since one of them last heard."""

import json
import time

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
    State,
    is_personal,
    oldest_first,
    only,
)
from handover.model.topic import Topic
from handover.note import news as wording
from handover.note.news import Cut, News, OtherWork
from handover.store.rows import Session
from handover.store.store import Store

_MOST_TOPICS = 20
# A turn that has written nothing for this long is no longer waited for.
_STALLED_SECONDS = 900


def since(store: Store, listener: Session, moment: float) -> News:
    branch = store.project.worktree.branch()
    topics = [topic for topic in store.listed_topics(branch, _MOST_TOPICS) if topic.updated > moment]
    work = {
        other.id: found
        for topic in reversed(topics)
        for other in _others(store, topic, listener)
        if (found := _work(store, topic, other, moment))
    }
    heir = _heir(store, listener, list(work))
    order = sorted(work, key=lambda name: (heir is None or name != heir.id, -work[name].at))
    holding, told = _binding(store), _told(store, listener, moment)
    new = [item for id, item in holding.items() if id not in told and item.source.session != listener.id]
    ended = [
        text
        for id, words in told.items()
        if id not in holding and (text := words or _ended(store, listener, id))
    ]
    return News([work[name] for name in order], new, _fate(store, listener, heir), ended)


def _binding(store: Store) -> dict[str, Item]:
    """The user's rules that hold here, and the reason why the branch is blocked, by their ids."""
    items = oldest_first(store.items.open_in(store.project.worktree.branch()))
    own = [item for item in items if item.kind in (Kind.RULE, Kind.BLOCK) and item.is_users]
    return {item.id: item for item in (*bodies.personal_rules(store.project), *own)}


def _told(store: Store, listener: Session, moment: float) -> dict[str, str]:
    """What the session knows of those. A personal rule comes with its words, since it leaves none behind when it ends."""
    stored = store.flags.get(f"told {listener.id}")
    if stored is None:
        return {id: "" for id, item in _binding(store).items() if item.source.at <= moment}
    return dict(decode_json(stored))


def remember_told(store: Store, session: str) -> None:
    told = {id: item.text if is_personal(item) else "" for id, item in _binding(store).items()}
    store.flags.put(f"told {session}", json.dumps(told))


def _ended(store: Store, listener: Session, id: str) -> str:
    """The words of a rule or block that has ended, unless this session's own user ended it there."""
    ended = next((item for item in store.items.with_id(id) if item.state is not State.OPEN), None)
    if ended is None:
        return ""
    if isinstance(ended, BindingItem) and ended.reason is Reason.WITHDRAWN:
        if ended.withdrawal.startswith(rule_changes.mark(listener.id)):
            return ""
    return f"The branch is blocked: {ended.text}" if ended.kind is Kind.BLOCK else ended.text


def _others(store: Store, topic: Topic, listener: Session) -> list[Session]:
    names = [name for name in store.topics.sessions_of(topic.id) if name != listener.id]
    return list(filter(None, map(store.sessions.get, names)))


def _work(store: Store, topic: Topic, other: Session, moment: float) -> OtherWork | None:
    items = [item for item in store.items.open_in(topic.branch, topic.id) if item.source.session == other.id]
    new = [item for item in items if item.source.at > moment and item.origin is not Origin.MODEL]
    who, told = agents.title(other.agent), _with_their_request(new, items)
    if topic.session == other.id:
        return OtherWork(who, topic.id, topic.updated, topic.ending, told)
    if not new:
        return None
    return OtherWork(who, topic.id, max(item.source.at for item in new), other.progress.ending, told)


def _with_their_request(new: list[Item], items: list[Item]) -> list[Item]:
    """A turn that had begun when the listener last heard still needs its request."""
    return [*(item for item in only(RequestItem, items) if item.current and item not in new), *new]


def _heir(store: Store, listener: Session, names: list[str]) -> Session | None:
    """The last of these sessions that was told to go on with the listener's cut turn."""
    cut = {request.id for request in _cut_requests(store, listener)}
    others = filter(None, map(store.sessions.get, names))
    heirs = [other for other in others if cut & set(other.progress.taken) or _went_on(store, other, listener)]
    return max(heirs, key=lambda other: other.progress.at, default=None)


def _cut_requests(store: Store, listener: Session) -> list[RequestItem]:
    topic = store.topics.get(listener.topic)
    if topic is None or listener.progress.ending not in UNFINISHED:
        return []
    asked = only(RequestItem, store.items.open_in(topic.branch, topic.id))
    own = (listener.id, listener.progress.turn)
    return [r for r in asked if (r.source.session, r.source.turn) == own or r.id in listener.progress.taken]


def _went_on(store: Store, other: Session, listener: Session) -> bool:
    """Once a later request has come, only the cut request's own state still shows that it was taken over."""
    is_answered = any(request.ending is Ending.ANSWERED for request in _cut_requests(store, listener))
    return is_answered and other.topic == listener.topic


def _fate(store: Store, listener: Session, heir: Session | None) -> Cut:
    cut = _cut_requests(store, listener)
    if not cut:
        return Cut.NONE
    if heir is None:
        return Cut.UNKNOWN
    return Cut.ANSWERED if all(request.ending is Ending.ANSWERED for request in cut) else Cut.TAKEN


def tell(store: Store, session: Session) -> str:
    with store.transaction():  # A second copy of the hook then finds nothing left to tell.
        listener = store.sessions.get(session.id) or session
        found = since(store, listener, listener.briefed or listener.progress.started or time.time())
        told = (work.at for work in found.work)
        store.sessions.change(session.id, briefed=max([listener.briefed or time.time(), *told]))
        remember_told(store, session.id)
    expect_more(store, session.id)
    return wording.compose(found)


def expect_more(store: Store, name: str) -> None:
    """A turn that is under way may end with no hook, as Codex's does at its limit."""
    branch, since = store.project.worktree.branch(), time.time() - _STALLED_SECONDS
    for other in store.sessions.recent(since, 20):
        if (
            other.id != name
            and other.branch == branch
            and other.progress.ending == Ending.WORKING
            and other.progress.at > since
        ):
            store.flags.expect_news(name)
