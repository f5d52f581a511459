"""One session's redacted events become changes to its topic's ledger. The live note and `make` both use this."""

from collections.abc import Callable
from typing import Any

from handover.extract import paths, plans, requests, topics
from handover.extract.commands import OPENED, CommandExtractor
from handover.extract.context import SessionContext
from handover.extract.dialogue import DialogueExtractor
from handover.extract.rule_changes import RuleExtractor
from handover.model import events
from handover.model.events import Ending, Event
from handover.model.items import (
    AttemptItem,
    ConstraintItem,
    DoneItem,
    FileItem,
    Kind,
    Origin,
    Provenance,
    Reason,
    RequestItem,
    TitleSource,
    make_item,
)
from handover.text import one_line

_MOST_FILES, _MOST_CONSTRAINTS, _REWINDABLE = 300, 60, 200
# A rewind need not restore files, and undoes no commit.
_OUTLASTS_REWIND = (Kind.FILE, Kind.PR, Kind.BACKGROUND)
_NO_MOVE = (events.Usage, events.Quota, events.Label, events.Background, events.Request)
_PLANNING = (events.Todos, events.Plan)


class Extractor:
    def __init__(self, context: SessionContext) -> None:
        self.context = context
        self.dialogue = DialogueExtractor(context)
        self.rules = RuleExtractor(context)
        self.commands = CommandExtractor(context)
        # An agent's edit of a note is no part of the work, but tells whose edit it was.
        self.is_note: Callable[[str], bool] = lambda name: name == "HANDOVER.md"
        self.note_edits: set[str] = set()
        # What the user may call the open topic.
        self.topic_ids: tuple[str, ...] = ()
        self._edited = False
        # Whether an event came since the last flush. If none did, another session may know better by now.
        self._moved = False

    def apply(self, event: Event) -> None:
        progress = self.context.progress
        if not isinstance(event, _NO_MOVE):
            self._moved = True
        progress.at = max(progress.at, event.at)
        progress.started = progress.started or event.at
        if handle := _ALWAYS.get(type(event)):
            handle(self, event)
        elif progress.has_goal and not progress.noting:
            if isinstance(event, _PLANNING):
                self.dialogue.release()
            _AT_WORK[type(event)](self, event)
        else:
            self._outside_work(event)

    def flush(self) -> None:
        """Bring the ledger up to date with the current turn. Call it when the events run out."""
        edited, self._edited = self._edited, False
        moved, self._moved = self._moved, False
        if self.context.progress.idle:
            self.dialogue = DialogueExtractor(self.context)
        elif moved or edited:
            self.dialogue.flush(edited)
            self.commands.flush()

    def skip_turn(self) -> None:
        """Count a turn that is not to be read, so that later turns keep their numbers."""
        self.flush()
        progress = self.context.progress
        self._next_turn()
        progress.idle, progress.ending, progress.reply = True, Ending.ANSWERED, ""

    def is_work(self, prompt: str) -> bool:
        """Tell a request from a poke, thanks, or a word to handover itself."""
        if not prompt or prompt.startswith(("@handover ", *requests.HANDOFF)):
            return False
        return not requests.is_small_talk(prompt) or (self._was_asked() and requests.is_short_answer(prompt))

    def add_changed_file(self, name: str) -> None:
        """Add a file that git shows as changed in this turn, unless the turn has named it already."""
        context, started = self.context, self.context.progress.turn_started
        known = context.get(FileItem, name)
        if not paths.is_scratch(name) and (known is None or known.source.at < started):
            self.dialogue.release()
            # Dated at the turn's start, or the very command that wrote it would look older than the edit.
            source = Provenance(context.agent, context.session, context.progress.turn, started)
            context.ledger.add(make_item(FileItem, name, context.branch, Origin.EXTRACTED, source))
            self._edited = True

    def _outside_work(self, event: Event) -> None:
        """Before any request, or while the agent only writes the note."""
        if isinstance(event, events.FileChange) and self.is_note(event.path):
            self.note_edits.add(event.path)
        elif isinstance(event, events.Reply | events.Ended):
            self.context.progress.ending = Ending.ANSWERED

    def _next_turn(self) -> None:
        progress = self.context.progress
        progress.turn += 1
        progress.live_turns = [*progress.live_turns[1 - _REWINDABLE :], progress.turn]

    def _was_asked(self) -> bool:
        return self.context.progress.reply.rstrip().endswith(("?", "？"))

    def _request(self, event: events.Request) -> None:
        self.flush()
        self._moved = (
            True  # Only now: it says nothing of the turn before, which another session may have finished.
        )
        prompt, progress = requests.without_our_note(event.text), self.context.progress
        is_work = self.is_work(prompt)
        if event.key:
            self._next_turn()
            progress.ending, progress.idle = Ending.WORKING, not is_work
            progress.mode, progress.left_mode = "", bool(progress.mode)
            progress.noting, progress.is_aside = prompt.startswith(requests.HANDOFF), event.aside
        if is_work and not progress.noting:
            progress.has_goal, progress.idle = True, False
            self._work_on(prompt, event)

    def _work_on(self, prompt: str, event: events.Request) -> None:
        progress = self.context.progress
        if event.key:
            progress.turn_started = event.at
        goes_on = requests.continues(prompt) or requests.topic_named(prompt) in self.topic_ids
        if goes_on and not self._is_answer() and self.dialogue.take_up():
            return
        adds = prompt.startswith(requests.CONTINUE) and self.dialogue.take_up()
        prompt = prompt.removeprefix(requests.CONTINUE).strip() or prompt
        if event.key and not adds:
            self._begin(prompt)
        self.rules.apply(prompt, event.doubtful)
        self.dialogue.ask(prompt)
        progress.size = max(topics.size_by_words(prompt), progress.size)

    def _is_answer(self) -> bool:
        """After a question, "go on" is an answer, and is shown with that question."""
        return self._was_asked() and all(
            request.ending is Ending.ANSWERED for request in self.dialogue.current()
        )

    def _begin(self, prompt: str) -> None:
        context = self.context
        context.progress.held = []
        if requests.cancels_request(prompt):
            self.dialogue.cancel()
        if not requests.is_short_answer(prompt):
            context.progress.size = 0
        cut = self.dialogue.cut_requests(context.progress.is_aside)
        if cut and not any(requests.says_again(prompt, request.in_full) for request in cut):
            self.dialogue.hold(prompt, cut)
        else:
            self.dialogue.supersede()
        context.keep_newest(context.of(FileItem), _MOST_FILES)
        context.keep_newest(context.of(ConstraintItem), _MOST_CONSTRAINTS)

    def _mode(self, event: events.Mode) -> None:
        self.context.progress.mode, self.context.progress.left_mode = event.name, not event.name

    def _usage(self, event: events.Usage) -> None:
        progress = self.context.progress
        progress.tokens, progress.window = event.tokens, event.window or progress.window
        progress.model = event.model

    def _compaction(self, event: events.Compaction) -> None:
        self.context.progress.tokens = 0

    def _label(self, event: events.Label) -> None:
        progress = self.context.progress
        if event.name == "parent":
            progress.parent = event.value
        elif event.name == "pr" and progress.has_goal:
            self.commands.pull_request(event.value)
        elif event.name in ("title", "name") and progress.has_goal:
            source = TitleSource.CLIENT
            if event.name == "name":
                source = TitleSource.NAME
            self.context.offer_title(one_line(event.value), source)

    def _working(self, event: events.Working) -> None:
        progress = self.context.progress
        progress.idle, progress.ending = False, Ending.WORKING
        if event.found:
            progress.size = max(progress.size, topics.size_by_breadth(event.found))
        self.dialogue.goes_on()

    def _reply(self, event: events.Reply) -> None:
        self.dialogue.say(event)
        if not event.final:
            self.context.progress.ending = Ending.WORKING
            return
        self.context.progress.ending = Ending.ANSWERED
        if "https://" in event.text and (opened := OPENED.search(event.text, 0, 400)):
            self.commands.pull_request(opened[0])

    def _ended(self, event: events.Ended) -> None:
        progress = self.context.progress
        if progress.held and progress.is_aside and event.how in (Ending.LIMIT, Ending.ERROR):
            self._abandon([progress.turn])
            return
        progress.ending = event.how
        if event.how is not Ending.ANSWERED:
            self.dialogue.goes_on()
        self.flush()
        if event.message and not progress.idle:
            self.dialogue.cut(event)

    def _answer(self, event: events.Answer) -> None:
        if event.text:
            self.dialogue.answer(event)
            self.rules.apply(event.text)

    def _file(self, event: events.FileChange) -> None:
        context = self.context
        if self.is_note(event.path):
            self.note_edits.add(event.path)
            return
        self.dialogue.release()
        context.add(FileItem, event.path, deleted=event.deleted)
        self._edited = True
        if declined := context.get(AttemptItem, event.path):
            context.ledger.close(declined, Reason.DONE)

    def _retract(self, event: events.Retracted) -> None:
        prompt = requests.without_our_note(event.text)
        if request := self.dialogue.retract(prompt):
            others = [r.in_full for r in self.context.own(RequestItem) if r.source.is_turn_of(request.source)]
            self.rules.retract(prompt, request.source.turn, others)

    def _rewind(self, event: events.Rewind) -> None:
        progress = self.context.progress
        kept = max(len(progress.live_turns) - event.turns, 0)
        progress.live_turns, abandoned = progress.live_turns[:kept], progress.live_turns[kept:]
        if abandoned:
            self._abandon(abandoned)

    def _abandon(self, abandoned: list[int]) -> None:
        """Drop what these turns said."""
        self.flush()
        context, progress = self.context, self.context.progress
        self.rules.rewind(abandoned)
        for item in context.ledger.all():
            said_there = item.source.session == context.session and item.source.turn in abandoned
            is_commit = isinstance(item, DoneItem) and item.commit
            if said_there and not (item.pinned or item.kind in _OUTLASTS_REWIND or is_commit):
                context.ledger.close(item, Reason.REWOUND)
        progress.todos, progress.reply, progress.idle = [], "", False
        self.dialogue.go_back()


