"""Merging a pulled conversation into the store."""

import time
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from handover.extract import checks
from handover.host import presence
from handover.ingest import forget, sent
from handover.model import item_row
from handover.model.events import Ending
from handover.model.items import (
    EVERYWHERE,
    FROM_COLLEAGUE,
    BindingItem,
    CheckItem,
    CommandItem,
    GoalItem,
    Item,
    Kind,
    Origin,
    Outcome,
    PlanItem,
    PlanStatus,
    PullRequestItem,
    Reason,
    RequestItem,
    ResultItem,
    RuleStatus,
    State,
    SummaryItem,
    is_topical,
    item_id,
    oldest_first,
    only,
)
from handover.model.topic import AT_WORK, Topic
from handover.privacy import Forgotten
from handover.privacy.forget import Eraser
from handover.project import Project
from handover.store import exchanges, journal
from handover.store.forget import is_emptied
from handover.store.journal import PendingErasure
from handover.store.rows import Turn
from handover.store.store import Store
from handover.transfer.bundle import Conversation, Manifest, SentItem, SentTopic


class Lead(Enum):
    """Which side has turns that the other lacks."""

    THEIRS = auto()
    OURS = auto()
    BOTH = auto()
    NEITHER = auto()


class Destination(Struct, frozen=True):
    """Where a bundle's files are now."""

    root: str
    branch: str
    is_new_worktree: bool = False


class Merged(Struct, frozen=True):
    topic: Topic | None
    lead: Lead
    new_turns: int
    new_rules: list[Item]
    ended_rules: list[Item]


def known_topic(store: Store, conversation: Conversation) -> Topic | None:
    """Ids are short and each machine gives its own, so a topic is known by its turns."""
    if conversation.topic is None:
        return None
    for turn in conversation.turns:
        known = store.turns.with_key(turn.key)
        if known and known.topic:
            return store.topics.get(known.topic)
    same_id = store.topics.get(conversation.topic.id)
    return same_id if same_id and same_id.started == conversation.topic.started else None


def forget_too(store: Store, marks: tuple[Forgotten, ...]) -> bool:
    """Erase what the user forgot on their other machine, and tell whether there was any such thing."""
    known = {mark.hash: mark for mark in store.project.forgotten()}
    later = [mark for mark in marks if mark.hash not in known or _decided(mark) > _decided(known[mark.hash])]
    if said_again := [mark for mark in later if mark.back]:
        journal.add_forgotten(store.project, said_again)
    erased = tuple(mark for mark in later if not mark.back)
    if erased:
        forget.record(
            store.project, PendingErasure(erased, tuple({mark.item for mark in erased if mark.item}))
        )
        forget.finish(store)
    return bool(erased)


def _decided(mark: Forgotten) -> float:
    return max(mark.at, mark.back)


def merge(
    store: Store, manifest: Manifest, known: Topic | None, where: Destination, is_shared: bool
) -> Merged:
    """Doing this again changes nothing but the time of the pull."""
    now = time.time()
    theirs = _cleaned(store.project, _no_later_than(now, manifest))
    with store.transaction():
        rules_before = {rule.key: rule for rule in store.items.open_of_kind(Kind.RULE)}
        new_turns = [turn for turn in theirs.turns if store.turns.with_key(turn.key) is None]
        is_at_work = known is not None and store.assess([known])[0].state == AT_WORK
        lead = _lead(store, theirs, known, bool(new_turns))
        topic, is_theirs_last = known, False
        if theirs.topic:
            is_later = known is None or theirs.topic.updated > known.updated
            is_theirs_last = lead is Lead.THEIRS or (lead is Lead.BOTH and is_later)
            topic = _placed_topic(store, theirs.topic, known, where, lead)
            _describe(store, topic, theirs.topic, is_theirs_last, is_shared)
            _merge_turns(store, theirs, topic, is_theirs_last, now)
            store.topics.change(
                topic.id, received=now, reported=now, pulled_at=now, pulled_from_colleague=is_shared
            )
            topic = store.topics.named(topic.id)

        branch = topic.branch if topic else where.branch
        arrived = list(_as_ours(theirs, topic.id if topic and theirs.topic else "", branch, is_shared))
        taken = _merge_items(store, arrived, lead, is_theirs_last, is_shared)
        if topic and theirs.topic:
            _keep_one_of_each(store, topic, [item for item, _ in arrived], lead, is_theirs_last)
        _keep_in_journal(store, topic, branch, taken, is_at_work)
        store.flags.tell_others("", branch)
        store.flags.tell_others("", known.branch if known else branch)
        store.worktrees.outdate(where.root)
        store.worktrees.outdate_all()

        rules = {rule.key: rule for rule in store.items.open_of_kind(Kind.RULE)}
        new_rules = [rule for key, rule in rules.items() if key not in rules_before]
        ended = [rule for key, rule in rules_before.items() if key not in rules]
    return Merged(topic, lead, len(new_turns), oldest_first(new_rules), oldest_first(ended))


