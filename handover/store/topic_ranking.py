"""The state that each topic is in now, and which one comes first: for "continue", a brief, the note or a command.

Hooks import this: standard library only.
"""

import os
import time

from handover.host import folders, git_command, presence, work_state
from handover.host.folders import Worktree
from handover.model.record import Record, named_rows
from handover.model.topic import AT_WORK, CUT, FINISHED, LAUNCH, OPEN, STOPPED, Topic
from handover.note.header import Mention

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from sqlite3 import Connection

_LOOKED_AT, _LISTED, _COUNTED, _MOST_FILES = 12, 5, 100, 500
# How long a topic waits for the first turn of whoever took it: while that one is alive, and if nobody can tell.
_TAKEN_SECONDS, _TAKEN_UNSEEN_SECONDS = 600, 120
# A client says that it is idle a moment before its transcript has the turn's end.
_LAG_SECONDS = 5
# A file is written a moment before or after the transcript says so.
_SLACK = 2
_NOT_DONE = "joined = '' and closed = ''"
# Few topics are, so beside this the branch gets a plus: SQLite then does not go through all topics of the branch.
_UNANSWERED = "ending in ('working', 'limit', 'error')"
_IS_WORK = """(session = '' or exists (select 1 from item
    where item.topic = topic.id and kind in ('file', 'todo', 'plan', 'done', 'pr')))"""
# Work that met the same limit, or that a fork of the cut session does, was begun beside the cut work, and not instead of it.
_BEGUN_AFTER = f"""select * from topic where branch = :branch and joined = '' and closed != 'history' and id != :id
    and (attended or :unattended) and began > :cut and not (was_cut and began < :lifted) and {_IS_WORK}
    and not exists (select 1 from session where session.id = topic.session and instr(progress, :parent))
    order by received limit {_LOOKED_AT}"""
_HAS_LEFTOVERS = """select exists (select 1 from item where topic = :id and kind = 'todo' and state = 'open')
    or exists (select 1 from item where topic = :id and kind = 'failure' and state = 'open' and at > coalesce(
        (select max(at) from item where topic = :id and kind = 'file' and state = 'open'), 0))"""


class RankedTopics(Record):
    # What the next agent gets, and a command that names no topic acts on.
    topic: Topic | None
    # What the note shows. That is the same, unless the latest work is still under way.
    shown: Topic | None
    # The cut work that has not given way to other work, the latest first.
    cut: list[Topic]
    at_work: list[Topic]
    # All that were looked at.
    assessed: list[Topic]


def choose(
    database: "Connection", worktree: Worktree, branch: str, unattended: bool, asker: str = ""
) -> RankedTopics:
    """Cut work comes first, and then the latest. `asker` is a session, to which its own turn is no obstacle."""
    listed = f"select * from topic where {_NOT_DONE} and (attended or ?)"
    values = (unattended, branch)
    found = _topics(database, f"{listed} and branch = ? order by received desc limit {_LOOKED_AT}", values)
    found += _topics(
        database, f"{listed} and {_UNANSWERED} and +branch = ? order by received desc limit 50", values
    )
    topics = assess(database, worktree, list({topic.id: topic for topic in found}.values()), asker)
    topics.sort(key=lambda topic: (topic.received, topic.updated), reverse=True)
    cut = [topic for topic in topics if topic.state == CUT and _still_leads(database, topic, unattended)]
    at_work = [topic for topic in topics if topic.state == AT_WORK]
    if cut:
        return RankedTopics(cut[0], cut[0], cut, at_work, topics)
    free = [topic for topic in topics if topic.state != AT_WORK]
    return RankedTopics(_latest(free), _latest(topics), [], at_work, topics)


def get(database: "Connection", id: str) -> Topic | None:
    """The topic with this id, or the one that it was joined to."""
    found = _topics(database, "select * from topic where id = ?", (id,))
    if not found:
        return None
    if found[0].joined:
        return get(database, found[0].joined)
    return found[0]


def counts_unattended(database: "Connection", setting: str) -> bool:
    """Whether a run that no person attended counts: by default only until a person has typed in the project."""
    typed = "select 1 from topic where attended and session != '' and closed != 'history' limit 1"
    return setting == "record" or (setting == "auto" and not database.execute(typed).fetchall())


