"""The table of topics. `topic_ranking` says what state each is in now, and which one comes first."""

import time
from typing import Any

from peewee import SqliteDatabase, fn

from handover.errors import HandoverError
from handover.host import presence
from handover.model.events import UNFINISHED, Ending
from handover.model.items import Closed, Kind, State
from handover.model.topic import Topic
from handover.store import journal, queries, topic_ranking
from handover.store.queries import Queries
from handover.store.tables import ItemTable, RevisionTable, SessionTable, TopicTable, TurnTable
from handover.text import digest

# Without the characters that are mistaken for one another.
_ALPHABET = "23456789abcdefghjkmnpqrstuvwxyz"
_SHORTEST_ID = 4
_NOT_JOINED = TopicTable.joined == ""
_IMPORTED = TopicTable.closed == Closed.HISTORY
# An import closes a topic at its last event, and `done` later.
_DISMISSED = TopicTable.closed_at > TopicTable.updated
_UNRESOLVED = TopicTable.closed.not_in([Closed.RESOLVED, Closed.HISTORY])
# A topic with none of these is only a question.
_WORK = (Kind.FILE, Kind.TODO, Kind.PLAN, Kind.DONE, Kind.PR)
_CUT = (TopicTable.closed == "") & TopicTable.ending.in_(UNFINISHED)