def _no_later_than(now: float, manifest: Manifest) -> Conversation:
    """A clock that is ahead would put their turns after the next ones here."""
    theirs, ahead = manifest.conversation, manifest.at - now
    if ahead <= 0 or theirs.topic is None:
        return theirs

    def earlier(moment: float) -> float:
        return max(moment - ahead, 0.0)

    times = {
        name: earlier(getattr(theirs.topic, name)) for name in ("started", "updated", "asked", "closed_at")
    }
    items = (
        SentItem(replace(item.row, at=earlier(item.row.at)), earlier(item.changed))
        if item.row.topic
        else item
        for item in theirs.items
    )
    turns = tuple(replace(turn, at=earlier(turn.at)) for turn in theirs.turns)
    return replace(theirs, topic=replace(theirs.topic, **times), turns=turns, items=tuple(items))


def _cleaned(project: Project, theirs: Conversation) -> Conversation:
    """Redacted, and without what was forgotten here. An item that loses words gets the id that `forget` gave it."""
    cleaner = project.cleaner
    marks = [mark for mark in cleaner.forgotten if not mark.back]
    eraser, gone = Eraser(marks), {mark.item for mark in marks}
    if marks:  # Only then can it recognize a passage that is clipped.
        for text in (*(turn.prompt for turn in theirs.turns), *(item.row.text for item in theirs.items)):
            eraser.found_in(text)

    def clean(text: str, at: float) -> str:
        text = cleaner.as_of(at)(text)
        return eraser.text(text) if marks else text

    items, gone_turns = [], set()
    for item in theirs.items:
        row = item.row
        texts = {
            name: clean(text, row.at)
            for name in ("text", "context", "outcome", "markdown", "whole", "section", "agent", "after")
            if (text := getattr(row, name))
        }
        left = texts.get("text", "")
        if row.id in gone or is_emptied(row.text, left):
            if row.kind == Kind.REQUEST:
                gone_turns.add((row.session, row.turn))
            continue
        if left != row.text and row.id == item_id(Kind(row.kind), row.text):
            texts["id"] = item_id(Kind(row.kind), left)
        items.append(replace(item, row=replace(row, **texts)))
    turns = tuple(
        replace(turn, prompt="" if (turn.session, turn.number) in gone_turns else clean(turn.prompt, turn.at))
        for turn in theirs.turns
    )
    return replace(theirs, turns=turns, items=tuple(items))


def _lead(store: Store, theirs: Conversation, known: Topic | None, has_new_turns: bool) -> Lead:
    if theirs.topic is None:
        return Lead.NEITHER
    if known is None:
        return Lead.THEIRS
    their_keys = {turn.key for turn in theirs.turns}
    if any(turn.key not in their_keys for turn in store.turns.of_topic(known.id)):
        return Lead.BOTH if has_new_turns else Lead.OURS
    # With the same turns, the last one may have gone on where it was taken.
    if has_new_turns or theirs.topic.updated > known.updated:
        return Lead.THEIRS
    return Lead.OURS if theirs.topic.updated < known.updated else Lead.NEITHER


def _placed_topic(
    store: Store, theirs: SentTopic, known: Topic | None, where: Destination, lead: Lead
) -> Topic:
    """A topic goes where the files went, unless it has gone on here and they had to be put elsewhere."""
    if known is None:
        new = Topic("", where.branch, theirs.started, theirs.updated, root=where.root, attended=False)
        return store.topics.start(new, f"{theirs.id} {theirs.started}", wanted=theirs.id)
    is_elsewhere = where.root != known.root and (where.is_new_worktree or where.root == known.pulled_into)
    if is_elsewhere and lead is not Lead.THEIRS:
        store.topics.change(known.id, pulled_into=where.root)
    else:
        if known.branch != where.branch:
            store.topics.move(known.id, where.branch)
        store.topics.change(known.id, root=where.root, pulled_into="")
    return store.topics.named(known.id)


