"""Importing a past session as history: one topic that can be found, and that binds nobody."""

import math
import os
import time
from pathlib import Path

from msgspec.structs import replace

from handover.agents.capabilities import Agent
from handover.agents.transcript import require_agent
from handover.host.folders import branch_label
from handover.ingest.transcript import Batch, Passage, read_batch
from handover.ingest.turns import TurnWriter
from handover.model import events
from handover.model.items import Closed, ConstraintItem, Item, Kind, RuleStatus, is_topical, make_item
from handover.model.ledger import Ledger
from handover.model.topic import Topic
from handover.project import sessions
from handover.store import journal, unread
from handover.store.rows import PAST, Session
from handover.store.store import Store


class _HistoryLedger(Ledger):
    """A ledger that reaches nothing beyond its topic. What would be a rule is offered as a candidate."""

    def __init__(self, items: list[Item], topic: str, branch: str) -> None:
        super().__init__(items, topic)
        self._branch = branch

    def put(self, item: Item) -> None:
        if item.kind is Kind.RULE:
            item = make_item(
                ConstraintItem, item.text, self._branch, item.origin, item.source, status=RuleStatus.CANDIDATE
            )
        if self.topic and is_topical(item):
            super().put(item)


class _HistoryWriter(TurnWriter):
    def _is_summarized(self) -> bool:
        return False

    def _follow_head(self, passage: Passage) -> None:
        """Where HEAD stands today says nothing of then."""

    def _reset_level(self) -> None:
        """An old turn leaves the note at the level at which it was saved."""

    def _choose_topic(self, request: events.Request) -> None:
        if self.topic is None:
            new = Topic("", self.session.branch, request.at, request.at, attended=request.attended)
            self._open_topic(self.store.topics.start(new.replace(closed=Closed.HISTORY), request.key))

    def _open_topic(self, topic: Topic | None) -> None:
        id, branch = "", self.session.branch
        if topic:
            id, branch = topic.id, topic.branch
        self.topic = topic
        self.session = replace(self.session, topic=id)
        self.context.branch = branch
        self.context.ledger = _HistoryLedger(self.store.items.own_open(id), id, branch)

    def _store_topic(self) -> None:
        self.extractor.flush()
        self.store.items.save_own(self.context.ledger)
        if self.topic and self._worked_at >= self.topic.updated:
            self.topic = self.topic.replace(closed_at=self._worked_at)
            self.store.topics.change(self.topic.id, closed_at=self._worked_at)
            self._received = min(self._received, self._worked_at)  # A copy or a restore makes the file new.
            self._store_last_turn(self.topic)

    def _audit(self, event: events.Compaction) -> None:
        """Nothing can be done about an old compaction."""

    def _save(self, batch: Batch, seen: str) -> None:
        open_turn = self.turn.id if self.turn else 0
        self._store_topic()
        self._end_turn()
        self.store.sessions.save(replace(self.session, cursor=batch.cursor, turn=open_turn, seen=seen))


def read(store: Store, name: str, deadline: float = math.inf) -> bool:
    """Read at least one batch, and tell whether the end was reached. A session that has come alive is left."""
    while (session := store.sessions.get(name)) and session.active == PAST:
        if _store_batch(store.worktree(session.root) or store, session):
            break
        if time.monotonic() > deadline:
            return False
    return True


def _store_batch(store: Store, session: Session) -> bool:
    seen = unread.signature(session.transcript)
    agent = require_agent(Path(session.transcript))
    entry = _entry_if_started_above(session, agent)
    batch = read_batch(store.project, session, agent, entry, [], as_history=True)
    if not session.topic and (branch := batch.cursor.state.get("branch")):
        session = replace(session, branch=branch_label(str(branch), store.project.worktree.state))
    if not batch.cursor.state.get("moved"):  # The user may name a session of any folder.
        batch = replace(batch, passages=[replace(passage, foreign=False) for passage in batch.passages])
    with store.transaction():
        current = store.sessions.get(session.id)
        if current is None or (current.cursor, current.active) != (session.cursor, PAST):
            return False
        _HistoryWriter(store, session, agent, None).record(batch, {}, seen)
    return batch.last


def _entry_if_started_above(session: Session, agent: Agent) -> journal.SessionEntry | None:
    """A session that was started above the repository may have turns in others."""
    found = sessions.peek(agent, Path(session.transcript), 0)
    if found is None or not found.cwd or Path(os.path.realpath(found.cwd)) not in Path(session.root).parents:
        return None
    return journal.SessionEntry(
        session.agent, session.id, session.transcript, session.root, "", above=found.cwd
    )
