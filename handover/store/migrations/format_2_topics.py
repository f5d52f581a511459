"""From format 1 to 2: turns and items are grouped into topics. No row is dropped."""

from msgspec.structs import replace
from peewee import SchemaManager, SqliteDatabase

from handover.extract import programs, requests, shell
from handover.model.events import Ending
from handover.model.items import (
    EVERYWHERE,
    Closed,
    FailureItem,
    GoalItem,
    Item,
    Kind,
    Origin,
    Reason,
    RequestItem,
    State,
    is_topical,
    make_item,
    oldest_first,
    only,
)
from handover.model.record import named_rows
from handover.model.topic import Topic
from handover.project import Project
from handover.store.items import Items
from handover.store.rows import Turn
from handover.store.tables import ItemTable, TopicTable
from handover.store.topics import Topics

_NEW_COLUMNS = (
    ("turn", "topic"),
    ("session", "topic"),
    ("revision", "topic"),
    ("note_file", "revision"),
    ("run", "dropped"),
    ("run", "refusal"),
    ("run", "fallback"),
)


def migrate(db: SqliteDatabase, project: Project) -> None:
    _change_tables(db)
    topics, items = Topics(db), Items(db)
    by_session = _group_turns(db, topics)
    latest = {topic.branch: topic for topic in by_session.values()}
    by_topic: dict[str, list[Item]] = {}
    for item in oldest_first(items.where()):
        topic = by_session.get((item.source.session, item.branch)) or latest.get(item.branch)
        if topic and item.branch != EVERYWHERE and item.origin is not Origin.IMPORTED and is_topical(item):
            items.remove(item)
            by_topic.setdefault(topic.id, []).append(replace(item, topic=topic.id))
    for id, own in by_topic.items():
        items.put(_brought_up_to_date(own))
        _set_ending(topics, id, own)


def _change_tables(db: SqliteDatabase) -> None:
    for table, column in _NEW_COLUMNS:
        db.execute_sql(f'alter table "{table}" add column "{column}" text not null default \'\'')
    db.execute_sql("create index turn_topic on turn (topic)")
    db.execute_sql("alter table item rename to item_1")  # Its primary key changes.
    for table_class in (ItemTable, TopicTable):
        SchemaManager(table_class, db).create_all()
    db.execute_sql("insert into item select *, '', '', '' from item_1")
    db.execute_sql("drop table item_1")


def _group_turns(db: SqliteDatabase, topics: Topics) -> dict[tuple[str, str], Topic]:
    """The topic of each session on each branch, oldest first."""
    by_session: dict[tuple[str, str], Topic] = {}
    latest: dict[str, Topic] = {}
    columns = 'id, key, agent, session, number, branch, "commit", at, prompt'
    for row in named_rows(db.execute_sql(f"select {columns} from turn order by at, id")):
        turn = Turn(**row)
        key = (turn.session, turn.branch)
        if not turn.prompt or requests.is_small_talk(turn.prompt):
            continue
        topic = by_session.pop(key, None) or _topic_for(turn, latest.get(turn.branch), topics)
        by_session[key] = latest[turn.branch] = topic
        topics.change(
            topic.id,
            updated=turn.at,
            asked=turn.at,
            agent=turn.agent,
            session=turn.session,
            commit=turn.commit,
        )
        db.execute_sql("update turn set topic = ? where id = ?", (topic.id, turn.id))
    for (session, branch), topic in by_session.items():
        db.execute_sql(
            "update session set topic = ? where id = ? and branch = ?", (topic.id, session, branch)
        )
    db.execute_sql(
        "update session set progress = json_set(progress, '$.has_goal', json('true')) where topic != ''"
    )
    return by_session


def _topic_for(turn: Turn, latest: Topic | None, topics: Topics) -> Topic:
    if latest and (requests.continues(turn.prompt) or turn.prompt.startswith(requests.CONTINUE)):
        return latest
    return topics.start(Topic("", turn.branch, turn.at, turn.at), turn.key)


def _brought_up_to_date(own: list[Item]) -> list[Item]:
    """Format 1 closed the goal and title of older work, and held any failed command for a failure."""
    asked = [item for item in only(RequestItem, own) if item.reason in (None, Reason.OLD, Reason.RESOLVED)]
    changed = [replace(item, state=State.CLOSED, reason=Reason.OLD) for item in own if _is_no_check(item)]
    if asked and asked[0].reason == Reason.OLD:
        changed.append(replace(asked[0], state=State.OPEN, reason=None))
    return [*own, *changed, *_title(own, asked)]


def _is_no_check(item: Item) -> bool:
    failed = isinstance(item, FailureItem) and item.state is State.OPEN and item.outcome is not None
    return failed and shell.parse(item.text).main.role is not programs.Role.CHECK


def _title(own: list[Item], asked: list[RequestItem]) -> list[Item]:
    goals = [item for item in own if item.kind is Kind.GOAL]
    if any(goal.state is State.OPEN for goal in goals):
        return []
    if goals:
        return [replace(goals[-1], state=State.OPEN, reason=None)]
    for request in asked:
        if title := requests.title(request.text):
            return [
                make_item(
                    GoalItem, title, request.branch, Origin.EXTRACTED, request.source, topic=request.topic
                )
            ]
    return []


def _set_ending(topics: Topics, id: str, own: list[Item]) -> None:
    asked = only(RequestItem, own)
    if not asked:
        return
    last = asked[-1]
    closed = Closed.RESOLVED if last.reason == Reason.RESOLVED else ""
    updated = max(item.source.at for item in own if item.source.session)
    topics.change(
        id, updated=updated, ending=last.ending or Ending.ANSWERED, resets=last.resets, closed=closed
    )
