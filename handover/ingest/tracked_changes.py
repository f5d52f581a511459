"""What another clone ended or changed in a tracked note. An import only adds lines.

git's history says when a line came or went. So an older checkout ends nothing, and nothing later here is undone.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from handover.extract import checks, shell
from handover.ingest import notices, tracked_notes
from handover.model.events import Ending
from handover.model.items import (
    EVERYWHERE,
    FROM_GIT,
    CheckItem,
    FailureItem,
    Item,
    Kind,
    Origin,
    Outcome,
    Provenance,
    Reason,
    RemarkItem,
    RequestItem,
    ResultItem,
    RuleItem,
    State,
    TodoItem,
    item_id,
    make_item,
    only,
)
from handover.model.topic import Topic
from handover.note.tracked import Claims, StatedEnding
from handover.store import journal
from handover.store.flags import ANY_SESSION
from handover.store.store import Store
from handover.text import clip, one_line

# git's times are whole seconds.
_SLACK = 1
_MOST_TOPICS = 20
# As long as a check's command is in a note.
_COMMAND_LENGTH = 140


class NoteHistory(Struct, frozen=True):
    # From the present version back, each with the time of its commit.
    versions: Sequence[tuple[float, Claims]]
    # The version that this clone last wrote or read. What that has too is no news.
    seen: Claims
    commit: str

    @property
    def now(self) -> Claims:
        return self.versions[0][1]

    def since(self, holds: Callable[[Claims], bool]) -> float:
        """When something that holds for the present version began to."""
        began = self.versions[0][0]
        for at, claims in self.versions:
            if not holds(claims):
                break
            began = at
        return began


def follow(store: Store, history: NoteHistory, branch: str, topic: str, is_its_own: bool = True) -> None:
    """`topic` has the note's lines. Unless it `is_its_own`, it only shelters them, and keeps its state."""
    _end_what_was_removed(store, history, branch, topic)
    _bring_back_rules(store, history)
    for command, outcome in history.now.results.items():
        _follow_result(store, history, branch, topic, command, outcome)
    known, stated = store.topics.get(topic), history.now.ending
    if known and stated and is_its_own:
        _follow_ending(store, history, known, stated)


def _shown_text(store: Store, item: Item) -> str:
    return "".join(shown.text for shown in tracked_notes.public([item], store.project))


def _end_what_was_removed(store: Store, history: NoteHistory, branch: str, topic: str) -> None:
    """A rule that was only typed here is in no tracked note, so no removal there is about it."""
    now = history.now
    with store.items.editing(branch, topic) as ledger:
        rules = [
            rule for rule in ledger.of(RuleItem, branch) if rule.pinned or rule.origin is Origin.IMPORTED
        ]
        todos = ledger.of(TodoItem, branch) if now.is_whole else []
        for item in (*rules, *todos):
            ids = {item.id, item_id(item.kind, one_line(_shown_text(store, item)))}
            earlier = [claims for _, claims in history.versions]
            if item.kind is Kind.TODO:  # A note about other work leaves it out, and does not end it.
                earlier = [claims for claims in earlier if _is_same_work(claims, now)]
            if not ids.isdisjoint(now.ids) or all(ids.isdisjoint(claims.ids) for claims in earlier):
                continue
            if item.source.at < _removed_at(history, ids) + _SLACK:
                ledger.close(item, Reason.DELETED)
                if item.kind is Kind.RULE:
                    words = clip(one_line(item.text), 120)
                    notices.tell(
                        store,
                        ANY_SESSION,
                        f'the rule "{words}" was deleted in the tracked note, and has ended.',
                    )


def _is_same_work(earlier: Claims, now: Claims) -> bool:
    """A title that is only the first to-do may head another topic's list too."""
    is_made_up = item_id(Kind.TODO, earlier.title) in earlier.ids
    return earlier.title == now.title and not (is_made_up and now.has_todos)


def _removed_at(history: NoteHistory, ids: set[str]) -> float:
    return history.since(lambda claims: ids.isdisjoint(claims.ids))


def _bring_back_rules(store: Store, history: NoteHistory) -> None:
    """Those that were taken out of the note, and put back later. Or the next `save` here would delete them again."""
    decided = journal.choice_times(store.project)
    for rule in store.items.ended_in(EVERYWHERE, ""):
        listed = [rule.id in claims.ids for _, claims in history.versions]
        if rule.kind is not Kind.RULE or not listed[0] or all(listed):
            continue
        gap = listed.index(False)
        at = history.versions[gap - 1][0] + _SLACK
        if any(listed[gap:]) and max(rule.source.at, decided.get((rule.id, ""), 0)) < at:
            back = replace(rule, state=State.OPEN, reason=None, origin=Origin.IMPORTED, came_from=FROM_GIT)
            with store.items.editing() as ledger:
                ledger.put(replace(back, source=Provenance(at=at)))


def _follow_result(
    store: Store, history: NoteHistory, branch: str, topic: str, command: str, outcome: Outcome
) -> None:
    """A pass also ends that failure in the branch's other topics: whoever mended it may have begun a new one."""
    is_news = history.seen.results.get(command) is not outcome
    at = history.since(lambda claims: claims.results.get(command) is outcome)
    result_type = CheckItem if outcome is Outcome.PASSED else FailureItem
    source = Provenance(at=at)
    result = make_item(
        result_type, command, branch, Origin.IMPORTED, source, outcome=outcome, came_from=FROM_GIT
    )
    others = [each.id for each in store.listed_topics(branch, _MOST_TOPICS) if not each.closed]

    for id in dict.fromkeys([topic, *others] if is_news and outcome is Outcome.PASSED else [topic]):
        with store.items.editing(branch, id) as ledger:
            same = [
                old
                for old in only(ResultItem, ledger.all())
                if old.outcome and _is_covered(store, old, command)
            ]
            outdated = [old for old in same if old.outcome is not outcome]
            if is_news and outdated and all(old.source.at < at + _SLACK for old in same):
                for old in same:
                    ledger.close(old, Reason.PASSED if outcome is Outcome.PASSED else Reason.REPLACED)
                ledger.put(result)
            elif id == topic and not same and not store.items.has_held(result, id):
                ledger.put(result)


def _is_covered(store: Store, result: ResultItem, command: str) -> bool:
    shown = clip(shell.headline(_shown_text(store, result)), _COMMAND_LENGTH)
    return checks.supersedes(command, shown)


def _follow_ending(store: Store, history: NoteHistory, topic: Topic, stated: StatedEnding) -> None:
    at = history.since(lambda claims: claims.ending == stated)
    # A note that came with `handover pull` says less than the topic that came with it.
    is_outdated = topic.updated >= at + _SLACK or topic.pulled_at >= at
    if topic.session and (stated == history.seen.ending or is_outdated):
        return
    store.topics.change(
        topic.id,
        told_by_note=bool(stated.agent),
        agent=stated.agent,
        ending=stated.ending,
        mode=stated.mode,
        session="",
        probe="",
        resets=0,
        updated=max(topic.updated, at),
        commit=history.commit or topic.commit,
    )
    with store.items.editing(topic.branch, topic.id) as ledger:
        for request in ledger.of(RequestItem, topic.branch):
            if request.current and request.ending is not stated.ending:
                ledger.put(replace(request, ending=stated.ending, answer=""))
        for remark in ledger.of(RemarkItem, topic.branch) if stated.ending is Ending.ANSWERED else ():
            ledger.drop(remark)
