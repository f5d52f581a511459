"""The brief's one path, for every agent and every way of starting: stored bodies, and what only the moment knows.

Hooks import this: standard library only.
"""

import time

from handover.host import journal, quick_json, work_state
from handover.host.folders import Worktree
from handover.host.work_state import WorkState
from handover.model.record import Record
from handover.model.topic import FINISHED, LAUNCH, Topic
from handover.note import brief, header
from handover.note.brief import Body, Brief, Limit, Line
from handover.store import bodies, flags, memories, topic_ranking
from handover.store.flags import Flags
from handover.store.profile import ClientProfile, Profile
from handover.text import ago, clip, code, plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from sqlite3 import Connection

CLIPBOARD = Limit(10_000, len)
# Characters beside the rules and what people wrote.
_ROOM_FOR_LIST = 840
_ROOM_WHEN_FINISHED = 2200
_ROOM_WHEN_OPEN = 4300
_ROOM_WHEN_CUT = 6000
# Beside a finished topic the list has room of its own, for so many lines and for all that is cut.
_LISTED_BESIDE = 3
_ROOM_FOR_MEMORY = 2000
_MORE = "To find earlier work: `handover search WORDS`, then `handover show ID`."
_SOURCES = {
    "colleague": "a colleague's `handover push`, whose requests are that colleague's words",
    "git": "a tracked note that came through git, which someone else may have written",
    "file": "a note file found in the project",
}


class NotStoredError(Exception):
    """A body has to be made first, which a hook cannot do."""


class StartBrief(Record):
    """What the agent is given, and the line that tells the user so."""

    text: str = ""
    line: str = ""