_Handlers = dict[type, Callable[[Extractor, Any], None]]
_ALWAYS: _Handlers = {
    events.Request: Extractor._request,
    events.Usage: Extractor._usage,
    events.Lookup: lambda extractor, event: None,
    events.Quota: lambda extractor, event: None,
    events.Label: Extractor._label,
    events.Mode: Extractor._mode,
    events.Compaction: Extractor._compaction,
    events.Rewind: Extractor._rewind,
    events.Retracted: Extractor._retract,
}
_AT_WORK: _Handlers = {
    events.Working: Extractor._working,
    events.Reply: Extractor._reply,
    events.Ended: Extractor._ended,
    events.Answer: Extractor._answer,
    events.FileChange: Extractor._file,
    events.Started: lambda extractor, event: extractor.commands.start(event),
    events.Command: lambda extractor, event: extractor.commands.end(event),
    events.Delivery: lambda extractor, event: extractor.commands.deliver(event),
    events.Background: lambda extractor, event: extractor.commands.in_background(event),
    events.Declined: lambda extractor, event: extractor.commands.decline(event),
    events.Reference: lambda extractor, event: extractor.dialogue.refer(event),
    events.Todos: lambda extractor, event: plans.list_todos(extractor.context, event),
    events.Plan: lambda extractor, event: plans.note_plan(extractor.context, event),
}