def cut_anywhere(database: "Connection", worktree: Worktree, unattended: bool) -> list[Topic]:
    """The cut work that still leads on any branch, the latest first."""
    sql = f"select * from topic where {_NOT_DONE} and {_UNANSWERED} and (attended or ?) order by received desc limit 50"
    topics = assess(database, worktree, _topics(database, sql, (unattended,)))
    return [topic for topic in topics if topic.state == CUT and _still_leads(database, topic, unattended)]


def likely_wanted(database: "Connection", branch: str, latest: int) -> list[str]:
    """The ids of the topics that a start on a branch may be told of at length."""
    listed = "select id from topic where joined = '' and closed not in ('history', 'resolved')"
    conditions = (
        "branch = :branch and closed = ''",
        f"branch = :branch and closed = '' and {_UNANSWERED}",
        "1",
    )
    queries = (f"{listed} and {condition} order by received desc limit {latest}" for condition in conditions)
    return list({id for sql in queries for (id,) in database.execute(sql, {"branch": branch}).fetchall()})


def is_awaited(database: "Connection", agent: str) -> bool:
    """Whether a client is being started on some topic, and no hook has said in which session."""
    sql = f"select * from topic where {_NOT_DONE} and {_UNANSWERED} and taker = ? and handed_to = ?"
    return any(
        _with_presence(topic, "").state == AT_WORK for topic in _topics(database, sql, (LAUNCH, agent))
    )


def recent(
    database: "Connection", worktree: Worktree, branch: str, unattended: bool, shown: str, known: list[Topic]
) -> tuple[tuple[Mention, ...], int]:
    """The list: other work on all branches, with all that is cut or at work, and how much more this branch has."""
    listed = """from topic where joined = '' and closed not in ('history', 'resolved')
        and (attended or :all) and id != :shown"""
    values = {"all": unattended, "shown": shown, "branch": branch}

    def latest(condition: str, limit: int) -> list[Topic]:
        return _topics(
            database, f"select * {listed} and {condition} order by received desc limit {limit}", values
        )

    unanswered = f"closed = '' and {_UNANSWERED}"
    first = {
        topic.id: topic
        for topic in (*latest(f"{unanswered} and +branch = :branch", 10), *latest(unanswered, _LISTED))
    }
    others = first | {topic.id: topic for topic in (*latest("branch = :branch", 1), *latest("1", _LISTED))}
    chosen = list(others.values())[: max(_LISTED, len(first) + 1)]
    assessed = {topic.id: topic for topic in known}
    topics = assess(database, worktree, [assessed.get(topic.id, topic) for topic in chosen])
    topics.sort(key=lambda topic: topic.received, reverse=True)
    (count,) = database.execute(
        f"select count(*) from (select 1 {listed} and branch = :branch limit {_COUNTED})", values
    ).fetchone()
    more = 0
    if count < _COUNTED:
        more = count - sum(topic.branch == branch for topic in topics)
    return tuple(mention(database, topic) for topic in topics), more


def mention(database: "Connection", topic: Topic) -> Mention:
    sql = "select kind, text from item where topic = ? and kind in ('goal', 'pr') and state = 'open' order by at"
    latest = dict(database.execute(sql, (topic.id,)).fetchall())
    return Mention(topic, latest.get("goal", ""), latest.get("pr", ""))


def branch_pr(database: "Connection", worktree: Worktree, topic: Topic) -> tuple[str, str] | None:
    """The number and address of a feature branch's pull request, if it is another topic's and not merged."""
    if worktree.is_trunk(topic.branch):
        return None
    sql = """select topic.id, text, context from topic join item on item.topic = topic.id
        where topic.branch = ?1 and kind = 'pr' and state = 'open' and (topic.id = ?2 or closed in ('', 'done'))
        order by topic.id = ?2 desc, item.at desc limit 1"""
    rows = database.execute(sql, (topic.branch, topic.id)).fetchall()
    if not rows or rows[0][0] == topic.id:
        return None
    _, number, address = rows[0]
    return number, address


def assess(database: "Connection", worktree: Worktree, topics: list[Topic], asker: str = "") -> list[Topic]:
    """The same topics, each with the state that it is in now."""
    topics = [_with_presence(topic, asker) for topic in topics]
    answered = [topic for topic in topics if topic.state == OPEN and not topic.found]
    files = {topic.id: files_of(database, topic.id) for topic in answered}
    with_leftovers = {id for id in files if database.execute(_HAS_LEFTOVERS, {"id": id}).fetchone()[0]}
    uncommitted = {}
    if with_leftovers != set(files):
        uncommitted = _uncommitted(worktree, answered, files)
    found = {}
    for topic in answered:
        state = FINISHED
        if topic.id in with_leftovers or topic.id in uncommitted:
            state = OPEN
        is_work = database.execute(f"select {_IS_WORK} from topic where id = ?", (topic.id,)).fetchone()
        found[topic.id] = topic.replace(
            found=state,
            is_question=is_work == (0,),
            uncommitted=frozenset(uncommitted.get(topic.id, ())),
        )
    return [found.get(topic.id, topic) for topic in topics]