class Briefing:
    """Puts briefs together for one worktree."""

    def __init__(
        self,
        database: "Connection",
        worktree: Worktree,
        profile: Profile,
        render: "Callable[[str], Body] | None" = None,
    ) -> None:
        """`render` makes and stores a body that is missing."""
        self.database = database
        self.worktree = worktree
        self.profile = profile
        self._render = render
        self.flags = Flags(database)
        self.words = profile.words
        self.unattended = topic_ranking.counts_unattended(database, profile.unattended)
        self._remembered: list[Line] = []

    def remember(self, client: ClientProfile | None) -> None:
        """Have the briefs carry the lines of the memory files that this client does not read."""
        if not (stored := memories.latest(self.database)):
            return
        from handover.ingest import memory_files

        lines = _lines(self.around(self.worktree.branch()))
        rules = [line.forms[0].lower() for line in lines if line.slot == "rules"]
        room = _ROOM_FOR_MEMORY
        for memory in memory_files.owed(stored, self.worktree.root, client):
            entry = memory_files.entry(memory, self.profile.titles.get(memory.agent, memory.agent))
            words = memory_files.wording(memory).lower().rstrip(".")
            if len(entry) <= room and not any(words in rule for rule in rules):
                room -= len(entry)
                self._remembered.append(Line(brief.MEMORY, (entry,), (), 2.5))

    def body(self, key: str) -> Body:
        if found := bodies.get(self.database, key):
            return found
        if self._render is None:
            raise NotStoredError(key)
        return self._render(key)

    def around(self, branch: str) -> list[Body]:
        """The bodies that hold beside any topic: the personal rules, the project's and the branch's."""
        personal = self.profile.personal
        if self._remembered:
            size = len(brief.HEADINGS[brief.MEMORY])
            size += sum(len(line.forms[0]) + 2 for line in self._remembered)
            lines = [*personal.lines, *self._remembered]
            personal = personal.replace(lines=lines, written=personal.written + size)
        return [personal, self.body(bodies.PROJECT), self.body(bodies.of_branch(branch))]

    def at_start(self, agent: str, session: str, source: str, gaps: list[str]) -> StartBrief:
        """For a session that is enrolled. `gaps` say what could not be read in time."""
        branch = self.worktree.branch()
        around = self.around(branch)
        own = self._own_topic(agent, session, source)
        choice = topic_ranking.choose(self.database, self.worktree, branch, self.unattended, session)
        topic, facts = own, gaps
        if not own:
            facts = [*_about_other_work(choice), *gaps]
            # An awaited client was started on a topic and lost its ticket. Its first prompt names that topic.
            if not topic_ranking.is_awaited(self.database, agent):
                topic = choice.topic
        client = self.profile.clients[agent]
        self.remember(client)

        if topic and (own or topic.state != FINISHED or not self.worktree.is_trunk(branch)):
            has_more = client.briefed_at_start and source != "compact"
            made = self.in_full(topic, client.limit, facts, has_more, choice.assessed)
            title = clip(self.body(topic.id).title or topic.branch, 70)
            offered, line = topic.id, f'"{title}" ({topic.state}, {ago(topic.updated)})'
        else:
            made = self.in_short(topic, client.limit, facts, choice.assessed)
            offered, line = "", "no work yet"
            if "\n## Other work" in made.text:
                line = "a list of recent work"

        binding = {id: words for body in around for id, words in body.binding.items()}
        self._record_start(agent, session, source, offered, made, binding)
        # A turn that is under way may end with no hook, so its news must still be looked for.
        if source != "compact" and not any(other.ending == "working" for other in choice.assessed):
            self.flags.set_up_to_date(session, branch)
        rules = sum(entry.slot in brief.RULES for entry in _lines(around))
        return StartBrief(made.text, f"{line}, {plural(rules, 'rule')}.")

    def _own_topic(self, agent: str, session: str, source: str) -> Topic | None:
        """The topic of a session that was compacted, or that was just started on one."""
        if source not in ("startup", "compact"):
            return None
        handed = None
        if source == "startup":
            handed = topic_ranking.get(self.database, flags.redeem_launch(self.flags, agent, session))
        if handed:
            self.database.execute("update session set next_topic = ? where id = ?", (handed.id, session))
            self.database.execute(
                "update topic set taker = ? where id = ? and taker = ?", (session, handed.id, LAUNCH)
            )
            journal.amend_session(self.worktree.state, session, topic=handed.id)
        query = "select next_topic, topic from session where id = ?"
        rows = self.database.execute(query, (session,)).fetchall()
        if not rows:
            return None
        next_topic, last_topic = rows[0]
        topic = topic_ranking.get(self.database, next_topic or last_topic)
        if topic is None:
            return None
        return topic_ranking.assess(self.database, self.worktree, [topic], session)[0]

    def _record_start(
        self, agent: str, session: str, source: str, topic: str, made: Brief, binding: dict[str, str]
    ) -> None:
        """Note what the session was told. A compacted one is still owed the news."""
        self.database.execute("savepoint told")
        self.database.execute(
            "update session set active = ?1, offered = ?2, briefed = case when ?3 then briefed else ?1 end where id = ?4",
            (time.time(), topic, source == "compact", session),
        )
        self.flags.put(f"told {session}", quick_json.dump(binding))
        if made.rest:
            self.flags.put(f"rest {session}", made.rest)
        self.note_given(agent, session, topic, source, made.text)
        self.database.execute("release told")

    def note_given(self, agent: str, session: str, topic: str, source: str, text: str) -> None:
        """A hook that is installed twice gives its text once."""
        text = brief.without_memory(text)
        last = "select session, source, text from brief order by id desc limit 1"
        if text and self.database.execute(last).fetchall() != [(session, source, text)]:
            self.database.execute(
                "insert into brief (at, agent, session, topic, branch, source, text) values (?, ?, ?, ?, ?, ?, ?)",
                (time.time(), agent, session, topic, self.worktree.branch(), source, text),
            )

    def in_full(
        self, topic: Topic, limit: Limit, facts: list[str], has_more: bool, known: list[Topic]
    ) -> Brief:
        mentions, more = topic_ranking.recent(
            self.database, self.worktree, topic.branch, self.unattended, topic.id, known
        )
        listed = header.others(self.words, mentions, topic.branch, more)
        return self._of_topic(topic, self.around(topic.branch), listed, limit, [*facts, _MORE], has_more)

    def after_start(self, topic: Topic, session: str, limit: Limit, facts: list[str]) -> Brief:
        """The topic for a prompt. What the session's start gave, the rules and the list, is not said again."""
        told = "select 1 from brief where session = ? and branch = ? and source not in ('prompt', 'news', 'subagent')"
        if not self.database.execute(told, (session, topic.branch)).fetchall():
            return self.in_full(topic, limit, facts, has_more=False, known=[])
        return self._of_topic(topic, [], [], limit, facts, has_more=False)

    def _of_topic(
        self,
        topic: Topic,
        around: list[Body],
        listed: list[Line],
        limit: Limit,
        facts: list[str],
        has_more: bool,
    ) -> Brief:
        body = self.body(topic.id)
        after = work_state.unchecked(body.edits)
        if topic.branch == self.worktree.branch():
            ended = topic.files_written
            uncommitted = topic.uncommitted if topic.root == self.worktree.root else frozenset()
            after = work_state.look(
                self.worktree, body.edits, topic.commit, body.commits, topic.started, ended, uncommitted
            )
        pr = header.branch_pr(self.words, topic_ranking.branch_pr(self.database, self.worktree, topic))
        return of_topic(self.words, topic, body, around, after, [*pr, *listed], limit, facts, has_more)

    def in_short(
        self, latest: Topic | None, limit: Limit, facts: list[str], known: list[Topic], branch: str = ""
    ) -> Brief:
        """The rules and the list. `latest` is the work that "continue" would bring."""
        branch = branch or self.worktree.branch()
        around = self.around(branch)
        mentions, more = topic_ranking.recent(
            self.database, self.worktree, branch, self.unattended, "", known
        )
        listed = header.others(self.words, mentions, branch, more)
        for index, mention in enumerate(mentions):
            if mention.topic.id == (latest or mentions[0].topic).id and not mention.topic.has_unanswered_turn:
                listed[index] = self._with_outcome(listed[index], self.body(mention.topic.id))
        head = [f"Branch {code(branch)}.", *_source(around), *facts]
        if mentions:
            head.append(_MORE)
        room = _ROOM_WHEN_OPEN if around[-1].origins else _ROOM_FOR_LIST
        room += sum(body.written for body in around)
        lines = [*_lines(around), *listed]
        return brief.compose([" ".join(head)], lines, room, limit, "handover show", has_more=False)

    def _with_outcome(self, line: Line, body: Body) -> Line:
        details = []
        if body.outcome:
            details.append(f"- {body.outcome}")
        if names := [edit.name for edit in body.edits if not work_state.is_outside(edit.name)]:
            details.append(header.file_list(self.words, work_state.CHANGED, names, 4))
        return line.replace(forms=(line.forms[0], "\n  ".join([line.forms[0], *details])), rank=3, delay=0.5)