def _describe(store: Store, topic: Topic, theirs: SentTopic, is_theirs_last: bool, is_shared: bool) -> None:
    # Work that was asked for by name is shown, even if a script did it.
    attended = topic.attended or theirs.attended or not store.counts_unattended()
    store.topics.change(topic.id, attended=attended, was_cut=topic.was_cut or theirs.was_cut)
    if is_theirs_last:
        last_turn = ("agent", "session", "asked", "updated", "ending", "resets", "commit", "mode")
        store.topics.change(
            topic.id,
            **{name: getattr(theirs, name) for name in last_turn},
            closed=topic.closed if topic.closed_at >= theirs.updated else "",
            probe=presence.GONE if theirs.is_client_gone else "",
            taker="",
        )
    is_closed_since = theirs.closed and theirs.closed_at >= max(topic.updated, topic.closed_at)
    if is_closed_since and not is_shared:
        store.topics.change(topic.id, closed=theirs.closed, closed_at=theirs.closed_at)


def _merge_turns(store: Store, theirs: Conversation, topic: Topic, is_theirs_last: bool, now: float) -> None:
    for turn in theirs.turns:
        known = store.turns.with_key(turn.key)
        if known is None:
            fields = (turn.key, turn.agent, turn.session, turn.number, topic.branch, turn.commit, turn.at)
            store.turns.add(
                Turn(0, *fields, turn.prompt, topic=topic.id, ending=turn.ending or "", pulled_at=now)
            )
        elif is_theirs_last and known.pulled_at and known.topic == topic.id:
            if (known.ending or None, known.prompt) != (turn.ending, turn.prompt):
                store.turns.change(known.id, ending=turn.ending or "", prompt=turn.prompt, pulled_at=now)


def _as_ours(theirs: Conversation, topic: str, branch: str, is_shared: bool) -> Iterator[tuple[Item, float]]:
    """Each item in its place here, with the time of its last change."""
    for each in theirs.items:
        item = item_row.from_row(each.row)
        holds_anywhere = item.kind in (Kind.RULE, Kind.FACT)
        if item.topic and not (topic and is_topical(item)):
            continue
        if item.branch == theirs.branch or not holds_anywhere:
            item = replace(item, branch=branch)
        elif is_shared and item.branch != EVERYWHERE:
            continue
        if isinstance(item, BindingItem) and (is_shared or item.status is RuleStatus.PERSONAL):
            item = replace(item, status=None)
        # What a colleague pinned or wrote is not the word of this machine's user.
        if is_shared and (isinstance(item, BindingItem) or item.pinned or not item.topic):
            item = replace(item, origin=Origin.IMPORTED, came_from=FROM_COLLEAGUE)
        yield replace(item, topic=topic if item.topic else ""), each.changed


def _merge_items(
    store: Store, arrived: list[tuple[Item, float]], lead: Lead, is_theirs_last: bool, is_shared: bool
) -> dict[tuple[str, str, str], float]:
    """Returns the time of the last change of each item that was taken."""
    changed, taken = sent.change_times(store), {}
    for item, their_change in arrived:
        ours = store.items.stored_like(item)
        if ours is None:
            # What they have from our own turns, and we no longer do, was dropped here since.
            is_dropped = lead is Lead.OURS and bool(item.topic) and item.origin is Origin.EXTRACTED
            if is_dropped or not item.text:
                continue
        elif (
            ours.kind is not item.kind
            or not _may_change(ours, item)
            or not _prevails(item, their_change, ours, changed(ours), lead, is_theirs_last)
        ):
            continue
        elif not item.text or (item.origin is Origin.IMPORTED and ours.origin is not Origin.IMPORTED):
            item = replace(ours, state=item.state, reason=item.reason)
        elif is_shared and isinstance(ours, RequestItem) and isinstance(item, RequestItem):
            item = replace(item, text=ours.text, whole=ours.whole, question=ours.question)
        if item != ours:
            store.items.put([item])
            taken[exchanges.place_of(item)] = their_change
    return taken


