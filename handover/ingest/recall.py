"""What earlier sessions knew, for the prompt that it matters to. Hooks import this: standard library only."""

import time

from handover.host.folders import Worktree
from handover.note import brief, header
from handover.store import profile, topic_ranking
from handover.store.flags import Flags
from handover.text import clip, code, digest, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from sqlite3 import Connection

_MOST_POINTERS = 3
_MOST_LINES = 2
_LINE_LENGTH = 300
# So much of a line is enough to find it in a brief.
_RECOGNIZED = 60
_OPENING = "Records of earlier sessions that may bear on this prompt. They are no request."
_WHOSE = {"user": "the user's choice", "hand edit": "written in the note", "model": "a model's summary"}
_ITEM = """select kind, text, context, origin, session, branch, at from item
    where topic = ? and id = ? and state = 'open' order by at desc limit 1"""


def added_to(
    text: str,
    database: "Connection",
    worktree: Worktree,
    session: str,
    items: list[tuple[str, str]],
    topics: list[str],
) -> str:
    """Add the lines for what `store.recall` found, less what the session knows. Each is told once."""
    flags = Flags(database)
    known = profile.stored(flags, worktree)
    rows = database.execute("select agent, topic, offered from session where id = ?", (session,)).fetchall()
    if known is None or not rows:
        return text
    agent, *own = rows[0]
    given = database.execute("select source, text from brief where session = ?", (session,)).fetchall()
    told = "\n".join(words for _, words in given)
    found = (_line(database, worktree, known.words, session, item, told) for item in items)
    lines = list(dict.fromkeys(filter(None, found)))[:_MOST_LINES]
    if not any(source == "recall" for source, _ in given):
        lines += _pointers(database, worktree, known, [id for id in topics if id not in own])[:_MOST_POINTERS]
    if not lines:
        return text
    more = brief.wrap("\n".join(lines), _OPENING)
    whole = f"{text}\n\n{more}".lstrip()
    limit = known.clients[agent].limit
    if limit.size(whole) > limit.cap or not flags.claim(f"once recall {session}", digest(more), 10):
        return text
    database.execute(
        "insert into brief (at, agent, session, topic, branch, source, text) values (?, ?, ?, '', ?, 'recall', ?)",
        (time.time(), agent, session, worktree.branch(), more),
    )
    return whole


def _line(
    database: "Connection",
    worktree: Worktree,
    words: header.Words,
    session: str,
    item: tuple[str, str],
    told: str,
) -> str:
    rows = database.execute(_ITEM, item).fetchall()
    topic = topic_ranking.get(database, item[0])
    if not rows or (topic and topic.closed == "resolved"):
        return ""
    kind, text, question, origin, source, branch, at = rows[0]
    text = one_line(text)
    if origin == "user":
        text = f"{one_line(question)} {text}"
    if source == session or text[:_RECOGNIZED] in told:
        return ""
    facts = [words.day(at), _WHOSE[origin]]
    if branch not in ("", worktree.branch()):
        facts.append(f"on {code(branch)}")
    if topic:
        facts.append(f"`handover show {topic.id}`")
    what = "Decided" if kind == "decision" else "Tried, and did not work"
    return f"- {what}: {clip(text, _LINE_LENGTH)} ({', '.join(facts)})"


def _pointers(
    database: "Connection", worktree: Worktree, known: profile.Profile, ids: list[str]
) -> list[str]:
    counts_unattended = topic_ranking.counts_unattended(database, known.unattended)
    found = (topic_ranking.get(database, id) for id in ids)
    topics = [topic for topic in found if topic and (topic.attended or counts_unattended)]
    return [
        header.mentioned(known.words, topic_ranking.mention(database, topic), worktree.branch())
        for topic in topic_ranking.assess(database, worktree, topics)
    ]