class Topics(Queries):
    """A list of topics has the latest first. With `unattended` it also has the runs that no person attended."""

    def __init__(self, db: SqliteDatabase, journaled: str = "") -> None:
        """`journaled` is the state folder whose journal gets the user's choices."""
        super().__init__(db)
        self._journaled = journaled

    def get(self, id: str) -> Topic | None:
        """The topic with this id, or the one that it was joined to."""
        return topic_ranking.get(self.db.connection(), id)

    def named(self, id: str) -> Topic:
        topic = self.get(id.strip().lower())
        if topic is None:
            raise HandoverError(f"There is no topic {id}. `handover board` lists them.")
        return topic

    def all(self) -> list[Topic]:
        query = TopicTable.whole_rows().where(_NOT_JOINED).order_by(TopicTable.received.desc())
        return self._all(Topic, query)

    def joined(self) -> dict[str, str]:
        """For each topic that became part of another, that one's id."""
        query = TopicTable.select(TopicTable.id, TopicTable.joined).where(TopicTable.joined != "")
        return dict(self.db.execute(query))

    def on(self, branch: str, limit: int, unattended: bool = False) -> list[Topic]:
        return self._all(Topic, _newest(*_listed(branch, unattended)).limit(limit))

    def cut_on(self, branch: str, limit: int, unattended: bool = False) -> list[Topic]:
        return self._all(Topic, _newest(*_listed(branch, unattended), _CUT).limit(limit))

    def with_ids(self, ids: list[str]) -> dict[str, Topic]:
        topics = self._all(Topic, TopicTable.whole_rows().where(TopicTable.id.in_(ids)))
        return {topic.id: topic for topic in topics}

    def latest(self, limit: int, unattended: bool) -> list[Topic]:
        """On any branch, and imported ones too."""
        return self._all(
            Topic, _newest(TopicTable.closed != Closed.RESOLVED, *_attended(unattended)).limit(limit)
        )

    def cut(self, limit: int, unattended: bool) -> list[Topic]:
        return self._all(Topic, _newest(_CUT, *_attended(unattended)).limit(limit))

    def left_cut(self, limit: int, unattended: bool) -> list[Topic]:
        """Imported topics that were cut, with no later work on their branch. Any later work may have finished them."""
        later = TopicTable.alias()
        work = ItemTable.select(ItemTable.id).where(ItemTable.topic == later.id, ItemTable.kind.in_(_WORK))
        followed = later.select(later.id).where(
            later.branch == TopicTable.branch,
            later.updated > TopicTable.updated,
            later.attended,
            fn.EXISTS(work),
        )
        left = (_IMPORTED, TopicTable.ending.in_(UNFINISHED), ~_DISMISSED, ~fn.EXISTS(followed))
        return self._all(Topic, _newest(*left, *_attended(unattended)).limit(limit))

    def imported(self, limit: int, unattended: bool) -> list[Topic]:
        return self._all(Topic, _newest(_IMPORTED, *_attended(unattended)).limit(limit))

    def count_imported(self, unattended: bool) -> int:
        query = TopicTable.select(fn.count(TopicTable.id))
        return int(self._column(query.where(_NOT_JOINED, _IMPORTED, *_attended(unattended)))[0])

    def first_on(self, branch: str) -> Topic | None:
        current = _UNRESOLVED & TopicTable.attended
        return self._first(Topic, _newest(TopicTable.branch == branch, current).order_by(TopicTable.started))

    def unresolved(self, branch: str) -> list[Topic]:
        return self._all(Topic, _newest(TopicTable.branch == branch, _UNRESOLVED))

    def unresolved_branches(self) -> list[str]:
        return self._column(TopicTable.select(TopicTable.branch).where(_NOT_JOINED, _UNRESOLVED).distinct())

    def take(self, id: str, agent: str, taker: str, probe: str) -> None:
        """A session, or a client that is being started, goes on with a topic."""
        self.change(id, handed_to=agent, handed_at=time.time(), taker=taker, probe=probe)

    def session_is_gone(self, session: str, and_back: bool = False) -> None:
        """Its client has ended, whatever its files say later. One that is back keeps what it has taken since."""
        has_it = (TopicTable.taker == "") & (TopicTable.session == session)
        if not and_back:
            has_it |= TopicTable.taker == session
        self.db.execute(
            TopicTable.update(probe=presence.GONE).where(_CUT, has_it, TopicTable.probe != presence.GONE)
        )

    def answered(self, limit: int) -> list[Topic]:
        """Those that are not done, on any branch."""
        return self._all(
            Topic, _newest(TopicTable.closed == "", TopicTable.ending == Ending.ANSWERED).limit(limit)
        )

    def reported_before(self, branch: str, moment: float) -> list[Topic]:
        recorded = (TopicTable.branch == branch, ~_IMPORTED, TopicTable.session != "")
        return self._all(Topic, _newest(*recorded, TopicTable.reported < moment))

    def of_session(self, session: str, branch: str | None = None) -> Topic | None:
        """The topic of a session's latest turn, or of its latest on one branch."""
        query = TurnTable.select(TurnTable.topic).where(TurnTable.session == session, TurnTable.topic != "")
        if branch is not None:
            query = query.where(TurnTable.branch == branch)
        id = self._first_text(query.order_by(TurnTable.number.desc()))
        return self.get(id) if id else None

    def agents(self) -> list[str]:
        """Those of the latest topics."""
        return self._column(
            TopicTable.select(TopicTable.agent).order_by(TopicTable.received.desc()).limit(100)
        )

    def sessions_of(self, id: str) -> list[str]:
        return self._column(TurnTable.select(TurnTable.session).where(TurnTable.topic == id).distinct())

    def start(self, topic: Topic, seed: str, wanted: str = "") -> Topic:
        """Store a new topic. Its id comes from `seed`, so that a rebuild gives the same one, unless `wanted` is free."""
        letters = "".join(_ALPHABET[byte % len(_ALPHABET)] for byte in bytes.fromhex(digest(seed, length=64)))
        ids = (wanted, *(letters[:length] for length in range(_SHORTEST_ID, len(letters))))
        received = topic.received or min(topic.updated, time.time())
        topic = topic.replace(id=next(id for id in ids if id and self.get(id) is None), received=received)
        topic = topic.replace(began=min(topic.started, received), reported=topic.reported or time.time())
        self.add(topic)
        return topic

    def add(self, topic: Topic) -> None:
        queries.insert(self.db, TopicTable, topic.stored_fields())

    def drop_if_empty(self, id: str) -> None:
        """A topic whose every turn was taken back is none."""
        open_items = ItemTable.select(ItemTable.id).where(
            ItemTable.topic == id, ItemTable.state == State.OPEN
        )
        if self._exists(open_items):
            return
        self.db.execute(ItemTable.delete().where(ItemTable.topic == id))
        for table in (TurnTable, SessionTable):
            self.db.execute(table.update(topic="").where(table.topic == id))
        self.db.execute(TopicTable.delete().where(TopicTable.id == id))

    def change(self, id: str, **fields: Any) -> None:
        queries.update(self.db, TopicTable, id, fields)

    def set_closed(self, id: str, how: str, at: float = 0) -> None:
        """Close a topic, or open it again with an empty `how`, in a way that a rebuild keeps."""
        last = self._first_text(
            TurnTable.select(TurnTable.key).where(TurnTable.topic == id).order_by(TurnTable.id.desc())
        )
        journal.keep_choices(self._journaled, [journal.topic_entry(id, last, how, at)])
        self.change(id, closed=how, closed_at=at)

    def move(self, id: str, branch: str) -> None:
        self.change(id, branch=branch)
        for table in (ItemTable, TurnTable):
            self.db.execute(table.update(branch=branch).where(table.topic == id))

    def join(self, later: Topic, earlier: Topic) -> None:
        """Make one topic of two on one branch. The later one's id goes on naming it."""
        again = ItemTable.select(ItemTable.id).where(ItemTable.topic == later.id)
        self.db.execute(ItemTable.delete().where(ItemTable.topic == earlier.id, ItemTable.id.in_(again)))
        self.db.execute(ItemTable.update(current=False).where(ItemTable.topic == earlier.id))
        for table in (ItemTable, TurnTable, SessionTable, RevisionTable):
            self.db.execute(table.update(topic=earlier.id).where(table.topic == later.id))
        was_cut = later.was_cut or earlier.was_cut
        both = later.replace(id=earlier.id, started=earlier.started, began=earlier.began, was_cut=was_cut)
        exchanged = {
            name: value for name, value in earlier.fields().items() if name.startswith(("sent_", "pulled_"))
        }
        if not (later.sent_at or later.pulled_at):
            both = both.replace(**exchanged)
        self.change(
            earlier.id, **{name: value for name, value in both.stored_fields().items() if name != "id"}
        )
        self.change(later.id, joined=earlier.id)


def _newest(*conditions: Any) -> Any:
    return (
        TopicTable.whole_rows()
        .where(_NOT_JOINED, *conditions)
        .order_by(TopicTable.received.desc(), TopicTable.updated.desc())
    )


def _listed(branch: str, unattended: bool) -> list[Any]:
    return [TopicTable.branch == branch, ~_IMPORTED, *_attended(unattended)]


def _attended(unattended: bool) -> list[Any]:
    if unattended:
        return []
    return [TopicTable.attended]
