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
    page: SessionContext
    # What the agent has said since the ledger was last brought up to date. Most of it will never be shown.
    _said: list[tuple[Provenance, str]] = []
    # How many of the last of those are closing replies. A background task can bring several.
    _closing: int = 0

    def current(self) -> list[RequestItem]:
        """The requests that this session is working on."""
        page = self.page
        asked = (r for r in page.of(RequestItem) if r.current and r.id not in page.progress.held)
        return [r for r in asked if r.source.session == page.session or r.id in page.progress.taken]

    def take_up(self) -> bool:
        """On "continue", go on with the topic's latest request, if it has one."""
        waiting = [request.id for request in self.page.of(RequestItem) if request.current]
        self.page.progress.taken, self.page.progress.held = waiting, []
        return bool(waiting)

    def cut_requests(self, is_aside: bool) -> list[RequestItem]:
        """The topic's latest, if a limit or an error ended its turn, or the session that was forked is still in it."""
        latest = [request for request in self.page.of(RequestItem) if request.current]
        is_forked = any(request.source.session == self.page.progress.parent for request in latest)
        endings = UNFINISHED if is_aside or is_forked else (Ending.LIMIT, Ending.ERROR)
        return [request for request in latest if request.ending in endings]

    def hold(self, prompt: str, cut: list[RequestItem]) -> None:
        """A new turn begins beside cut requests. It takes their place only once it works, or answers no side question."""
        page = self.page
        cut_sessions = {request.source.session for request in cut}
        is_in_a_fork = page.progress.parent in cut_sessions and not page.progress.taken
        page.progress.may_be_aside = page.progress.is_aside or is_in_a_fork or "?" in prompt or "？" in prompt
        page.progress.held, page.progress.taken = [request.id for request in cut], []

    def release(self) -> None:
        """The turn in hand has taken the place of the cut one."""
        page = self.page
        held, page.progress.held = page.progress.held, []
        for request in page.of(RequestItem) if held else ():
            is_own = (request.source.session, request.source.turn) == (page.session, page.progress.turn)
            if request.current != is_own:
                page.ledger.put(replace(request, current=is_own))
        for remark in page.of(RemarkItem) if held else ():
            if remark.source.at < page.progress.turn_started:
                page.ledger.drop(remark)

    def _end_aside(self) -> None:
        """A side question keeps its answer, and leaves the cut turn as it was."""
        said, self._said = self._said, []
        answer = prose.lead(prose.plain(self.page.paths.shortened(said[-1][1])), _ANSWER) if said else ""
        for request in self.current():
            self.page.ledger.put(
                replace(request, current=False, ending=self.page.progress.ending, answer=answer)
            )

    def supersede(self) -> None:
        """A new turn begins: its request will be the topic's latest."""
        page = self.page
        asked = oldest_first(page.of(RequestItem))
        for index, request in enumerate(asked):
            if request.current:
                asked[index] = replace(request, current=False)
                page.ledger.put(asked[index])
        page.keep_newest(asked[1:], MOST_REQUESTS)
        page.keep_newest(page.of(ReferenceItem), MOST_REQUESTS)
        page.progress.taken, page.progress.held = [], []
        self._drop_remarks()
        for command in page.of(BackgroundItem):
            if command.fate is Fate.ENDED:
                page.ledger.drop(command)

    def go_back(self) -> None:
        """The turn in hand is gone, so the one before it is the latest again."""
        page, progress = self.page, self.page.progress
        self._said, asked = [], oldest_first(page.of(RequestItem))
        progress.ending = Ending.ANSWERED
        progress.held = [request.id for request in asked if request.current and request.id in progress.held]
        if progress.held:
            progress.may_be_aside = True
        elif asked:
            is_any_current = any(request.current for request in asked)
            latest = [
                r for r in asked if (r.current if is_any_current else r.source.is_turn_of(asked[-1].source))
            ]
            for request in latest:
                page.ledger.put(replace(request, current=True))
            progress.taken = [request.id for request in latest]
            progress.ending = latest[-1].ending or Ending.ANSWERED
            progress.turn_started = latest[0].source.at

    def retract(self, prompt: str) -> RequestItem | None:
        """Drop the request that has these words, and return it."""
        words = pasted.unmarked(prompt)
        request = next((r for r in self.page.own(RequestItem) if r.in_full == words), None)
        if request:
            self.page.ledger.drop(request)
        return request

    def cancel(self) -> None:
        """The user called off the request in hand."""
        page = self.page
        turns = {request.source.turn for request in self.current()}
        for item_type in (RequestItem, ReferenceItem, ConstraintItem, TodoItem, GoalItem, PlanItem):
            for item in page.own(item_type):
                if item.source.turn in turns and not item.pinned:
                    page.ledger.close(item, Reason.WITHDRAWN)

    def ask(self, prompt: str) -> None:
        page, text = self.page, requests.gist(prompt)
        answers = bool(page.progress.reply) and requests.is_short_answer(prompt)
        question = prose.question_before(prompt, page.progress.reply) if answers else ""
        whole = pasted.unmarked(prompt)
        request = page.item(
            RequestItem,
            text,
            Origin.USER,
            ending=page.progress.ending,
            question=question,
            whole=whole if whole != text else "",
            current=True,
        )
        # Two requests may have one gist.
        page.ledger.add(replace(request, id=item_id(Kind.REQUEST, f"{whole} {question}")))
        if not (page.of(GoalItem) or answers or requests.continues(prompt)):
            page.entitle(requests.title(text), TitleSource.REQUEST)

    def refer(self, event: events.Reference) -> None:
        """A reference belongs to the latest request that names it, or else to the latest."""
        page = self.page
        asked = [r for r in oldest_first(page.own(RequestItem)) if r.source.turn == page.progress.turn]
        naming = [request for request in asked if _names(request.in_full, event)]
        is_the_agents = event.kind is Referent.TEXT and not naming
        if not asked or is_the_agents or (event.kind is Referent.FILE and naming):
            return
        request, text = (naming or asked)[-1], event.name or event.path
        name = event.path if event.kind is Referent.SELECTION else text
        item = page.item(
            ReferenceItem,
            text,
            referent=event.kind,
            path=event.path,
            content=event.text.strip("\n"),
            index=event.index,
            request_id=request.id,
        )
        page.ledger.put(replace(item, id=item_id(Kind.REFERENCE, f"{request.id} {event.kind} {name}")))

    def answer(self, event: events.Answer) -> None:
        question = one_line(event.question)
        decision = self.page.item(DecisionItem, event.text, Origin.USER, question=question)
        self.page.ledger.add(replace(decision, id=item_id(Kind.DECISION, question)))

    def say(self, reply: events.Reply) -> None:
        self._said = [*self._said[-_MOST_REMARKS:], (self.page.source(), reply.text)]
        self._closing = self._closing + 1 if reply.final else 0

    def goes_on(self) -> None:
        """The agent used a tool, so what it said last was no closing reply."""
        self._closing = 0

    def flush(self, edited: bool) -> None:
        """Bring the ledger up to date with the turn in hand."""
        progress, ending = self.page.progress, self.page.progress.ending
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

    def _update(self, request: RequestItem, answer: str | None, edited: bool) -> None:
        ending = self.page.progress.ending
        is_anew = ending != request.ending and (request.ending in UNFINISHED or ending == Ending.INTERRUPTED)
        earlier, resets = ("", 0.0) if is_anew else (request.answer, request.resets)
        answer = earlier if answer is None else answer
        updated = replace(
            request,
            ending=ending,
            changed_files=request.changed_files or edited,
            answer=answer,
            resets=resets,
        )
        if updated != request:
            self.page.ledger.put(updated)

    def cut(self, event: events.Ended) -> None:
        for request in self.current():
            self.page.ledger.put(replace(request, answer=one_line(event.message), resets=event.resets))

    def _reply(self, source: Provenance, raw: str) -> str:
        """Store a closing reply, and return its gist."""
        page, text = self.page, prose.plain(self.page.paths.shortened(raw))
        page.progress.reply = text[-2000:]
        is_receipt = prose.is_receipt(page, text)
        for earlier in page.of(ReplyItem):
            outlasts_a_receipt = is_receipt and not earlier.is_receipt
            if not (earlier.source.is_turn_of(source) or outlasts_a_receipt):
                page.ledger.close(earlier, Reason.REPLACED)
        if text:
            page.ledger.add(
                make_item(ReplyItem, text, page.branch, Origin.EXTRACTED, source, is_receipt=is_receipt)
            )
        page.keep_newest(page.of(ReplyItem), _MOST_REPLIES)
        self._drop_remarks()
        return prose.lead(text, _ANSWER)

    def _remarks(self, said: list[tuple[Provenance, str]]) -> None:
        page = self.page
        for source, raw in said:
            if text := clip_middle(prose.plain(page.paths.shortened(raw)), _REMARK):
                page.ledger.add(make_item(RemarkItem, text, page.branch, Origin.EXTRACTED, source))
        for old in oldest_first(page.of(RemarkItem))[:-_MOST_REMARKS]:
            page.ledger.drop(old)

    def _drop_remarks(self) -> None:
        for remark in self.page.of(RemarkItem):
            self.page.ledger.drop(remark)


def _names(request: str, event: events.Reference) -> bool:
    name = event.name or event.path
    return re.search(rf"(?<![\w/]){re.escape(name)}(?![\w-])", request) is not None
