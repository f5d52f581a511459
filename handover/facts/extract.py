"""One session's events become changes to the ledger. The live note and `make` both use this."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from handover import events
from handover.events import Ending, Event
from handover.facts import aging, commands, prose, requests, rules, shell, size
from handover.facts.progress import Progress
from handover.items import EVERYWHERE, Item, Kind, Ledger, Origin, Reason, Source, item_id, make_item
from handover.privacy import Cleaner
from handover.text import one_line

UNFINISHED = (Ending.WORKING, Ending.INTERRUPTED, Ending.LIMIT, Ending.ERROR)
_SCRATCH = re.compile(
    r"(?:/private)?/(?:tmp|var/tmp|var/folders|dev)/|.*/\.claude/plans/|(?:.*/)?(?:\.git|node_modules|__pycache__)(?:/|$)"
)
_HOME = re.compile(r"^(?:/home/[^/]+|/Users/[^/]+|/root|[A-Za-z]:/Users/[^/]+)(?=/)")
_PROMPT_LIMIT = 60_000
_REPLY_LIMIT = 4000
# Items are ordered by time, and a transcript's clock can stand still or run backwards.
_TICK = 1e-4


class Extractor:
    def __init__(self, ledger: Ledger, progress: Progress, agent: str, session: str, clean: Cleaner) -> None:
        self.ledger = ledger
        self.progress = progress
        self.agent = agent
        self.session = session
        self.clean = clean
        self.branch = ""
        # Paths are stored relative to this folder.
        self.root = ""
        # The same folder as the transcript spells it: through a link, or from before a move.
        self.alias = ""
        # An agent's edit of a note is no part of the work, but tells whose edit it was.
        self.is_note: Callable[[str], bool] = lambda name: name == "HANDOVER.md"
        self.note_edits: set[str] = set()
        self._reply: events.Reply | None = None
        self._edited = False

    def source(self) -> Source:
        self.progress.at += _TICK
        return Source(self.agent, self.session, self.progress.turn, self.progress.at)

    def apply(self, event: Event) -> None:
        progress = self.progress
        progress.at = max(progress.at, event.at)
        progress.started = progress.started or event.at
        match event:
            case events.Usage():
                progress.tokens, progress.window = event.tokens, event.window or progress.window
            case events.Working() | events.Reply() | events.Ended() if progress.noting:
                progress.ending = Ending.ANSWERED
            case events.Working():
                progress.idle, progress.ending = False, Ending.WORKING
                progress.size = max(progress.size, size.by_breadth(event.found))
            case events.Reply():
                # Most replies are soon followed by another, so only the last is worked on.
                self._reply = replace(event, at=self.source().at)
                progress.ending = Ending.ANSWERED if event.final else Ending.WORKING
            case events.Command():
                self._command(event)
            case events.FileChange():
                self.file(event.path, event.deleted)
            case events.Request():
                self._request(event)
            case events.Answer():
                self._answer(event)
            case events.Declined():
                what = self.clean(self.relative(event.what) if " " not in event.what else event.what, 300)
                if shell.parse(what).main.role > shell.Role.LOOKUP:
                    self._add(Kind.ATTEMPT, what, status="declined")
            case events.Todos():
                self._todos(event)
            case events.Ended():
                self._ended(event)
            case events.Rewind():
                self._rewind(event.turns)
            case events.Label():
                self._label(event)
            case events.Compaction():
                progress.tokens = 0

    def flush(self) -> None:
        """Bring the ledger up to date with the turn in hand. Call it when the events run out."""
        reply, self._reply = self._reply, None
        edited, self._edited = self._edited, False
        if self.progress.idle:
            return
        ending = self.progress.ending
        outcome = {}
        if reply is not None:
            text = prose.plain(self.clean(reply.text, _REPLY_LIMIT))
            self.progress.reply = text[-2000:]
            if "/pull/" in text and (opened := commands.OPENED.search(text, 0, 400)):
                self._label(events.Label(reply.at, "pr", opened[0]))
            for earlier in self._own(Kind.REPLY):
                self.ledger.close(earlier, Reason.REPLACED)
            source = Source(self.agent, self.session, self.progress.turn, reply.at)
            if text:
                self.ledger.add(make_item(Kind.REPLY, text, self.branch, Origin.EXTRACTED, source))
            outcome = {"outcome": prose.lead(text, 600) if reply.final else ""}
        for request in self._current():
            change: dict[str, Any] = {"status": ending, "runs": request.runs | edited, **outcome}
            if ending in (Ending.WORKING, Ending.ANSWERED):
                change["resets"] = 0.0
            if (updated := replace(request, **change)) != request:
                self.ledger.put(updated)

    def move(self, branch: str, carry: bool, turn_too: bool = False) -> None:
        """Go on under another branch label, with all this session's open work or with the turn in hand."""
        self.flush()
        for item in self.ledger.all():
            own = item.branch == self.branch and item.source.session == self.session
            if own and (carry or (turn_too and item.source.turn == self.progress.turn)):
                self.ledger.move(item, branch)
        self.branch = branch

    def skip_turn(self) -> None:
        """Count a turn that is not to be read, so that later turns keep their numbers."""
        self.flush()
        self._next_turn()
        self.progress.idle, self.progress.ending, self.progress.reply = True, Ending.ANSWERED, ""

    def _next_turn(self) -> None:
        self.progress.turn += 1
        self.progress.live_turns = [*self.progress.live_turns[-199:], self.progress.turn]

    def relative(self, path: str, cwd: str = "") -> str:
        root = self.root.replace("\\", "/")
        path = path.replace("\\", "/")
        if not re.match(r"[/~]|[A-Za-z]:/", path):
            path = posixpath.join(cwd.replace("\\", "/") or root, path)
        path = posixpath.normpath(path)
        for folder in filter(None, (root, self.alias.replace("\\", "/"))):
            if path.startswith(prefix := folder.rstrip("/") + "/"):
                return path[len(prefix) :]
        beside = posixpath.dirname(root) + "/"
        if len(beside) > 5 and path.startswith(beside) and _HOME.sub("", beside) != "/":
            return "../" + path[len(beside) :]
        return _HOME.sub("~", path)

    def file(self, path: str, deleted: bool = False, cwd: str = "") -> None:
        name = self.relative(path, cwd)
        if self.is_note(name):
            self.note_edits.add(name)
        elif not _SCRATCH.match(name) or (not cwd and name.startswith("/")):
            name = self.clean(name, 400)
            self._add(Kind.FILE, name, status="deleted" if deleted else "")
            self._edited = True
            if declined := self.ledger.get(Kind.ATTEMPT, self.branch, item_id(Kind.ATTEMPT, name)):
                self.ledger.close(declined, Reason.DONE)

    def unless_known(self, name: str) -> None:
        """Add a file that git shows as changed in this turn, unless the turn has named it already."""
        known = self.ledger.get(Kind.FILE, self.branch, item_id(Kind.FILE, name))
        if not _SCRATCH.match(name) and (known is None or known.source.at < self.progress.turn_started):
            # Dated at the turn's start, or the very command that wrote it would look older than the edit.
            source = Source(self.agent, self.session, self.progress.turn, self.progress.turn_started)
            self.ledger.add(
                make_item(Kind.FILE, self.clean(name, 400), self.branch, Origin.EXTRACTED, source)
            )
            self._edited = True

    def _add(self, kind: Kind, text: str, origin: Origin = Origin.EXTRACTED, **more: Any) -> None:
        if text:
            self.ledger.add(make_item(kind, text, self.branch, origin, self.source(), **more))

    def _own(self, kind: Kind) -> list[Item]:
        return [item for item in self.ledger.of(kind, self.branch) if item.source.session == self.session]

    def _current(self) -> list[Item]:
        return [request for request in self._own(Kind.REQUEST) if request.current]

    def _command(self, command: events.Command) -> None:
        script = shell.parse(command.line)
        if not command.exit:
            for path, deleted in script.changes:
                self.file(path, deleted, command.cwd or self.root or ".")
        if script.main.family in ("rg", "grep", "find", "fd") and command.output:
            found = {line.partition(":")[0] for line in command.output[:20_000].split("\n") if "/" in line}
            self.progress.size = max(self.progress.size, size.by_breadth(len(found)))
        if len(self.root) > 1 and self.root + "/" in command.line:
            command = replace(command, line=command.line.replace(f" {self.root}/", " "))
            script = shell.parse(command.line)
        commands.record(command, script, self.ledger, self.branch, self.clean, self.source)

    def _request(self, event: events.Request) -> None:
        self.flush()
        progress = self.progress
        prompt = requests.without_our_note(self.clean(event.text, _PROMPT_LIMIT))
        if event.key:
            self._next_turn()
            progress.turn_started = event.at
            progress.ending = Ending.WORKING
            progress.idle = progress.noting = prompt.startswith(requests.HANDOFF)
        if progress.noting:
            return
        answers = bool(progress.reply) and rules.is_short_answer(prompt)
        asked = progress.reply.rstrip().endswith(("?", "？"))
        if (
            not prompt
            or prompt.startswith("@handover ")
            or (rules.is_small_talk(prompt) and not (answers and asked))
        ):
            progress.idle = bool(event.key)
            return
        # After a question, "go on" is an answer, and is shown with that question.
        is_answer = asked and all(request.status == Ending.ANSWERED for request in self._current())
        if requests.continues(prompt) and not is_answer and self._take_up():
            return
        adds = prompt.startswith(requests.CONTINUE) and self._take_up()
        prompt = prompt.removeprefix(requests.CONTINUE).strip() or prompt
        if event.key and not adds:
            self._supersede(cancelled=rules.cancels_request(prompt))
            aging.trim(self.ledger, self.branch, self.source())
        self._instructions(prompt, event.doubtful)
        text = requests.gist(prompt)
        question = prose.question_before(prompt, progress.reply) if answers else ""
        request = make_item(Kind.REQUEST, text, self.branch, Origin.USER, self.source(), context=question)
        identity = item_id(Kind.REQUEST, f"{text} {question}")
        self.ledger.add(replace(request, id=identity, status=progress.ending, current=True))
        progress.size = max(size.by_words(prompt), 0 if event.key and not answers else progress.size)
        if not progress.has_goal and not answers and not requests.continues(prompt):
            self._goal(requests.title(text))

    def _take_up(self) -> bool:
        """On "continue", go on with this session's latest request, or else with the branch's."""
        if self._current():
            return True
        latest = [request for request in self.ledger.of(Kind.REQUEST, self.branch) if request.current]
        waiting = [request for request in latest if request.status in UNFINISHED] or latest
        if not waiting:
            return False
        session = max(waiting, key=lambda request: request.source.at).source.session
        for request in sorted(waiting, key=lambda request: request.source.at):
            if request.source.session == session:
                self.ledger.put(replace(request, source=self.source(), outcome=""))
        self.progress.has_goal = True
        return True

    def _supersede(self, cancelled: bool) -> None:
        turns = {request.source.turn for request in self._current()}
        for request in self._current():
            self.ledger.put(replace(request, current=False))
        if cancelled:
            for kind in (Kind.REQUEST, Kind.CONSTRAINT, Kind.TODO, Kind.GOAL):
                for item in self._own(kind):
                    if item.source.turn in turns and not item.pinned:
                        self.ledger.close(item, Reason.WITHDRAWN)
                        self.progress.has_goal &= kind is not Kind.GOAL

    def _instructions(self, prompt: str, doubtful: bool) -> None:
        for kind in () if doubtful else (Kind.RULE, Kind.CONSTRAINT):
            for item in self.ledger.of(kind, self.branch):
                if rules.withdraws(prompt, item.text):
                    self.ledger.close(item, Reason.WITHDRAWN)
        for found in rules.find_instructions(prompt):
            rule = self.ledger.get(Kind.RULE, EVERYWHERE, item_id(Kind.RULE, found.text))
            if rule is None or rule.origin not in (Origin.USER, Origin.HAND):
                self._add(
                    Kind.RULE if found.lasting and not doubtful else Kind.CONSTRAINT, found.text, Origin.USER
                )

    def _answer(self, event: events.Answer) -> None:
        text, question = self.clean(event.text, 1000), self.clean(one_line(event.question), 300)
        decision = make_item(Kind.DECISION, text, self.branch, Origin.USER, self.source(), context=question)
        if text:
            self.ledger.add(replace(decision, id=item_id(Kind.DECISION, question)))
            self._instructions(text, doubtful=False)

    def _goal(self, title: str) -> None:
        if title and not any(goal.markdown for goal in self.ledger.of(Kind.GOAL, self.branch)):
            self.progress.has_goal = True
            self.ledger.replace_all(make_item(Kind.GOAL, title, self.branch, Origin.EXTRACTED, self.source()))

    def _label(self, event: events.Label) -> None:
        value = self.clean(one_line(event.value), 200)
        if event.name == "pr" and (url := commands.PULL_REQUEST.search(value)):
            if not self.ledger.get(Kind.PR, self.branch, item_id(Kind.PR, url[1])):
                pr = make_item(Kind.PR, url[1], self.branch, Origin.EXTRACTED, self.source(), context=url[0])
                self.ledger.replace_all(pr)
        elif event.name == "title" and self._current():
            if all(
                goal.origin is Origin.EXTRACTED and goal.text != value
                for goal in self.ledger.of(Kind.GOAL, self.branch)
            ):
                self._goal(value)

    def _todos(self, event: events.Todos) -> None:
        """Act only on what changed, so that a box ticked by hand stays ticked."""
        listed = {self.clean(one_line(text), 400): done for text, done in event.entries[:200]}
        before = dict(self.progress.todos)
        for text in {**before, **listed}:
            done = listed.get(text)
            known = self.ledger.get(Kind.TODO, self.branch, item_id(Kind.TODO, text))
            if done == before.get(text):
                continue
            if done is False:
                self._add(Kind.TODO, text)
            elif known and done:
                self.ledger.finish(known, Reason.DONE, self.source())
            elif known and not known.pinned:
                self.ledger.close(known, Reason.REPLACED)
        self.progress.todos = list(listed.items())

    def _ended(self, event: events.Ended) -> None:
        self.progress.ending = event.how
        self.flush()
        for request in self._current() if event.message and not self.progress.idle else ():
            self.ledger.put(
                replace(request, outcome=self.clean(one_line(event.message), 200), resets=event.resets)
            )

    def _rewind(self, count: int) -> None:
        """Drop what the abandoned turns said. Their files stay: a rewind need not restore them."""
        self.flush()
        progress = self.progress
        kept = max(len(progress.live_turns) - count, 0)
        progress.live_turns, abandoned = progress.live_turns[:kept], progress.live_turns[kept:]
        for item in self.ledger.all():
            said_there = item.source.session == self.session and item.source.turn in abandoned
            if said_there and item.kind is not Kind.FILE and not item.pinned:
                self.ledger.close(item, Reason.REWOUND)
                progress.has_goal &= item.kind is not Kind.GOAL
        progress.todos = [(text, done) for text, done in progress.todos if done or self._lists(text)]

    def _lists(self, todo: str) -> bool:
        return self.ledger.get(Kind.TODO, self.branch, item_id(Kind.TODO, todo)) is not None