def files_of(database: "Connection", topic: str) -> list[str]:
    """The topic's files in the worktree, the latest first."""
    sql = "select text from item where topic = ? and kind = 'file' and state = 'open' order by at desc"
    names = [name for (name,) in database.execute(sql, (topic,))]
    return [name for name in names if not work_state.is_outside(name)]


def has_uncommitted(database: "Connection", worktree: Worktree, topic: Topic) -> bool:
    return bool(_uncommitted(worktree, [topic], {topic.id: files_of(database, topic.id)}))


def _topics(
    database: "Connection", sql: str, values: "tuple[object, ...] | Mapping[str, object]"
) -> list[Topic]:
    return [Topic(**row) for row in named_rows(database.execute(sql, values))]


def _latest(topics: list[Topic]) -> Topic | None:
    """A side question does not hide unfinished work."""
    work = [topic for topic in topics if not topic.is_question]
    if any(topic.is_unfinished for topic in work):
        return work[0]
    return topics[0] if topics else None


def _still_leads(database: "Connection", cut: Topic, unattended: bool) -> bool:
    """Whether cut work has not given way to other work that was begun after it."""
    lifted = max(cut.resets, cut.received + 3600)
    values = {
        "branch": cut.branch,
        "id": cut.id,
        "unattended": unattended,
        "cut": cut.received,
        "lifted": lifted,
        "parent": f'"parent": "{cut.session or cut.id}"',
    }
    later = _topics(database, _BEGUN_AFTER, values)
    return all(_with_presence(topic, "").state == CUT for topic in later)


def _with_presence(topic: Topic, asker: str) -> Topic:
    """A turn with no end may be cut, stopped or still under way. Only its client can tell."""
    if topic.state != CUT or topic.found:
        return topic
    if topic.taker and topic.taker != asker:
        waited, answer = time.time() - topic.handed_at, presence.ask(topic.probe)
        patience = _TAKEN_SECONDS
        if answer == presence.UNKNOWN:
            patience = _TAKEN_UNSEEN_SECONDS
        if answer == presence.BUSY or (answer != presence.GONE and 0 <= waited < patience):
            return topic.replace(found=AT_WORK)
    if topic.taker or topic.ending != "working" or topic.session == asker:
        return topic
    answer = presence.ask(topic.probe)
    if answer == presence.IDLE and time.time() - topic.received > _LAG_SECONDS:
        return topic.replace(found=STOPPED)  # An interruption before any output leaves no record.
    if answer == presence.UNKNOWN:
        return topic
    if answer == presence.GONE:
        return topic.replace(found=CUT)
    return topic.replace(found=AT_WORK)


def _uncommitted(worktree: Worktree, topics: list[Topic], files: dict[str, list[str]]) -> dict[str, set[str]]:
    """The files in which each topic has uncommitted changes of its own, for the topics that have any."""
    own: dict[str, set[str]] = {}
    for root in {topic.root for topic in topics if files[topic.id]}:
        at_root = worktree
        if root != worktree.root and os.path.isdir(root):
            at_root = folders.nearest(root)
        branch, head = at_root.branch(), at_root.loose_commit()
        here = [topic for topic in topics if (topic.root, topic.branch) == (root, branch) and at_root.git]
        here.sort(key=lambda topic: topic.received, reverse=True)
        names = list(dict.fromkeys(name for topic in here for name in files[topic.id]))
        changed = git_command.changed(at_root.root, names[:_MOST_FILES])
        touched_later: set[str] = set()
        for topic in here:
            for name in changed.intersection(files[topic.id]):
                # Once it was written again, the change may be that of later work, made after a commit.
                is_undisturbed = name not in touched_later and head in ("", topic.commit)
                if is_undisturbed or _written(at_root, name) <= topic.received + _SLACK:
                    own.setdefault(topic.id, set()).add(name)
            touched_later.update(files[topic.id])
    return own


def _written(worktree: Worktree, name: str) -> float:
    try:
        return os.lstat(os.path.join(worktree.root, name)).st_mtime
    except OSError:  # It was deleted, at any time.
        return float("inf")