def of_topic(
    words: header.Words,
    topic: Topic,
    body: Body,
    around: list[Body],
    after: WorkState,
    listed: list[Line],
    limit: Limit,
    facts: list[str],
    has_more: bool = False,
) -> Brief:
    # A commit's subject is not redacted here, so only its hash is given.
    after = after.replace(commits=tuple(commit.partition(" ")[0] for commit in after.commits))
    live = [line for _, line in header.files(words, after)]
    if body.has_turn or topic.is_told_by_note:
        live.insert(0, Line("state", (header.state(words, topic, body.error, after),), (), 0))
    elif after.commits:
        facts = [f"Commits since: {len(after.commits)}, so it may be out of date.", *facts]
    if after.lost_commits:
        lost = ", ".join(map(code, sorted(after.lost_commits)))
        live.append(Line("done", (f"- Not on this branch now: {lost}",), (), 5))
    updated = max(topic.updated, body.updated)
    about = f"Branch {code(topic.branch)}"
    if topic.id:
        about += f", topic {topic.id}"
    if updated:
        about += f", last updated {ago(updated)}"
    head = [f"# {body.title or topic.branch}", " ".join([f"{about}.", *_source([*around, body]), *facts])]
    room = _ROOM_WHEN_CUT if topic.has_unanswered_turn else _ROOM_WHEN_OPEN
    if topic.state == FINISHED and body.has_turn:
        kept = (line for index, line in enumerate(listed) if index < _LISTED_BESIDE or line.rank <= 3)
        listed = [line.replace(rank=min(line.rank, 5)) for line in kept]
        room = _ROOM_WHEN_FINISHED + sum(len(line.forms[0]) for line in listed)
    room += sum(each.written for each in (*around, body))
    show = f"handover show {topic.id}".strip()
    return brief.compose(head, [*live, *_lines([*around, body]), *listed], room, limit, show, has_more)


def _lines(given: list[Body]) -> list[Line]:
    return [line for body in given for line in body.lines]


def _source(given: list[Body]) -> list[str]:
    """Where the lines came from, unless that is this machine's own record."""
    origins = {origin for body in given for origin in body.origins}
    file = next((words for origin, words in _SOURCES.items() if origin in origins), "")
    if not file:
        return []
    if "ledger" in origins:
        return [f"Source: the sessions recorded on this machine, and {file}."]
    return [f"Source: {file}."]


def _about_other_work(choice: topic_ranking.RankedTopics) -> list[str]:
    """What the agent must know of the work on this branch that it is not given."""
    facts = []
    if len(choice.cut) > 1:
        facts.append(
            f"{len(choice.cut)} pieces of work were cut off on this branch, and the others are listed below. "
            "If the user's words do not settle which one is meant, ask."
        )
    if choice.at_work:
        ids = ", ".join(topic.id for topic in choice.at_work)
        facts.append(f"Other sessions are at work here now (topic {ids}): leave that work to them.")
    return facts
