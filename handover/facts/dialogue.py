"""Requests and replies: what was asked, what the agent said as it worked, and how the turn ended."""

import re

from msgspec import Struct
from msgspec.structs import replace

from handover import events
from handover.events import UNFINISHED, Ending, Fate, Referent
from handover.facts import pasted, prose, receipts, requests, rules
from handover.facts.page import Page
from handover.items import MOST_REQUESTS, Item, Kind, Origin, Reason, Source, item_id, make_item, oldest_first
from handover.text import clip_middle, one_line

_MOST_REMARKS, _MOST_REPLIES = 40, 3
_REMARK, _OUTCOME = 2500, 900


class Dialogue(Struct):
    page: Page
    # What the agent has said since the ledger was last brought up to date. Most of it will never be shown.
    _said: list[tuple[Source, str]] = []
    # How many of the last of those are closing replies. A background task can bring several.
    _closing: int = 0

    def current(self) -> list[Item]:
        """The requests that this session is working on."""
        page = self.page
        asked = (r for r in page.of(Kind.REQUEST) if r.current and r.id not in page.progress.held)
        return [r for r in asked if r.source.session == page.session or r.id in page.progress.taken]

    def take_up(self) -> bool:
        """On "continue", go on with the topic's latest request, if it has one."""
        waiting = [request.id for request in self.page.of(Kind.REQUEST) if request.current]
        self.page.progress.taken, self.page.progress.held = waiting, []
        return bool(waiting)

    def cut_requests(self, is_aside: bool) -> list[Item]:
        """The topic's latest, if a limit or an error ended its turn, or the session that was forked is still in it."""
        latest = [request for request in self.page.of(Kind.REQUEST) if request.current]
        is_forked = any(request.source.session == self.page.progress.parent for request in latest)
        endings = UNFINISHED if is_aside or is_forked else (Ending.LIMIT, Ending.ERROR)
        return [request for request in latest if request.status in endings]

    def hold(self, prompt: str, cut: list[Item]) -> None:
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
        for request in page.of(Kind.REQUEST) if held else ():
            is_own = (request.source.session, request.source.turn) == (page.session, page.progress.turn)
            if request.current != is_own:
                page.ledger.put(replace(request, current=is_own))
        for remark in page.of(Kind.REMARK) if held else ():
            if remark.source.at < page.progress.turn_started:
                page.ledger.drop(remark)

    def _end_aside(self) -> None:
        """A side question keeps its answer, and leaves the cut turn as it was."""
        said, self._said = self._said, []
        answer = prose.lead(prose.plain(self.page.paths.shortened(said[-1][1])), _OUTCOME) if said else ""
        for request in self.current():
            self.page.ledger.put(
                replace(request, current=False, status=self.page.progress.ending, outcome=answer)
            )

    def supersede(self) -> None:
        """A new turn begins: its request will be the topic's latest."""
        page = self.page
        asked = oldest_first(page.of(Kind.REQUEST))
        for index, request in enumerate(asked):
            if request.current:
                asked[index] = replace(request, current=False)
                page.ledger.put(asked[index])
        page.keep_newest(asked[1:], MOST_REQUESTS)
        page.keep_newest(page.of(Kind.REFERENCE), MOST_REQUESTS)
        page.progress.taken, page.progress.held = [], []
        self._drop_remarks()
        for command in page.of(Kind.BACKGROUND):
            if command.status == Fate.ENDED:
                page.ledger.drop(command)

    def go_back(self) -> None:
        """The turn in hand is gone, so the one before it is the latest again."""
        page, progress = self.page, self.page.progress
        self._said, asked = [], oldest_first(page.of(Kind.REQUEST))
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
            progress.taken, progress.ending = [request.id for request in latest], latest[-1].status
            progress.turn_started = latest[0].source.at

    def retract(self, prompt: str) -> Item | None:
        """Drop the request that has these words, and return it."""
        words = pasted.unmarked(prompt)
        request = next((r for r in self.page.own(Kind.REQUEST) if r.in_full == words), None)
        if request:
            self.page.ledger.drop(request)
        return request

    def cancel(self) -> None:
        """The user called off the request in hand."""
        page = self.page
        turns = {request.source.turn for request in self.current()}
        for kind in (Kind.REQUEST, Kind.REFERENCE, Kind.CONSTRAINT, Kind.TODO, Kind.GOAL, Kind.PLAN):
            for item in page.own(kind):
                if item.source.turn in turns and not item.pinned:
                    page.ledger.close(item, Reason.WITHDRAWN)

    def ask(self, prompt: str) -> None:
        page, text = self.page, requests.gist(prompt)
        answers = bool(page.progress.reply) and rules.is_short_answer(prompt)
        question = prose.question_before(prompt, page.progress.reply) if answers else ""
        whole = pasted.unmarked(prompt)
        request = page.item(
            Kind.REQUEST,
            text,
            Origin.USER,
            status=page.progress.ending,
            context=question,
            whole=whole if whole != text else "",
            current=True,
        )
        # Two requests may have one gist.
        page.ledger.add(replace(request, id=item_id(Kind.REQUEST, f"{whole} {question}")))
        if not (page.of(Kind.GOAL) or answers or requests.continues(prompt)):
            page.entitle(requests.title(text), "request")

    def refer(self, event: events.Reference) -> None:
        """A reference belongs to the latest request that names it, or else to the latest."""
        page = self.page
        asked = [r for r in oldest_first(page.own(Kind.REQUEST)) if r.source.turn == page.progress.turn]
        naming = [request for request in asked if _names(request.in_full, event)]
        is_the_agents = event.kind is Referent.TEXT and not naming
        if not asked or is_the_agents or (event.kind is Referent.FILE and naming):
            return
        request, text = (naming or asked)[-1], event.name or event.path
        name = event.path if event.kind is Referent.SELECTION else text
        item = page.item(
            Kind.REFERENCE,
            text,
            status=event.kind,
            context=event.path,
            whole=event.text.strip("\n"),
            runs=event.index,
            after=request.id,
        )
        page.ledger.put(replace(item, id=item_id(Kind.REFERENCE, f"{request.id} {event.kind} {name}")))

    def answer(self, event: events.Answer) -> None:
        question = one_line(event.question)
        decision = self.page.item(Kind.DECISION, event.text, Origin.USER, context=question)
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
        outcome = None
        if said and (self._closing or ending == Ending.ANSWERED):
            for reply in said[-max(self._closing, 1) :]:
                outcome = self._reply(*reply)
        else:
            self._remarks(said)
        for request in self.current():
            self._update(request, outcome, edited)

    def _update(self, request: Item, outcome: str | None, edited: bool) -> None:
        ending = self.page.progress.ending
        is_anew = ending != request.status and (request.status in UNFINISHED or ending == Ending.INTERRUPTED)
        earlier, resets = ("", 0.0) if is_anew else (request.outcome, request.resets)
        outcome = earlier if outcome is None else outcome
        updated = replace(request, status=ending, runs=request.runs | edited, outcome=outcome, resets=resets)
        if updated != request:
            self.page.ledger.put(updated)

    def cut(self, event: events.Ended) -> None:
        for request in self.current():
            self.page.ledger.put(replace(request, outcome=one_line(event.message), resets=event.resets))

    def _reply(self, source: Source, raw: str) -> str:
        """Store a closing reply, and return its gist."""
        page, text = self.page, prose.plain(self.page.paths.shortened(raw))
        page.progress.reply = text[-2000:]
        status = receipts.RECEIPT if receipts.is_receipt(page, text) else ""
        for earlier in page.of(Kind.REPLY):
            outlasts_a_receipt = status and not earlier.status
            if not (earlier.source.is_turn_of(source) or outlasts_a_receipt):
                page.ledger.close(earlier, Reason.REPLACED)
        if text:
            page.ledger.add(make_item(Kind.REPLY, text, page.branch, Origin.EXTRACTED, source, status=status))
        page.keep_newest(page.of(Kind.REPLY), _MOST_REPLIES)
        self._drop_remarks()
        return prose.lead(text, _OUTCOME)

    def _remarks(self, said: list[tuple[Source, str]]) -> None:
        page = self.page
        for source, raw in said:
            if text := clip_middle(prose.plain(page.paths.shortened(raw)), _REMARK):
                page.ledger.add(make_item(Kind.REMARK, text, page.branch, Origin.EXTRACTED, source))
        for old in oldest_first(page.of(Kind.REMARK))[:-_MOST_REMARKS]:
            page.ledger.drop(old)

    def _drop_remarks(self) -> None:
        for remark in self.page.of(Kind.REMARK):
            self.page.ledger.drop(remark)


def _names(request: str, event: events.Reference) -> bool:
    name = event.name or event.path
    return re.search(rf"(?<![\w/]){re.escape(name)}(?![\w-])", request) is not None