def _may_change(ours: Item, theirs: Item) -> bool:
    """What is unconfirmed brings nothing back, and ends no rule of the user's."""
    if theirs.origin is not Origin.IMPORTED:
        return True
    if theirs.state is State.OPEN:
        return ours.origin is Origin.IMPORTED and not journal.is_chosen(ours)
    return not (isinstance(ours, BindingItem) and ours.is_users)


def _prevails(
    theirs: Item, their_change: float, ours: Item, our_change: float, lead: Lead, is_last: bool
) -> bool:
    if ours.origin is Origin.IMPORTED and ours.state is State.OPEN and theirs.is_users:
        return True
    if not ours.topic or journal.is_chosen(ours) or journal.is_chosen(theirs):
        return is_later(theirs, their_change, ours, our_change)
    if isinstance(theirs, RequestItem) and isinstance(ours, RequestItem) and ours.state is theirs.state:
        if (theirs if is_last else ours).current:
            return is_last
        if lead is Lead.BOTH and ours.ending is not theirs.ending:
            return theirs.ending is Ending.ANSWERED
    if lead is Lead.THEIRS and (ours.state is State.OPEN or theirs.source.at != ours.source.at):
        return True
    return is_later(theirs, theirs.source.at, ours, ours.source.at)


def is_later(first: Item, first_change: float, second: Item, second_change: float) -> bool:
    """An item ends after it was said, even where both have one time."""
    return (first_change, first.state is not State.OPEN) > (second_change, second.state is not State.OPEN)


def _keep_one_of_each(
    store: Store, topic: Topic, arrived: list[Item], lead: Lead, is_theirs_last: bool
) -> None:
    """Only the last turn is current, and a topic has one title, one plan and one result of each check."""
    their_ids = {item.id for item in arrived}
    their_current = {item.id for item in only(RequestItem, arrived) if item.current}
    own = oldest_first(store.items.own_open(topic.id))
    asked = store.topics.named(topic.id).asked
    for item in own:
        is_passing = item.kind is Kind.REMARK or (
            isinstance(item, CommandItem | CheckItem) and item.outcome is Outcome.RUNNING
        )
        is_outrun = lead is Lead.THEIRS and item.id not in their_ids
        if is_passing and (is_outrun or (lead is Lead.BOTH and item.source.at < asked)):
            store.items.remove(item)
        elif isinstance(item, RequestItem) and item.current:
            if (is_theirs_last and item.id not in their_current) or _is_their_own(
                store, item, is_theirs_last, topic
            ):
                store.items.put([replace(item, current=False)])

    goals = sorted(only(GoalItem, own), key=lambda goal: (goal.pinned, goal.origin is not Origin.IMPORTED))
    plans = [plan for plan in only(PlanItem, own) if plan.status is PlanStatus.APPROVED]
    replaced: list[Item] = [
        *goals[:-1],
        *plans[:-1],
        *only(SummaryItem, own)[:-1],
        *only(PullRequestItem, own)[:-1],
    ]
    results = [result for result in only(ResultItem, own) if result.outcome] if lead is Lead.BOTH else []
    for index, result in enumerate(results):
        if any(checks.supersedes(later.text, result.text) for later in results[index + 1 :]):
            replaced.append(result)
    store.items.put(replace(item, state=State.CLOSED, reason=Reason.REPLACED) for item in replaced)


def _is_their_own(store: Store, request: RequestItem, is_theirs_last: bool, topic: Topic) -> bool:
    """Whether a request has just come from the other side, though the last turn was taken here."""
    turn = store.turns.numbered(request.source.session, request.source.turn)
    return not is_theirs_last and turn is not None and turn.pulled_at >= topic.pulled_at


def _keep_in_journal(
    store: Store, topic: Topic | None, branch: str, taken: dict[tuple[str, str, str], float], is_at_work: bool
) -> None:
    """A turn that is still going on here is left to its transcript."""
    changed = sent.change_times(store)
    items = [
        (item, max(changed(item), taken.get(exchanges.place_of(item), 0.0)))
        for item in sent.items_around(store, topic, branch)
    ]
    turns = store.turns.of_topic(topic.id) if topic else []
    ended = [turn for turn in turns if turn.pulled_at or turn.ending != Ending.WORKING or not is_at_work]
    exchanges.keep_pulled(store.project, topic and store.topics.named(topic.id), ended, items)
