"""Requests and replies: what was asked, what the agent said as it worked, and how the turn ended."""

import re

from msgspec import Struct
from msgspec.structs import replace

from handover.extract import pasted, prose, requests
from handover.extract.context import SessionContext
from handover.model import events
from handover.model.events import UNFINISHED, Ending, Fate, Referent
from handover.model.items import (
    MOST_REQUESTS,
    BackgroundItem,
    ConstraintItem,
    DecisionItem,
    GoalItem,
    Kind,
    Origin,
    PlanItem,
    Provenance,
    Reason,
    ReferenceItem,
    RemarkItem,
    ReplyItem,
    RequestItem,
    TitleSource,
    TodoItem,
    item_id,
    make_item,
    oldest_first,
)
from handover.text import clip_middle, one_line

_MOST_REMARKS, _MOST_REPLIES = 40, 3
_REMARK, _ANSWER = 2500, 900


class DialogueExtractor(Struct):
    context: SessionContext
    # What the agent has said since the ledger was last brought up to date. Most of it will never be shown.
    _said: list[tuple[Provenance, str]] = []
    # How many of the last of those are closing replies. A background task can bring several.
    _closing: int = 0

    def current(self) -> list[RequestItem]:
        """The requests that this session is working on."""
        context = self.context
        asked = (r for r in context.of(RequestItem) if r.current and r.id not in context.progress.held)
        return [r for r in asked if r.source.session == context.session or r.id in context.progress.taken]

    def take_up(self) -> bool:
        """On "continue", go on with the topic's latest request, if it has one."""
        waiting = [request.id for request in self.context.of(RequestItem) if request.current]
        self.context.progress.taken, self.context.progress.held = waiting, []
        return bool(waiting)

    def cut_requests(self, is_aside: bool) -> list[RequestItem]:
        """The topic's latest, if a limit or an error ended its turn, or the session that was forked is still in it."""
        latest = [request for request in self.context.of(RequestItem) if request.current]
        is_forked = any(request.source.session == self.context.progress.parent for request in latest)
        if is_aside or is_forked:
            return [request for request in latest if request.ending in UNFINISHED]
        return [request for request in latest if request.ending in (Ending.LIMIT, Ending.ERROR)]

    def hold(self, prompt: str, cut: list[RequestItem]) -> None:
        """A new turn begins beside cut requests. It replaces them only once it works, or answers no side question."""
        progress = self.context.progress
        cut_sessions = {request.source.session for request in cut}
        is_in_a_fork = progress.parent in cut_sessions and not progress.taken
        progress.may_be_aside = progress.is_aside or is_in_a_fork or "?" in prompt or "？" in prompt
        progress.held = [request.id for request in cut]
        progress.taken = []

    def release(self) -> None:
        """The current turn has replaced the cut one."""
        context = self.context
        if not context.progress.held:
            return
        context.progress.held = []
        for request in context.of(RequestItem):
            is_own = (request.source.session, request.source.turn) == (context.session, context.progress.turn)
            if request.current != is_own:
                context.ledger.put(replace(request, current=is_own))
        for remark in context.of(RemarkItem):
            if remark.source.at < context.progress.turn_started:
                context.ledger.drop(remark)

    def supersede(self) -> None:
        """A new turn begins: its request will be the topic's latest."""
        context = self.context
        asked = oldest_first(context.of(RequestItem))
        for index, request in enumerate(asked):
            if request.current:
                asked[index] = replace(request, current=False)
                context.ledger.put(asked[index])
        context.keep_newest(asked[1:], MOST_REQUESTS)
        context.keep_newest(context.of(ReferenceItem), MOST_REQUESTS)
        context.progress.taken, context.progress.held = [], []
        self._drop_remarks()
        for command in context.of(BackgroundItem):
            if command.fate is Fate.ENDED:
                context.ledger.drop(command)

    def go_back(self) -> None:
        """The current turn is gone, so the one before it is the latest again."""
        context, progress = self.context, self.context.progress
        self._said, asked = [], oldest_first(context.of(RequestItem))
        progress.ending = Ending.ANSWERED
        progress.held = [request.id for request in asked if request.current and request.id in progress.held]
        if progress.held:
            progress.may_be_aside = True
        elif asked:
            latest = [request for request in asked if request.current]
            if not latest:
                latest = [request for request in asked if request.source.is_turn_of(asked[-1].source)]
            for request in latest:
                context.ledger.put(replace(request, current=True))
            progress.taken = [request.id for request in latest]
            progress.ending = latest[-1].ending or Ending.ANSWERED
            progress.turn_started = latest[0].source.at

    def retract(self, prompt: str) -> RequestItem | None:
        """Drop the request that has these words, and return it."""
        words = pasted.unmarked(prompt)
        request = next((r for r in self.context.own(RequestItem) if r.in_full == words), None)
        if request:
            self.context.ledger.drop(request)
        return request

    def cancel(self) -> None:
        """The user called off the current request."""
        context = self.context
        turns = {request.source.turn for request in self.current()}
        for item_type in (RequestItem, ReferenceItem, ConstraintItem, TodoItem, GoalItem, PlanItem):
            for item in context.own(item_type):
                if item.source.turn in turns and not item.pinned:
                    context.ledger.close(item, Reason.WITHDRAWN)

    def ask(self, prompt: str) -> None:
        context, text = self.context, requests.gist(prompt)
        answers = bool(context.progress.reply) and requests.is_short_answer(prompt)
        question = ""
        if answers:
            question = prose.question_before(prompt, context.progress.reply)
        whole = pasted.unmarked(prompt)
        beyond_the_gist = whole if whole != text else ""
        request = context.item(
            RequestItem,
            text,
            Origin.USER,
            ending=context.progress.ending,
            question=question,
            whole=beyond_the_gist,
            current=True,
        )
        # Two requests may have one gist.
        context.ledger.add(replace(request, id=item_id(Kind.REQUEST, f"{whole} {question}")))
        if not (context.of(GoalItem) or answers or requests.continues(prompt)):
            context.offer_title(requests.title(text), TitleSource.REQUEST)

    def refer(self, event: events.Reference) -> None:
        """A reference belongs to the latest request that names it, or else to the latest."""
        context = self.context
        asked = [r for r in oldest_first(context.own(RequestItem)) if r.source.turn == context.progress.turn]
        naming = [request for request in asked if _names(request.in_full, event)]
        is_the_agents = event.kind is Referent.TEXT and not naming
        if not asked or is_the_agents or (event.kind is Referent.FILE and naming):
            return
        request, text = (naming or asked)[-1], event.name or event.path
        name = text
        if event.kind is Referent.SELECTION:
            name = event.path
        item = context.item(
            ReferenceItem,
            text,
            referent=event.kind,
            path=event.path,
            content=event.text.strip("\n"),
            index=event.index,
            request_id=request.id,
        )
        context.ledger.put(replace(item, id=item_id(Kind.REFERENCE, f"{request.id} {event.kind} {name}")))

    def answer(self, event: events.Answer) -> None:
        question = one_line(event.question)
        decision = self.context.item(DecisionItem, event.text, Origin.USER, question=question)
        self.context.ledger.add(replace(decision, id=item_id(Kind.DECISION, question)))

    def say(self, reply: events.Reply) -> None:
        self._said = [*self._said[-_MOST_REMARKS:], (self.context.source(), reply.text)]
        self._closing = self._closing + 1 if reply.final else 0

    def goes_on(self) -> None:
        """The agent used a tool, so what it said last was no closing reply."""
        self._closing = 0

    def cut(self, event: events.Ended) -> None:
        for request in self.current():
            self.context.ledger.put(replace(request, answer=one_line(event.message), resets=event.resets))

    def flush(self, edited: bool) -> None:
        """Bring the ledger up to date with the current turn."""
        progress, ending = self.context.progress, self.context.progress.ending
        if progress.held and ending in (Ending.ANSWERED, Ending.INTERRUPTED):
            if progress.may_be_aside:
                self._end_aside()
                return
            self.release()
        said, self._said = self._said, []
        answer = None
        if said and (self._closing or ending == Ending.ANSWERED):
            for reply in said[-max(self._closing, 1) :]:
                answer = self._reply(*reply)
        else:
            self._remarks(said)
        for request in self.current():
            self._update(request, answer, edited)

    def _end_aside(self) -> None:
        """A side question keeps its answer, and leaves the cut turn as it was."""
        said, self._said = self._said, []
        answer = ""
        if said:
            _, last = said[-1]
            answer = prose.lead(prose.plain(self.context.paths.shortened(last)), _ANSWER)
        for request in self.current():
            self.context.ledger.put(
                replace(request, current=False, ending=self.context.progress.ending, answer=answer)
            )

    def _update(self, request: RequestItem, answer: str | None, edited: bool) -> None:
        ending = self.context.progress.ending
        updated = replace(request, ending=ending, changed_files=request.changed_files or edited)
        if ending != request.ending and (request.ending in UNFINISHED or ending == Ending.INTERRUPTED):
            updated = replace(updated, answer="", resets=0.0)  # They told of the ending before.
        if answer is not None:
            updated = replace(updated, answer=answer)
        if updated != request:
            self.context.ledger.put(updated)

    def _reply(self, source: Provenance, raw: str) -> str:
        """Store a closing reply, and return its gist."""
        context, text = self.context, prose.plain(self.context.paths.shortened(raw))
        context.progress.reply = text[-2000:]
        is_receipt = prose.is_receipt(context, text)
        for earlier in context.of(ReplyItem):
            outlasts_a_receipt = is_receipt and not earlier.is_receipt
            if not (earlier.source.is_turn_of(source) or outlasts_a_receipt):
                context.ledger.close(earlier, Reason.REPLACED)
        if text:
            context.ledger.add(
                make_item(ReplyItem, text, context.branch, Origin.EXTRACTED, source, is_receipt=is_receipt)
            )
        context.keep_newest(context.of(ReplyItem), _MOST_REPLIES)
        self._drop_remarks()
        return prose.lead(text, _ANSWER)

    def _remarks(self, said: list[tuple[Provenance, str]]) -> None:
        context = self.context
        for source, raw in said:
            if text := clip_middle(prose.plain(context.paths.shortened(raw)), _REMARK):
                context.ledger.add(make_item(RemarkItem, text, context.branch, Origin.EXTRACTED, source))
        for old in oldest_first(context.of(RemarkItem))[:-_MOST_REMARKS]:
            context.ledger.drop(old)

    def _drop_remarks(self) -> None:
        for remark in self.context.of(RemarkItem):
            self.context.ledger.drop(remark)


def _names(request: str, event: events.Reference) -> bool:
    name = event.name or event.path
    return re.search(rf"(?<![\w/]){re.escape(name)}(?![\w-])", request) is not None
